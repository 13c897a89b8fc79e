"""Runs the program on a pseudo-terminal, and types at it."""

from __future__ import annotations

import os
import pty
import re
import select
import subprocess
import termios

from tests.harness.server import ENVIRONMENT, binary
from tests.harness.waiting import wait_until

PATIENCE_SECONDS = 60


class Terminal:
    """`stoa ARGS...`, running inside `with`. The terminal is its controlling one, so Ctrl-C is a signal."""

    def __init__(self, *args: object, **environment: str) -> None:
        self._screen, terminal = pty.openpty()
        termios.tcsetwinsize(terminal, (50, 200))
        command = ["setsid", "--ctty", binary(), *map(str, args)]
        variables = {**ENVIRONMENT, "TERM": "xterm", "EDITRC": os.devnull, **environment}
        self.process = subprocess.Popen(command, stdin=terminal, stdout=terminal, stderr=terminal, env=variables)
        os.close(terminal)
        self._unread = b""

    def __enter__(self) -> Terminal:
        return self

    def __exit__(self, *_: object) -> None:
        self.process.kill()
        self.process.wait()
        os.close(self._screen)

    def type(self, keys: str) -> None:
        os.write(self._screen, keys.encode())

    def type_unseen(self, keys: str) -> None:
        """Types once the program has switched the terminal's echo off."""
        wait_until(lambda: not termios.tcgetattr(self._screen)[3] & termios.ECHO, "the echo to go off")
        self.type(keys)

    def expect(self, pattern: str) -> str:
        """Waits for output that matches, and returns all up to its end."""
        while not (found := re.search(pattern.encode(), self._unread)):
            if not select.select([self._screen], [], [], PATIENCE_SECONDS)[0]:
                raise TimeoutError(f"No {pattern!r} in {self._unread[-2000:]!r}")
            self._unread += os.read(self._screen, 1 << 16)
        shown, self._unread = self._unread[: found.end()], self._unread[found.end() :]
        return shown.decode(errors="replace").replace("\r\n", "\n")
