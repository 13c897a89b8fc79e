"""One tenant of a shared table. It alone writes its namespace, so SQLite can hold exactly the rows that Stoa should."""

import datetime
import math
import random
import sqlite3
from collections.abc import Callable

from tests.harness import raw_http
from tests.harness.server import Server
from tests.harness.waiting import wait_until
from tests.soak import cancellations

COLUMNS = "namespace, day, code, id, value, note"
SCHEMA = (
    """CREATE TABLE events (namespace String, day Date, code UInt8, id UInt32, value Nullable(Int64), note String)
    ENGINE = MergeTree PARTITION BY (namespace, day) ORDER BY (namespace, code, id)
    SETTINGS non_replicated_deduplication_window = 100""",
    """CREATE MATERIALIZED VIEW totals
    ENGINE = SummingMergeTree PARTITION BY (namespace, day) ORDER BY (namespace, code)
    AS SELECT namespace, day, code, count() AS n FROM events GROUP BY namespace, day, code""",
)
TABLES = ("events", "totals")
CODES = 20
# Both engines read these alike. {own} is the tenant's namespace.
QUERIES = (
    "SELECT day, count(*), sum(id), sum(value), sum(length(note)) FROM events WHERE {own} GROUP BY day ORDER BY day",
    "SELECT code, count(value), min(value), max(note) FROM events WHERE {own} GROUP BY code ORDER BY code",
    "SELECT count(DISTINCT value), count(DISTINCT note) FROM events WHERE {own} AND code < {code}",
    "SELECT id, value, note FROM events WHERE {own} AND code = {code} ORDER BY id DESC LIMIT 20",
    "SELECT id, note FROM events WHERE {own} AND note LIKE '%{number}%' ORDER BY note, id LIMIT 10",
    "SELECT count(*) FROM events WHERE {own} AND value = {number}",
    "SELECT value, count(*) AS n FROM events WHERE {own} AND value > 0 GROUP BY value ORDER BY n DESC, value LIMIT 5",
    "SELECT id, sum(code) OVER (ORDER BY id) FROM events WHERE {own} AND value = {number} ORDER BY id",
    """SELECT count(*) FROM (SELECT value FROM events WHERE {own} AND code = {code}) AS a
    JOIN (SELECT DISTINCT value FROM events WHERE {own} AND id % 7 = 0) AS b ON a.value = b.value""",
)
BATCH_ROWS = (1, 10, 100, 100, 300, 3000)
# A tenant writes long-past days, and ages them by shortening its rule. The gaps keep midnight from moving a cut-off.
DAYS = [datetime.date(2001, 1, 1) + datetime.timedelta(days=4 * step) for step in range(24)]
DAYS_KEPT = 3


class Tenant:
    def __init__(self, server: Server, seed: int) -> None:
        self.server, self.draw = server, random.Random(seed)
        self.model = sqlite3.connect(":memory:", check_same_thread=False)
        self.model.execute(f"CREATE TABLE events ({COLUMNS})")
        self.next_id = 0
        self.move_in()

    def steps(self) -> dict[Callable[[], None], float]:
        """What the tenant does, and how often."""
        return {
            self.insert: 40,
            self.query: 30,
            self.query_view: 3,
            self.retry_insert: 2,
            self.merge: 2,
            self.mutate: 1,
            self.apply_retention: 2,
            self.abandon_upload: 1,
            self.cancel_insert: 1,
        }

    def move_in(self) -> None:
        """Takes a new namespace, so that whatever the server keeps of an old one would pile up."""
        self.namespace = f"tenant-{self.draw.getrandbits(48):x}"
        self.own = f"namespace = '{self.namespace}'"
        self.oldest = 0
        self.dropped_rows = 0

    def expect(self, sql: str, model_sql: str = "") -> None:
        rows = self.model.execute(model_sql or sql)
        expected = [["\\N" if value is None else str(value) for value in row] for row in rows]
        found = self.server.rows(sql, max_threads=self.draw.randint(1, 4))
        assert found == expected, f"Wrong answer to {sql}\nStoa:  {found}\nmodel: {expected}"

    def check_all_rows(self) -> None:
        self.expect(QUERIES[0].format(own=self.own))

    def query(self) -> None:
        template = self.draw.choice(QUERIES)
        self.expect(template.format(own=self.own, code=self.draw.randrange(CODES), number=self.draw.randrange(1000)))

    def query_view(self) -> None:
        rest = f"WHERE {self.own} GROUP BY code ORDER BY code"
        self.expect(f"SELECT code, sum(n) FROM totals {rest}", f"SELECT code, count(*) FROM events {rest}")

    def new_rows(self) -> list[tuple[object, ...]]:
        days = [str(day) for day in DAYS[self.oldest : self.oldest + DAYS_KEPT]]
        first = self.next_id
        self.next_id += self.draw.choice(BATCH_ROWS)
        rows: list[tuple[object, ...]] = []
        for number in range(first, self.next_id):
            bits = self.draw.getrandbits(128)
            value = bits % 1009 - 9 if bits % 11 else None
            rows.append((self.namespace, days[bits % len(days)], bits % CODES, number, value, f"{bits:x}"))
        return rows

    def send(self, rows: list[tuple[object, ...]], **settings: object) -> None:
        lines = ("\t".join(["\\N" if value is None else str(value) for value in row]) + "\n" for row in rows)
        self.server.query("INSERT INTO events FORMAT TSV", "".join(lines).encode(), **settings)

    def insert(self, token: str = "") -> None:
        rows = self.new_rows()
        self.send(rows, async_insert=self.draw.randrange(2), insert_deduplication_token=token)
        self.model.executemany("INSERT INTO events VALUES (?, ?, ?, ?, ?, ?)", rows)

    def retry_insert(self) -> None:
        token = f"{self.namespace}/{self.next_id}"
        self.insert(token)
        self.send(self.new_rows(), insert_deduplication_token=token)

    def merge(self) -> None:
        self.server.query(f"OPTIMIZE TABLE events PARTITION ('{self.namespace}', '{DAYS[self.oldest]}') FINAL")

    def mutate(self) -> None:
        where = f"WHERE {self.own} AND code = {self.draw.randrange(CODES)}"
        if self.draw.randrange(2):
            self.server.query(f"ALTER TABLE events UPDATE value = value + 1 {where}")
            self.model.execute(f"UPDATE events SET value = value + 1 {where}")
        else:
            for table in TABLES:
                self.server.query(f"DELETE FROM {table} {where}")
            self.model.execute(f"DELETE FROM events {where}")

    def apply_retention(self) -> None:
        """Lets the oldest day expire, by a statement or in the background. After the last day, leaves altogether."""
        self.oldest += 1
        if self.oldest + DAYS_KEPT > len(DAYS):
            self.leave()
            return
        kept_from = DAYS[self.oldest]
        days = (datetime.datetime.now(datetime.UTC).date() - kept_from).days + 2
        for table in TABLES:
            self.server.query(f"ALTER TABLE {table} SET RETENTION {days} DAY FOR NAMESPACE '{self.namespace}'")
        for table in TABLES:
            if self.draw.randrange(8):
                self.server.query(f"SYSTEM APPLY RETENTION {table}")
            else:
                self.await_none(f"SELECT 1 FROM {table} WHERE {self.own} AND day < '{kept_from}' LIMIT 1")
        self.forget(f"day < '{kept_from}'")

    def await_none(self, sql: str) -> None:
        wait_until(lambda: not self.server.query(sql), timeout=math.inf)

    def leave(self) -> None:
        for table in TABLES:
            self.server.query(f"ALTER TABLE {table} DROP NAMESPACE '{self.namespace}'")
            self.server.query(f"ALTER TABLE {table} DROP RETENTION FOR NAMESPACE '{self.namespace}'")
        self.forget("true")
        self.move_in()

    def forget(self, condition: str) -> None:
        self.dropped_rows += self.model.execute(f"DELETE FROM events WHERE {condition}").rowcount
        self.check_all_rows()
        logged = f"SELECT sum(rows) FROM system.retention_log WHERE {self.own} AND table = 'events'"
        self.expect(logged, f"SELECT {self.dropped_rows}")

    def abandon_upload(self) -> None:
        """Its rows would show in every later answer, as would those of a cancelled insert."""
        body = f"{self.namespace},{DAYS[self.oldest]},0,0,0,abandoned\n".encode() * self.draw.choice((1, 50_000))
        request = raw_http.post(f"Content-Length: {len(body) + 1}", body, "INSERT INTO events FORMAT CSV")
        raw_http.send(self.server, request).close()

    def cancel_insert(self) -> None:
        row = f"'{self.namespace}', '{DAYS[self.oldest]}', 0, number, 0, 'cancelled'"
        sql = f"INSERT INTO events SELECT {row} FROM system.numbers WHERE cityHash64(number) % 1000 = 0"
        self.draw.choice((cancellations.kill, cancellations.time_out))(self.server, sql)
        self.check_all_rows()
