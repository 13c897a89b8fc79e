"""Which server owns which namespace. It is written down, not hashed, so a new server moves nothing by itself."""

from __future__ import annotations

import re
import tomllib
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from spark.quoting import identifier, literal

Namespace = str | int
SERVER_URL = re.compile(r"https?://([\w.-]+|\[[0-9a-fA-F:]+\]):\d{1,5}")


@dataclass(frozen=True)
class Shard:
    name: str
    url: str
    namespaces: tuple[Namespace, ...] = ()

    def __post_init__(self) -> None:
        if not SERVER_URL.fullmatch(self.url):  # The message leaves out the URL, which may hold a password.
            raise ValueError(f"The url of shard {self.name} must be http://HOST:PORT or https://HOST:PORT, and no more")

    def __str__(self) -> str:
        return f"{self.name} ({self.url})"


class ShardMap:
    def __init__(self, shards: Sequence[Shard], column: str = "namespace") -> None:
        if not shards:
            raise ValueError("The shard map has no shards")
        if len({shard.url for shard in shards}) < len(shards):
            raise ValueError("Two shards have the same url")
        if {type(namespace) for shard in shards for namespace in shard.namespaces} not in (set(), {str}, {int}):
            raise ValueError("Namespaces must be all strings or all integers")
        self.shards, self.column = tuple(shards), column
        self.owners: dict[Namespace, Shard] = {}
        for shard in shards:
            for namespace in shard.namespaces:
                if (first := self.owners.setdefault(namespace, shard)) is not shard:
                    raise ValueError(f"The namespace {namespace!r} is on both {first.name} and {shard.name}")

    @staticmethod
    def read(path: str | Path) -> ShardMap:
        """From a TOML file with a table `[shards.NAME]` for each server."""
        try:
            document = tomllib.loads(Path(path).read_text(encoding="utf-8"))
            check_keys(document, "the file", {"shards": dict, "column": str}, required="shards")
            shards = []
            for name, entry in document["shards"].items():
                check_keys(entry, f"shard {name}", {"url": str, "namespaces": list}, required="url")
                shards.append(Shard(name, entry["url"], tuple(entry.get("namespaces", ()))))
            return ShardMap(shards, document.get("column", "namespace"))
        except ValueError as error:
            raise ValueError(f"{path}: {error}") from None

    def owner(self, namespace: Namespace) -> Shard:
        if namespace not in self.owners:
            raise ValueError(f"The shard map has no namespace {namespace!r}")
        return self.owners[namespace]

    def conditions(self, namespaces: Collection[Namespace] | None = None) -> dict[Shard, str]:
        """The shards that hold these namespaces, or all, and the condition on the rows that each answers for.

        A shard never answers for another's namespace, so one that is being moved counts once while it has two copies.
        """
        if namespaces is None:
            return {shard: self.is_none_of(self.foreign_to(shard)) for shard in self.shards}
        if isinstance(namespaces, str) or not namespaces:
            raise ValueError("namespaces must be a list of one or more, or None for all")
        wanted: dict[Shard, list[Namespace]] = {}
        for namespace in namespaces:
            wanted.setdefault(self.owner(namespace), []).append(namespace)
        return {shard: self.is_one_of(own) for shard, own in wanted.items()}

    def foreign_to(self, shard: Shard) -> list[Namespace]:
        return [namespace for namespace, owner in self.owners.items() if owner is not shard]

    def is_one_of(self, namespaces: Iterable[Namespace]) -> str:
        values = ", ".join(map(literal, namespaces))
        return f"({identifier(self.column)} IN ({values}))" if values else "false"

    def is_none_of(self, namespaces: Collection[Namespace]) -> str:
        """Also where the namespace is NULL, which NOT IN alone would drop."""
        return f"(NOT {self.is_one_of(namespaces)} OR {identifier(self.column)} IS NULL)" if namespaces else "true"


def check_keys(table: Any, where: str, types: dict[str, type], required: str) -> None:
    if not isinstance(table, dict) or required not in table:
        raise ValueError(f"{where} has no `{required}`")
    for key, value in table.items():
        if key not in types:
            raise ValueError(f"{where} has the unknown key `{key}`: choose from {', '.join(types)}")
        if not isinstance(value, types[key]):
            raise ValueError(f"`{key}` of {where} must be a {types[key].__name__}")
