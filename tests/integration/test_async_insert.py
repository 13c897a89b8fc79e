"""Under async_insert, inserts that arrive together become one part, and each still succeeds or fails alone."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.harness.server import QueryError
from tests.harness.waiting import wait_until

LONG_MS = 30_000
FULL_BYTES = 1_000_000
WAITING = "SELECT count() FROM system.processes WHERE query LIKE 'INSERT%' AND written_rows > 0"


@pytest.fixture
def pool(server):
    server.query("CREATE TABLE t (n UInt32, s String) ENGINE = MergeTree ORDER BY intDiv(100, n)")
    with ThreadPoolExecutor(40) as threads:
        yield threads


def insert(server, row, **settings):
    """The error's code, or 0. The batch stays open until an insert fills it."""
    settings = {"async_insert_busy_timeout_ms": LONG_MS, **settings}
    try:
        server.query("INSERT INTO t FORMAT CSV", row.encode(), async_insert=1, **settings)
    except QueryError as error:
        return error.code
    return 0


def test_more_inserts_than_threads_share_one_part(server, pool):
    waiting = [pool.submit(insert, server, f"{n},x", query_id=f"q{n}") for n in range(1, 31)]
    wait_until(lambda: server.query(WAITING) == "30\n")
    assert insert(server, "oops,x") != 0
    server.query("KILL QUERY WHERE query_id = 'q1' SYNC")
    assert server.query("SELECT count() FROM t") == "0\n"
    assert insert(server, "31," + "x" * (FULL_BYTES - 10_000), async_insert_max_data_size=FULL_BYTES) == 0
    assert [insert.result() for insert in waiting] == [394] + [0] * 29
    server.restart(kill=True)
    assert server.rows("SELECT rows FROM system.parts WHERE table = 't'") == [["30"]]


def test_a_row_whose_key_fails_takes_no_other_insert_with_it(server, pool):
    results = pool.map(lambda n: insert(server, f"{n},x", async_insert_busy_timeout_ms=300), range(5))
    assert list(results) == [153, 0, 0, 0, 0]
    assert server.query("SELECT count() FROM t") == "4\n"


@pytest.mark.usefixtures("pool")
def test_large_empty_and_deduplicated_inserts_do_not_wait(server):
    assert insert(server, "1," + "x" * 2000, async_insert_max_data_size=1000) == 0
    assert insert(server, "") == 0
    assert [insert(server, "2,x", insert_deduplication_token="once") for _ in range(2)] == [0, 0]
    assert server.query("SELECT n FROM t ORDER BY n") == "1\n2\n"


def test_a_stop_does_not_wait_for_an_open_batch(server, pool):
    pool.submit(insert, server, "1,x")
    wait_until(lambda: server.query(WAITING) == "1\n")
    server.restart()
    assert server.query("SELECT count() FROM t") == "0\n"
