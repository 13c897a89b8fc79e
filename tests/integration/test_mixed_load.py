"""Queries, inserts, merges, DDL and configuration reloads, all at once. scripts/sanitize runs more rounds of it."""

import os
import threading
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait

from tests.harness.batches import CREATE, batch, rows_by_batch
from tests.harness.server import QueryError

ROUNDS = int(os.environ.get("STOA_MIXED_LOAD_ROUNDS", 30))
ROWS = 500
UNKNOWN_TABLE, UNKNOWN_DATABASE, TABLE_IS_DROPPED, ABORTED, QUERY_WAS_CANCELLED = 60, 81, 218, 236, 394
QUERIES = (
    "SELECT note, count() AS c, uniqExact(batch) FROM t GROUP BY note ORDER BY c DESC LIMIT 5",
    "SELECT * FROM t WHERE note LIKE '%12%' AND bucket IN (1, 4) ORDER BY n DESC LIMIT 3 SETTINGS max_threads = 2",
    "SELECT number % 5000 AS k, sum(number) FROM numbers(200000) GROUP BY k ORDER BY k FORMAT JSON",
    *(
        f"SELECT * FROM system.{name} FORMAT Null"
        for name in ("parts", "merges", "processes", "events", "query_log", "tables")
    ),
    "SYSTEM FLUSH LOGS",
    "KILL QUERY WHERE query_id = 'doomed' SETTINGS kill_throw_if_noop = 0",
)
# None changes the rows that the inserts are counted by.
ALTERS = (
    "ALTER TABLE t ADD COLUMN extra UInt8 DEFAULT 7",
    "ALTER TABLE t UPDATE extra = 1 WHERE n < 10",
    "ALTER TABLE t MODIFY COLUMN extra UInt32",
    "ALTER TABLE t RENAME COLUMN extra TO spare",
    "ALTER TABLE t DELETE WHERE spare = 99",
    "ALTER TABLE t DROP COLUMN spare",
    "ALTER TABLE t DROP PARTITION 99",
)


def test_answers_stay_right_under_a_mixed_load(start_server, tmp_path):
    config = tmp_path / "config.xml"

    def write_config(turn):
        draft = tmp_path / "draft"
        profile = f"<profiles><default><max_threads>{1 + turn % 3}</max_threads></default></profiles>"
        limit = f"<max_concurrent_queries>{4 + turn % 5}</max_concurrent_queries>"
        draft.write_text(f"<clickhouse>{limit}{profile}</clickhouse>")
        draft.rename(config)

    write_config(0)
    server = start_server("--config", config)
    server.query(CREATE)
    finished = threading.Event()

    def tolerate(codes, sql, **parameters):
        try:
            server.query(sql, **parameters)
        except QueryError as error:
            if error.code not in codes:
                raise

    def retry_if_aborted(sql, data=None):
        """A write that overlaps an ALTER of its table may be refused whole."""
        while True:
            try:
                return server.query(sql, data)
            except QueryError as error:
                if error.code != ABORTED:
                    raise

    def insert(first):
        for number in range(first, 2 * ROUNDS, 2):
            retry_if_aborted("INSERT INTO t (batch, bucket, n, note) FORMAT CSV", batch(number, ROWS))

    def read(turn):
        assert set(rows_by_batch(server).values()) <= {ROWS}
        server.query(QUERIES[turn % len(QUERIES)])

    def use_session(turn):
        server.query(f"SET max_threads = {1 + turn % 2}", session_id="session")
        server.query(QUERIES[1], session_id="session")
        assert server.request("GET", "/metrics")[0] == 200

    def create_and_drop(_):
        server.query("CREATE DATABASE passing")
        server.query("CREATE TABLE passing.u (n UInt64) ENGINE = MergeTree PARTITION BY n % 3 ORDER BY n")
        server.query("INSERT INTO passing.u SELECT n FROM t")
        server.query("DROP DATABASE passing")

    def use_vanishing_table(turn):
        sql = "SELECT sum(n) FROM passing.u" if turn % 2 else "INSERT INTO passing.u VALUES (1), (2)"
        tolerate((UNKNOWN_TABLE, UNKNOWN_DATABASE, TABLE_IS_DROPPED), sql)
        tolerate((QUERY_WAS_CANCELLED,), QUERIES[2], query_id="doomed")

    def alter(turn):
        retry_if_aborted(ALTERS[turn % len(ALTERS)])

    def merge(turn):
        retry_if_aborted("OPTIMIZE TABLE t" if turn % 2 else "OPTIMIZE TABLE t FINAL")

    def reload_config(turn):
        write_config(turn)
        server.query("SYSTEM RELOAD CONFIG")

    def repeat(job):
        turn = 0
        while turn < len(QUERIES) or not finished.is_set():
            job(turn)
            turn += 1

    jobs = (read, read, use_session, create_and_drop, use_vanishing_table, alter, merge, reload_config)
    with ThreadPoolExecutor(len(jobs) + 2) as pool:
        beside = [pool.submit(repeat, job) for job in jobs]
        inserts = [pool.submit(insert, first) for first in (0, 1)]
        wait(inserts, return_when=FIRST_EXCEPTION)
        finished.set()
    for future in (*inserts, *beside):
        future.result()
    assert rows_by_batch(server) == dict.fromkeys(range(2 * ROUNDS), ROWS)
