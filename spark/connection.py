"""How to reach a shard: by JDBC for rows, and by plain HTTP, which keeps error codes, for single statements."""

from __future__ import annotations

import base64
import contextlib
import http.client
import json
import os
import ssl
import urllib.parse
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from spark.shard_map import Shard


class ShardError(Exception):
    """A shard cannot be reached, has refused a statement, or disagrees with the others."""


def password_from_environment() -> str:
    if path := os.environ.get("STOA_PASSWORD_FILE"):
        return Path(path).read_bytes().partition(b"\n")[0].removesuffix(b"\r").decode()  # As the server reads it.
    return os.environ.get("STOA_PASSWORD", "")


@dataclass(frozen=True)
class Connection:
    """The same for every shard. The password goes only into a header, and into the option that Spark redacts."""

    user: str = field(default_factory=lambda: os.environ.get("STOA_USER", "default"))
    password: str = field(default_factory=password_from_environment, repr=False)
    ca_file: str = ""
    """For HTTPS, instead of the usual authorities. Executors need it at the same path."""
    database: str = "default"
    settings: Mapping[str, object] = field(default_factory=dict)
    timeout_seconds: float = 600
    """A shard that is silent for this long has failed."""

    def jdbc_options(self, shard: Shard) -> dict[str, str]:
        return {
            "driver": "com.clickhouse.jdbc.ClickHouseDriver",
            "url": f"jdbc:clickhouse:{shard.url}",
            "user": self.user,
            "password": self.password,
            "database": self.database,
            "socket_timeout": str(round(self.timeout_seconds * 1000)),
            **({"sslrootcert": str(Path(self.ca_file).resolve())} if self.ca_file else {}),
            **{f"clickhouse_setting_{name}": str(value) for name, value in self.settings.items()},
        }

    def connect(self, shard: Shard) -> http.client.HTTPConnection:
        scheme, address = shard.url.split("://")
        if scheme == "http":
            return http.client.HTTPConnection(address, timeout=self.timeout_seconds)
        context = ssl.create_default_context(cafile=self.ca_file or None)
        return http.client.HTTPSConnection(address, timeout=self.timeout_seconds, context=context)

    def execute(self, shard: Shard, sql: str) -> list[list[str]]:
        """The rows of a small answer."""
        parameters = {**self.settings, "database": self.database, "default_format": "JSONCompactStringsEachRow"}
        headers = {"Authorization": "Basic " + base64.b64encode(f"{self.user}:{self.password}".encode()).decode()}
        try:
            with contextlib.closing(self.connect(shard)) as connection:
                connection.request("POST", "/?" + urllib.parse.urlencode(parameters), sql.encode(), headers)
                response = connection.getresponse()
                body = response.read().decode(errors="replace")
        except (OSError, http.client.HTTPException) as error:
            raise ShardError(f"Shard {shard} does not answer: {error}") from error
        if response.status != 200:
            raise ShardError(f"Shard {shard} refuses: {body.strip()}")
        return [json.loads(line) for line in body.split("\n")[:-1]]

    def agreed(self, shards: list[Shard], sql: str, what: str) -> list[list[str]]:
        """The first two columns of an answer that must be the same on all of these shards."""
        first, *others = ([row[:2] for row in self.execute(shard, sql)] for shard in shards)
        for shard, answer in zip(shards[1:], others, strict=True):
            if answer != first:
                raise ShardError(f"Shards {shards[0]} and {shard} differ in {what}: {first} and {answer}")
        return first

    def check_time_zones(self, shards: list[Shard]) -> None:
        """The servers' own count too: toDate() of a table's column uses that one, whatever session_timezone says."""
        self.agreed(shards, "SELECT timezone(), serverTimezone()", "their time zones")
