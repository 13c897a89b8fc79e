"""The load that belongs to no tenant: reads of the whole table, large and failing queries, sessions and monitoring."""

import random
from collections.abc import Callable

from tests.harness.server import Server
from tests.soak import cancellations

UNKNOWN_IDENTIFIER, SYNTAX_ERROR, MEMORY_LIMIT_EXCEEDED = 47, 62, 241
ENDLESS = (
    "SELECT number % 100000 AS k, uniq(toString(number % 7)) FROM system.numbers GROUP BY k",
    "SELECT number FROM system.numbers ORDER BY cityHash64(number) LIMIT 10",
    "SELECT count() FROM system.numbers AS a JOIN (SELECT number FROM numbers(50000)) AS b USING (number)",
)
ENDLESS_ANSWER = "SELECT number, toString(number) FROM system.numbers"
SYSTEM_TABLES = ("parts", "merges", "namespaces", "processes", "query_log", "trace_log", "metric_log")
SCRATCH_ROWS = 300_000


class Analyst:
    def __init__(self, server: Server, seed: int) -> None:
        self.server, self.draw = server, random.Random(seed)

    def steps(self) -> dict[Callable[[], None], float]:
        """What the analyst does, and how often."""
        return {
            self.read_all_tenants: 10,
            self.use_session: 10,
            self.monitor: 5,
            self.make_mistakes: 3,
            self.kill_query: 2,
            self.time_out: 2,
            self.hang_up: 2,
            self.exceed_memory: 1,
            self.spill: 0.5,
        }

    def expect(self, answer: str, sql: str, **parameters: object) -> None:
        found = self.server.query(sql, None, **parameters)
        assert found == answer + "\n", f"Wrong answer to {sql}\nStoa: {found!r}\nmodel: {answer!r}"

    def read_all_tenants(self) -> None:
        """No merge or mutation under way may show a row twice."""
        self.expect("0", "SELECT count() - uniqExact(namespace, id) FROM events")

    def use_session(self) -> None:
        session = {"session_id": f"{self.draw.getrandbits(64):x}", "session_timeout": 1}
        self.expect("45", "SELECT sum(number) FROM numbers({n:UInt8})", param_n=10, **session)

    def monitor(self) -> None:
        assert self.server.request("GET", "/metrics")[0] == 200
        self.server.query(f"SELECT * FROM system.{self.draw.choice(SYSTEM_TABLES)} FORMAT Null")

    def make_mistakes(self) -> None:
        cancellations.expect_error(SYNTAX_ERROR, self.server, "SELECT (1 FROM events")
        cancellations.expect_error(UNKNOWN_IDENTIFIER, self.server, "SELECT missing FROM events")

    def kill_query(self) -> None:
        cancellations.kill(self.server, self.draw.choice(ENDLESS))

    def time_out(self) -> None:
        cancellations.time_out(self.server, self.draw.choice(ENDLESS))

    def hang_up(self) -> None:
        cancellations.hang_up(self.server, self.draw.choice((*ENDLESS, ENDLESS_ANSWER)))

    def exceed_memory(self) -> None:
        sql = "SELECT groupArray(toString(number)) FROM system.numbers"
        cancellations.expect_error(MEMORY_LIMIT_EXCEEDED, self.server, sql, max_memory_usage=10_000_000)

    def spill(self) -> None:
        """Makes a table of large parts, groups it in too little memory, and drops it."""
        table = f"scratch_{self.draw.getrandbits(48):x}"
        rows = f"SELECT number AS n, concat(toString(n), repeat('x', 100)) AS s FROM numbers({SCRATCH_ROWS})"
        self.server.query(f"CREATE TABLE {table} ENGINE = MergeTree ORDER BY n AS {rows}")
        self.expect(
            f"{SCRATCH_ROWS}\t{sum(range(SCRATCH_ROWS))}",
            f"SELECT count(), sum(m) FROM (SELECT max(n) AS m FROM {table} GROUP BY reverse(s))",
            max_memory_usage=50_000_000,
            max_threads=2,
        )
        self.server.query(f"DROP TABLE {table}")
