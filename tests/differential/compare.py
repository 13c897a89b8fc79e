"""Runs random queries three ways: on ClickHouse, on Stoa, and on Stoa with its rewrites, pruning and SIMD off."""

import contextlib
import math
import os
import random
import re
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from chdb import session

from tests.differential.intended import intended_difference
from tests.differential.queries import Queries, Query
from tests.differential.tables import LARGE_TABLE, SMALL_TABLES
from tests.harness.server import QueryError, Server

FORMAT = "TabSeparatedWithNamesAndTypes"
PLAIN = {
    "query_plan_enable_optimizations": 0,
    "use_primary_key": 0,
    "use_skip_indexes": 0,
    "use_query_condition_cache": 0,
    "max_threads": 1,
    "max_instruction_set": "baseline",
}
SHOWN_ROWS = 3


@dataclass
class Answer:
    types: list[str]
    rows: list[list[str]]
    error: str = ""

    @staticmethod
    def of(text: bytes, query: Query) -> "Answer":
        _, types, *rows = [line.split("\t") for line in text.decode(errors="backslashreplace").split("\n")[:-1]]
        floats = [index for index, name in enumerate(types) if "Float" in name]
        for row in rows:
            for index in floats:
                row[index] = "nan" if row[index] == "-nan" else row[index]
        return Answer(types, rows if query.ordered else sorted(rows, key=lambda row: coarse(row, floats)))


def coarse(row: list[str], floats: list[int]) -> list[str]:
    """Sorts by the exact columns first, so that rounding does not change the order."""
    return [value for index, value in enumerate(row) if index not in floats] + [row[index] for index in floats]


def same_value(kind: str, left: str, right: str) -> bool:
    if left == right or "Float" not in kind or "\\N" in (left, right):
        return left == right
    with contextlib.suppress(ValueError):
        return math.isclose(float(left), float(right), rel_tol=1e-5 if "Float32" in kind else 1e-9, abs_tol=1e-9)
    return False


def difference(expected: Answer, actual: Answer) -> str | None:
    if expected.error or actual.error:
        return (
            None
            if expected.error and actual.error
            else f"expected {expected.error or 'rows'}, got {actual.error or 'rows'}"
        )
    if expected.types != actual.types:
        return f"expected the types {expected.types}, got {actual.types}"
    for at, (wanted, got) in enumerate(zip([*expected.rows, None], [*actual.rows, None], strict=False)):
        if wanted != got and not (wanted and got and all(map(same_value, expected.types, wanted, got))):
            shown = slice(at, at + SHOWN_ROWS)
            counts = f"{len(expected.rows)} rows, got {len(actual.rows)}"
            return f"expected {counts}; from row {at}: {expected.rows[shown]}, got {actual.rows[shown]}"
    return None


@dataclass
class Engines:
    clickhouse: session.Session
    stoa: Server
    plain: Server

    def load(self, rng: random.Random, scratch: Path) -> None:
        for table in [*SMALL_TABLES, LARGE_TABLE]:
            self.clickhouse.query(f"DROP TABLE IF EXISTS {table.name}")
            self.clickhouse.query(table.create())
            for server in (self.stoa, self.plain):
                server.query(f"DROP TABLE IF EXISTS {table.name}")
                server.query(table.create())
                server.query(f"SYSTEM STOP MERGES {table.name}")
            for data in table.data(rng):
                scratch.write_bytes(data)
                self.clickhouse.query(f"INSERT INTO {table.name} FROM INFILE '{scratch}' FORMAT TabSeparated")
                for server in (self.stoa, self.plain):
                    server.query(f"INSERT INTO {table.name} FORMAT TabSeparated", data)

    def ask_clickhouse(self, query: Query) -> Answer:
        try:
            return Answer.of(self.clickhouse.query(query.sql, FORMAT).bytes(), query)
        except RuntimeError as error:
            return Answer([], [], re.sub(r"\s+", " ", str(error))[:300])

    def problem(self, query: Query) -> str | None:
        fast, plain = (ask(server, query) for server in (self.stoa, self.plain))
        if "LOGICAL_ERROR" in fast.error + plain.error:
            return fast.error + plain.error
        # A plain plan may fail on a value that a rewritten one never computes.
        if not plain.error and (found := difference(plain, fast)):
            return f"against plain Stoa: {found}"
        expected = self.ask_clickhouse(query)
        found = difference(expected, fast)
        return None if found is None or intended_difference(query.sql, expected.types, found) else found


def ask(server: Server, query: Query) -> Answer:
    try:
        return Answer.of(server.query_bytes(query.sql, default_format=FORMAT), query)
    except QueryError as error:
        return Answer([], [], str(error).strip())
    except OSError as error:
        error.add_note(f"while running {query.sql}")
        raise


def differences(seeds: range, queries_per_seed: int) -> Iterator[str]:
    """Each seed has tables of its own."""
    os.environ["TZ"] = "UTC"
    plain_settings = [word for name, value in PLAIN.items() for word in ("--set", f"{name}={value}")]
    with (
        tempfile.TemporaryDirectory() as folder,
        Server() as stoa,
        Server(args=plain_settings) as plain,
        session.Session(f"{folder}/clickhouse") as clickhouse,
    ):
        # That rewrite turns min(x + 1) into min(x) + 1, which is wrong for no rows and where x wraps around.
        clickhouse.query("SET max_threads = 1, optimize_arithmetic_operations_in_aggregate_functions = 0")
        clickhouse.query("SET use_variant_as_common_type = 0")
        engines = Engines(clickhouse, stoa, plain)
        for seed in seeds:
            rng = random.Random(seed)
            engines.load(rng, Path(folder, "rows.tsv"))
            queries = Queries(rng)
            for _ in range(queries_per_seed):
                query = queries.make()
                if problem := engines.problem(query):
                    yield f"seed {seed}: {query.sql}\n    {problem[:700]}"
