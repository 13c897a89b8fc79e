"""Runs the golden files with their queries mutated. libFuzzer's `sql` target only plans; this reaches every kernel.

Usage: python -m tests.fuzz.queries [--seconds N] [--seed N]. Fails on a crash, a hang, or an error that blames a bug.
"""

import argparse
import random
import re
import time
from collections.abc import Iterator
from pathlib import Path

from tests.harness import golden
from tests.harness.server import DISCONNECTED, QueryError, Server

GOLDEN_FILES = Path(__file__).resolve().parents[1] / "sql"
MUTANTS_PER_QUERY = 6
HANG_SECONDS = 30
BUG_CODES = {49, 1001}
LIMITS = {"max_execution_time": 1, "max_memory_usage": 100_000_000, "max_result_bytes": 10_000_000}

LITERAL = re.compile(r"'(?:[^'\\]|\\.)*'|(?<![\w.])\d+(?:\.\d+)?\b|\bNULL\b|\bnumber\b")
CALL = re.compile(r"\b[a-z]\w+(?=\()")
TYPE = re.compile(r"\b(?:U?Int\d+|Float\d+|String|Date|DateTime|Date32|UUID|Bool)\b(?!\()")
EDGES = r"""
    0; 1; -1; 2; 64; 255; -128; 65535; 65536; 2147483647; -2147483648; 4294967295; 4294967296; 9223372036854775807;
    -9223372036854775808; 18446744073709551615; 0.5; -0.; 1e19; 1e308; 1e-320; nan; inf; -inf; NULL; true;
    ''; ' '; '\0'; '\xFF\xC3'; 'é'; '%'; '\\'; '-'; '{'; '['; '9999-99-99'; '0000-00-00'; '1e999'; 'UTC';
    []; [NULL]; [[]]; [0, -1]; ['']; [nan, 1]; [(1, 'a')]; tuple(); (1, NULL); map(); map('a', [1]);
    toDate(0); toDate(65535); toDate32('1900-01-01'); toDate32('2299-12-31'); toDateTime(0); toDateTime(4294967295);
    toDateTime64(-1.5, 3); toDateTime64('2262-04-11 23:47:16', 9); toDateTime64('2299-12-31 23:59:59', 0);
    toDecimal32(-0.999999999, 9); toDecimal64(999999999999999999, 0); toDecimal128('1e37', 0); toDecimal128(0.1, 38);
    toFixedString('a', 3); toUUID('00000000-0000-0000-0000-000000000000'); toIPv4('255.255.255.255'); toIPv6('::');
    CAST('a', 'Enum8(''a'' = -128)'); CAST(NULL, 'Nullable(String)'); CAST(NULL, 'Nullable(Int64)'); toFloat32(3e38);
    toIntervalDay(9223372036854775807); toIntervalMonth(-1); toIntervalNanosecond(1)"""
WRAPPERS = ["materialize({})", "materialize({})", "toNullable({})", "toLowCardinality(materialize({}))", "[{}]"]
WRAPPERS += ["arrayJoin([{0}, {0}])", "arrayJoin([{}, NULL])", "if(materialize(1), {0}, {0})", "(SELECT {})"]
TYPES = ["UInt8", "Int8", "Int64", "UInt64", "Float32", "String", "FixedString(2)", "Date", "Date32", "DateTime64(9)"]
TYPES += ["Decimal(38, 38)", "Decimal(9, 0)", "UUID", "IPv6", "Nullable(Int16)", "Array(String)", "Tuple(Int8, Date)"]


class Mutator:
    def __init__(self, seed: int, functions: list[str]) -> None:
        self.random = random.Random(seed)
        self.functions = functions
        self.edges = [edge.strip() for edge in EDGES.split(";")]

    def value(self, old: str) -> str:
        edge = self.random.choice(self.edges)
        wrapper = self.random.choice(WRAPPERS)
        return self.random.choice([edge, edge, wrapper.format(edge), wrapper.format(old), f"{old}, {edge}"])

    def function(self, old: str) -> str:
        """Neighbours in the alphabet tend to take the same arguments."""
        near = [name for name in self.functions if name[:4] == old[:4]]
        return self.random.choice(self.random.choice([near, self.functions]) or self.functions)

    def mutate(self, sql: str) -> str:
        changes = [(LITERAL, self.value)] * 4 + [(CALL, self.function), (TYPE, lambda _: self.random.choice(TYPES))]
        for pattern, change in self.random.choices(changes, k=self.random.randint(1, 3)):
            if places := list(pattern.finditer(sql)):
                place = self.random.choice(places)
                sql = sql[: place.start()] + change(place[0]) + sql[place.end() :]
        return sql

    def call(self) -> str:
        arguments = [
            self.random.choice(["{}", "{}", *WRAPPERS[:4]]).format(self.random.choice(self.edges))
            for _ in range(self.random.choice([1, 1, 2, 2, 2, 3]))
        ]
        return f"SELECT {self.random.choice(self.functions)}({', '.join(arguments)}) FROM numbers(3)"


def fault_of(server: Server, sql: str) -> str | None:
    try:
        server.query(sql, None, database=golden.DATABASE, **LIMITS)
    except QueryError as error:
        return error.message if error.code in BUG_CODES else None
    except TimeoutError:
        return f"No answer in {HANG_SECONDS} s"
    except DISCONNECTED:
        time.sleep(3)  # For a sanitizer to write its report. An error after the first rows ends a response too.
        return None if server.alive() else server.log_text()[-20000:]
    return None


def statements(mutator: Mutator, path: Path) -> Iterator[str]:
    for case in golden.parse(path):
        if case.options is None:
            yield case.sql
        else:
            yield from sorted({mutator.mutate(case.sql) for _ in range(MUTANTS_PER_QUERY)})
            yield mutator.call()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, default=600)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    deadline = time.monotonic() + options.seconds
    paths = sorted(GOLDEN_FILES.glob("**/*.test"))
    count = faults = 0
    Server.request_timeout = HANG_SECONDS
    with Server() as server:
        mutator = Mutator(options.seed, server.query("SELECT name FROM system.functions ORDER BY name").split())
        while time.monotonic() < deadline:
            for sql in golden.FRESH_DATABASE:
                server.query(sql)
            for sql in statements(mutator, mutator.random.choice(paths)):
                count += 1
                if fault := fault_of(server, sql):
                    faults += 1
                    print(f"=== {sql}\n{fault}", flush=True)
                    server.kill()
                    server.log.write_text("")
                    server.start()
    print(f"queries: {faults} faults in {count} statements, with seed {options.seed}")
    raise SystemExit(faults > 0)


if __name__ == "__main__":
    main()
