"""A scan reads from the disk only what it needs, ahead of its use, and does not flush what is hot from the pool."""

from collections import Counter

import pytest

READ = "ReadBufferFromFileDescriptorReadBytes"
ROWS = 1_500_000
COLUMN_BYTES = 8 * ROWS


def cost(server, sql):
    """The events that the query causes."""

    def events():
        return Counter({name: int(value) for name, value in server.rows("SELECT event, value FROM system.events")})

    before = events()
    server.query(sql)
    return events() - before


@pytest.fixture
def server(start_server):
    """Just restarted. The table's columns `a` to `d` do not compress, and the pool holds two of them."""
    # With one worker, pages are used in the same order every time.
    server = start_server(buffer_pool_size=4 * COLUMN_BYTES, max_threads=1)
    server.query("CREATE TABLE t (k UInt32, a UInt64, b UInt64, c UInt64, d UInt64) ENGINE = MergeTree ORDER BY k")
    hashes = ", ".join(f"intHash64(number + {column * ROWS})" for column in range(4))
    server.query(f"INSERT INTO t SELECT number, {hashes} FROM numbers({ROWS})")
    server.query("OPTIMIZE TABLE t FINAL")
    server.restart()
    return server


def test_a_first_run_reads_ahead_just_what_it_is_sure_to_need(server):
    whole = cost(server, "SELECT sum(a) FROM t")
    assert whole["ReadAheadBytes"] == pytest.approx(COLUMN_BYTES, rel=0.01)
    assert whole[READ] == pytest.approx(COLUMN_BYTES, rel=0.01)
    assert cost(server, "SELECT sum(a) FROM t")["ReadAheadBytes"] == 0

    server.restart()
    pruned = cost(server, f"SELECT sum(b) FROM t WHERE k < {4 * 65536} AND c % 1000000007 = 1")
    assert pruned[READ] == pytest.approx(4 * 65536 * 8, rel=0.05)
    assert 0.7 * pruned[READ] < pruned["ReadAheadBytes"] <= pruned[READ]
    assert cost(server, "SELECT d FROM t LIMIT 3")["ReadAheadBytes"] == 0


def test_scans_larger_than_the_pool_leave_hot_pages_in_it(server):
    hot = "SELECT sum(a) FROM t WHERE k < 500000"
    for _ in range(2):
        server.query(hot)
    for _ in range(3):
        assert cost(server, "SELECT sum(b), sum(c), sum(d) FROM t")["BufferPoolEvictions"] > 0
    assert cost(server, hot)["BufferPoolMisses"] == 0
