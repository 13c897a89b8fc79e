"""Sends bytes that no well-behaved HTTP client would: broken, huge or unfinished requests."""

import contextlib
import re
import socket
import urllib.parse

from tests.harness.server import HOST, Server


def post(header: str, body: bytes = b"", sql: str = "") -> bytes:
    """A POST request with one more header line, and `sql` in its URL."""
    path = f"/?query={urllib.parse.quote(sql)}" if sql else "/"
    return f"POST {path} HTTP/1.1\r\nHost: {HOST}\r\n{header}\r\n\r\n".encode() + body


def send(server: Server, request: bytes) -> socket.socket:
    connection = socket.create_connection((HOST, server.port), timeout=60)
    with contextlib.suppress(ConnectionError):  # The server may refuse before it has read everything.
        connection.sendall(request)
    return connection


def status_of(server: Server, request: bytes) -> int:
    """The HTTP status of the answer, or 0 if the server hung up without one."""
    with send(server, request) as connection, connection.makefile("rb") as response:
        try:
            status = re.match(rb"HTTP/1\.\d (\d{3})", response.readline(200))
        except ConnectionError:
            status = None
    return int(status[1]) if status else 0
