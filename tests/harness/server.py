"""Starts a Stoa server on loopback and talks to it. The program is $STOA_BIN, or build/release/stoa."""

from __future__ import annotations

import http.client
import os
import shutil
import socket
import subprocess
import tempfile
import threading
import time
import urllib.parse
from collections.abc import Sequence
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
HOST = "127.0.0.1"
ENVIRONMENT = {**os.environ, "TZ": "UTC"}
DISCONNECTED = (OSError, http.client.HTTPException)
IDLE_SECONDS = 2  # A connection idle for longer is not reused, as the server may be closing it.


class QueryError(Exception):
    """The server refused a query. `code` is ClickHouse's error code, or 0 if none was sent."""

    def __init__(self, status: int, code: int, message: str) -> None:
        super().__init__(f"HTTP {status}: {message.strip()[:300]}")
        self.status, self.code, self.message = status, code, message


def binary() -> str:
    path = Path(os.environ.get("STOA_BIN", ROOT / "build/release/stoa")).resolve()
    if not path.is_file():
        raise FileNotFoundError(f"No program at {path}: run scripts/build")
    return str(path)


def cli(*args: object, stdin: bytes = b"", timeout: float = 120) -> subprocess.CompletedProcess[bytes]:
    """Runs `stoa ARGS...` to its end, whatever its exit status."""
    command = [binary(), *map(str, args)]
    return subprocess.run(command, input=stdin, capture_output=True, timeout=timeout, env=ENVIRONMENT, check=False)


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind((HOST, 0))
        return int(probe.getsockname()[1])


def rows_of(tsv: str) -> list[list[str]]:
    """The fields of TabSeparated text, still escaped."""
    return [line.split("\t") for line in tsv.split("\n")[:-1]]


class Server:
    """A server process, running inside `with`. With no `data_dir` it gets a temporary one.

    `args` go after `stoa server`, and `prefix` before it. Any number of threads may send requests at once.
    """

    request_timeout: float | None = 900

    def __init__(self, data_dir: Path | None = None, args: Sequence[str] = (), prefix: Sequence[str] = ()) -> None:
        self._scratch = Path(tempfile.mkdtemp(prefix="stoa-server-"))
        self._connections = threading.local()
        self._process: subprocess.Popen[bytes] | None = None
        self.data_dir = data_dir or self._scratch / "data"
        self.log = self._scratch / "server.log"
        self.args, self.prefix = list(args), list(prefix)
        self.port = free_port()
        self.url = f"http://{HOST}:{self.port}"

    def __enter__(self) -> Server:
        try:
            self.start()
        except BaseException:
            self._remove()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        try:
            self.stop()
        finally:
            self._remove()

    def _remove(self) -> None:
        self.kill()
        shutil.rmtree(self._scratch, ignore_errors=True)

    @property
    def pid(self) -> int:
        assert self._process is not None
        return self._process.pid

    def alive(self) -> bool:
        return self._process is not None and self._process.poll() is None

    def log_text(self) -> str:
        """All that the server has written to standard output and standard error."""
        return self.log.read_text(errors="replace")

    def start(self, timeout: float = 120) -> None:
        """Returns once /ping answers."""
        command = [*self.prefix, binary(), "server", "--data-dir", str(self.data_dir)]
        command += ["--listen-host", HOST, "--http-port", str(self.port), *self.args]
        self._connections = threading.local()
        deadline = time.monotonic() + timeout
        with self.log.open("ab") as log:
            self._process = subprocess.Popen(command, stdout=log, stderr=log, env=ENVIRONMENT)
        while self.alive() and time.monotonic() < deadline:
            try:
                if self.request("GET", "/ping")[0] == 200:
                    return
            except DISCONNECTED:
                pass
            time.sleep(0.005)
        self.kill()
        raise RuntimeError(f"The server did not start:\n{self.log_text()[-4000:]}")

    def stop(self) -> None:
        """Stops the server cleanly. Raises if it has crashed, hangs, or exits with a sanitizer's complaint."""
        if self._process is None:
            return
        self._process.terminate()
        try:
            status: int | str = self._process.wait(60)
        except subprocess.TimeoutExpired:
            status = "none after a minute"
        self.kill()
        if status != 0:
            raise RuntimeError(f"The server's exit status is {status}:\n{self.log_text()[-8000:]}")

    def kill(self) -> None:
        process, self._process = self._process, None
        if process is not None:
            process.kill()
            process.wait()

    def restart(self, *, kill: bool = False) -> None:
        if kill:
            self.kill()
        self.stop()
        self.start()

    def memory(self, field: str = "VmRSS") -> int:
        """Bytes of a /proc status field: VmRSS now, VmHWM at the peak."""
        for line in Path(f"/proc/{self.pid}/status").read_text().splitlines():
            if line.startswith(field + ":"):
                return int(line.split()[1]) * 1024
        raise KeyError(field)

    def request(
        self, method: str, path: str, body: bytes | None = None, headers: dict[str, str] | None = None
    ) -> tuple[int, http.client.HTTPMessage, bytes]:
        """The status, headers and body of one request on this thread's keep-alive connection."""
        local = self._connections
        if time.monotonic() - getattr(local, "used", float("-inf")) > IDLE_SECONDS:
            local.connection = http.client.HTTPConnection(HOST, self.port, timeout=self.request_timeout)
        local.used = float("-inf")
        local.connection.request(method, path, body, headers or {})
        response = local.connection.getresponse()
        content = response.read()
        local.used = time.monotonic()
        return response.status, response.headers, content

    def query_bytes(self, sql: str, data: bytes | None = None, **parameters: object) -> bytes:
        """Runs `sql`, or raises QueryError. With `data`, the query goes in the URL and `data` is what it inserts."""
        if data is not None:
            parameters["query"] = sql
        path = "/?" + urllib.parse.urlencode(parameters)
        status, headers, content = self.request("POST", path, sql.encode() if data is None else data)
        if status != 200:
            code = int(headers.get("X-ClickHouse-Exception-Code", 0))
            raise QueryError(status, code, content.decode(errors="replace"))
        return content

    def query(self, sql: str, data: bytes | None = None, **parameters: object) -> str:
        return self.query_bytes(sql, data, **parameters).decode(errors="surrogateescape")

    def rows(self, sql: str, **parameters: object) -> list[list[str]]:
        return rows_of(self.query(sql, None, **parameters))

    def error(self, sql: str, data: bytes | None = None, **parameters: object) -> QueryError:
        """The refusal of a query that must fail."""
        try:
            answer = self.query(sql, data, **parameters)
        except QueryError as error:
            return error
        raise AssertionError(f"{sql[:200]!r} was accepted, and gave {answer[:200]!r}")
