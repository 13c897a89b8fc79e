"""A relay on loopback in front of a test's server, which breaks connections as a network or a crash would."""

import contextlib
import select
import socket
import socketserver
import threading

from tests.harness.server import HOST, Server


class Relay(socketserver.BaseRequestHandler):
    server: "FaultyLink"

    def handle(self) -> None:
        link, answered, doomed = self.server, 0, False
        with socket.create_connection((HOST, link.target.port)) as target, contextlib.suppress(ConnectionError):
            while True:
                (ready, *_), _, _ = select.select([self.request, target], [], [])
                if not (data := ready.recv(1 << 16)):
                    return
                if ready is self.request:
                    doomed = doomed or b"VALUES" in data
                    target.sendall(data)
                    continue
                answered += len(data)
                if answered > link.cut_after_bytes or (doomed and link.lose_an_answer()):
                    return
                self.request.sendall(data)


class FaultyLink(socketserver.ThreadingTCPServer):
    """Closes a connection after so many bytes of answers, and instead of the answer to the first INSERT ... VALUES."""

    daemon_threads = True

    def __init__(self, target: Server, cut_after_bytes: int = 1 << 60, answers_to_lose: int = 0) -> None:
        super().__init__((HOST, 0), Relay)
        self.target, self.cut_after_bytes, self.answers_to_lose = target, cut_after_bytes, answers_to_lose
        self.url = f"http://{HOST}:{self.server_address[1]}"
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def lose_an_answer(self) -> bool:
        self.answers_to_lose -= 1
        return self.answers_to_lose >= 0

    def server_close(self) -> None:
        self.shutdown()
        super().server_close()
