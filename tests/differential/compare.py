"""Runs random queries three ways: on ClickHouse, on Stoa, and on Stoa with its rewrites, pruning and SIMD off."""

import os
import random
import re
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from chdb import session

from tests.differential.answers import Answer, difference, unintended_difference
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
        return unintended_difference(query, self.ask_clickhouse(query), fast)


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
