"""What golden files cannot show of views and engines: atomic commits, restarts, backups and memory limits."""

import contextlib
import http.client
import itertools
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.harness.server import QueryError
from tests.harness.waiting import wait_until

SETUP = (
    "CREATE TABLE {db}.src (n UInt64, s String) ORDER BY n",
    "CREATE TABLE {db}.copy (n UInt64) PARTITION BY n % 2 ORDER BY n",
    "CREATE MATERIALIZED VIEW {db}.copying TO {db}.copy AS SELECT n FROM {db}.src",
    "CREATE MATERIALIZED VIEW {db}.total ENGINE = SummingMergeTree ORDER BY tuple() "
    "AS SELECT count() AS rows FROM {db}.copy WHERE NOT throwIf(n = 13)",
)


def create(server, db="default"):
    for statement in SETUP:
        server.query(statement.format(db=db))


def counts(server, db="default"):
    queries = (f"count() FROM {db}.src", f"count() FROM {db}.copy", f"sum(rows) FROM {db}.total")
    return [int(server.query(f"SELECT {query}")) for query in queries]


@pytest.mark.parametrize("async_insert", [0, 1])
def test_a_failing_view_fails_its_own_insert_whole(server, async_insert):
    create(server)

    def insert(n):
        with contextlib.suppress(QueryError):
            server.query("INSERT INTO src (n) FORMAT CSV", f"{n}\n{n + 100}\n".encode(), async_insert=async_insert)

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(insert, range(20)))
    assert server.error("INSERT INTO src SELECT 100000 - number, '' FROM numbers(100000)").code == 395
    assert counts(server) == [38] * 3


def test_a_kill_leaves_source_and_views_in_step(server):
    create(server)
    acknowledged = []

    def insert():
        with contextlib.suppress(OSError, http.client.HTTPException):
            for rows in itertools.cycle((1, 20000)):
                server.query(f"INSERT INTO src SELECT 100 + number, toString(rand()) FROM numbers({rows})")
                acknowledged.append(rows)

    inserter = threading.Thread(target=insert)
    inserter.start()
    wait_until(lambda: len(acknowledged) > 4)
    server.kill()
    inserter.join()
    server.start()
    stored, *derived = counts(server)
    assert derived == [stored] * 2
    assert stored >= sum(acknowledged)


def test_a_token_covers_the_views(server):
    create(server)
    for _ in range(2):
        server.query("INSERT INTO src VALUES (1, '')", insert_deduplication_token="once")
    assert counts(server) == [1] * 3


def test_a_view_sees_a_large_insert_in_its_order(server):
    server.query("CREATE TABLE feed (k UInt8, n UInt64) ENGINE = Null")
    server.query("CREATE MATERIALIZED VIEW last ENGINE = ReplacingMergeTree ORDER BY k AS SELECT * FROM feed")
    server.query("INSERT INTO feed SELECT number % 2, number FROM numbers(500000)")
    assert server.query("SELECT n FROM last FINAL ORDER BY k") == "499998\n499999\n"


def test_a_restored_database_has_views_of_its_own(server):
    server.query("CREATE DATABASE a")
    create(server, "a")
    server.query("CREATE VIEW v AS SELECT count() FROM src WHERE n IN copy", database="a")
    server.query("BACKUP DATABASE a TO File('b')")
    server.query("RESTORE DATABASE a AS b FROM File('b')")
    server.query("INSERT INTO b.src VALUES (1, '')")
    assert (counts(server, "a"), counts(server, "b")) == ([0] * 3, [1] * 3)
    assert server.query("SELECT * FROM b.v") == "1\n"


def test_show_create_gives_statements_that_make_the_same_views(server):
    create(server)
    for name in ("copying", "total"):
        statement = server.query(f"SHOW CREATE {name} FORMAT TSVRaw")
        server.query(f"DROP VIEW {name}")
        server.query(statement)
        assert server.query(f"SHOW CREATE {name} FORMAT TSVRaw") == statement


def test_cycles_are_refused(server):
    create(server)
    assert server.error("CREATE MATERIALIZED VIEW back TO src AS SELECT rows AS n FROM total").code == 269
    server.query("CREATE TABLE other AS src")
    server.query("CREATE VIEW v AS SELECT * FROM other")
    server.query("EXCHANGE TABLES v AND other")
    assert server.error("SELECT * FROM other").code == 162


@pytest.mark.parametrize("kill", [False, True])
def test_a_memory_table_is_empty_after_a_restart(server, kill):
    server.query("CREATE TABLE m ENGINE = Memory AS SELECT rand64() AS n FROM numbers(20000)")
    server.query("INSERT INTO m VALUES (1)")
    server.query("DELETE FROM m WHERE n = 1")
    server.query("BACKUP TABLE m TO File('b')")
    assert not list(server.data_dir.glob("tables/*/*.part"))
    server.restart(kill=kill)
    server.query("RESTORE TABLE m AS restored FROM File('b')")
    assert server.query("SELECT (SELECT count() FROM m), count() FROM restored") == "0\t20000\n"


def test_a_memory_table_counts_toward_the_limit(start_server):
    server = start_server(max_server_memory_usage=40 << 20)
    server.query("CREATE TABLE m (a UInt64, b UInt64) ENGINE = Memory")
    insert = "INSERT INTO m SELECT rand64(1), rand64(2) FROM numbers(60000)"
    with pytest.raises(QueryError, match="max_server_memory_usage"):
        for _ in range(50):
            server.query(insert)
    server.query("TRUNCATE m")
    server.query(insert)


@pytest.mark.parametrize(("engine", "clause"), [("ReplacingMergeTree", ""), ("MergeTree", "DEDUPLICATE BY k")])
def test_optimize_leaves_no_key_twice_in_a_partition_too_large_for_one_merge(server, engine, clause):
    server.query(f"CREATE TABLE t (k UInt32, n UInt8) ENGINE = {engine} ORDER BY k")
    for n in range(3):
        server.query(f"INSERT INTO t SELECT number, {n} FROM numbers(50000)")
    server.query(f"OPTIMIZE TABLE t FINAL {clause}", max_memory_usage=30 << 20)
    assert int(server.query("SELECT count() FROM system.parts WHERE table = 't'")) > 1
    assert server.query("SELECT count(), uniqExact(k), uniqExact(n) FROM t") == "50000\t50000\t1\n"
