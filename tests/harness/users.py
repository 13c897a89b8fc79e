"""Writes a server's users, and sends queries as one of them."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from pathlib import Path

from tests.harness.logins import hashed, users_xml, write_xml
from tests.harness.server import QueryError, Server

ACCESS_DENIED = 497


def namespaces(*names: object) -> str:
    return "<namespaces>" + "".join(f"<namespace>{name}</namespace>" for name in names) + "</namespaces>"


def grants(*rights: str) -> str:
    return "<grants>" + "".join(f"<query>GRANT {right}</query>" for right in rights) + "</grants>"


def write_users(folder: Path, users: Mapping[str, str], profiles: str = "") -> Path:
    """The path of a configuration with these users, by their elements, and an open `default`."""
    listed = users_xml(default="<no_password/>", **{name: hashed(f"{name}-key") + users[name] for name in users})
    write_xml(folder / "users.xml", f"<profiles>{profiles}</profiles>{listed}")
    return write_xml(folder / "config.xml", "<config_reload_interval_ms>0</config_reload_interval_ms>")


class Login:
    """A server as one of the users of write_users() sees it."""

    def __init__(self, server: Server, name: str) -> None:
        self._server = server
        self.credentials: dict[str, object] = {"user": name, "password": f"{name}-key"}

    def query(self, sql: str, data: bytes | None = None, **parameters: object) -> str:
        return self._server.query(sql, data, **self.credentials, **parameters)

    def words(self, sql: str, **parameters: object) -> list[str]:
        return self.query(sql, None, **parameters).split()

    def error(self, sql: str, data: bytes | None = None, **parameters: object) -> QueryError:
        return self._server.error(sql, data, **self.credentials, **parameters)

    def is_refused(self, code: int, *statements: str, **parameters: object) -> None:
        """Raises unless each of them fails with that code."""
        for sql in statements:
            error = self.error(sql, None, **parameters)
            if error.code != code:
                raise AssertionError(f"{sql}: {error.message}")


def run_script(query: Callable[[str], str], script: str) -> None:
    """Statements that each end a line with a semicolon."""
    for sql in filter(str.strip, script.split(";\n")):
        query(sql)
