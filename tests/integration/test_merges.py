"""Background merges, TTL, and rewrites that race with inserts."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.harness.waiting import wait_until


def part_count(server):
    return int(server.query("SELECT count() FROM system.parts WHERE table = 't' AND active"))


def event(server, name):
    return int(server.query(f"SELECT sum(value) FROM system.events WHERE event = '{name}'"))


def test_small_parts_merge_once_merges_are_started_and_keep_their_order(server):
    server.query("CREATE TABLE t (k UInt8, n UInt32) ENGINE = MergeTree ORDER BY k")
    server.query("SYSTEM STOP MERGES t")
    for n in range(40):
        server.query(f"INSERT INTO t VALUES (0, {n})")
    assert part_count(server) == 40
    server.query("SYSTEM START MERGES t")
    wait_until(lambda: part_count(server) < 8)
    server.restart(kill=True)
    assert server.query("SELECT n FROM t").split() == [str(n) for n in range(40)]


def test_a_restart_picks_up_unmerged_parts(server):
    server.query("SYSTEM STOP MERGES")
    server.query("CREATE TABLE t (n UInt32) ENGINE = MergeTree ORDER BY n")
    for n in range(10):
        server.query(f"INSERT INTO t VALUES ({n})")
    server.restart()
    wait_until(lambda: part_count(server) == 1)


def test_inserts_slow_down_before_they_are_refused(server):
    server.query(
        "CREATE TABLE t (p UInt8) ENGINE = MergeTree PARTITION BY p ORDER BY tuple() "
        "SETTINGS parts_to_delay_insert = 2, parts_to_throw_insert = 3"
    )
    for _ in range(3):
        server.query("INSERT INTO t VALUES (1)")
    assert event(server, "DelayedInserts") == 1
    assert server.error("INSERT INTO t VALUES (1)").code == 252
    server.query("INSERT INTO t VALUES (2)")
    server.query("OPTIMIZE TABLE t")
    server.query("INSERT INTO t VALUES (1)")
    assert server.query("SELECT count() FROM t") == "5\n"


def test_rows_expire_in_the_background(server):
    server.query(
        "CREATE TABLE t (at DateTime) ENGINE = MergeTree ORDER BY at TTL at + 1 SETTINGS merge_with_ttl_timeout = 1"
    )
    server.query("INSERT INTO t VALUES (now() - 100), (now()), (now() + 1000)")
    wait_until(lambda: server.query("SELECT count() FROM t") == "1\n")


def test_a_failed_rewrite_changes_nothing(server):
    server.query("CREATE TABLE t (p UInt8, s String) ENGINE = MergeTree PARTITION BY p ORDER BY tuple()")
    server.query("INSERT INTO t VALUES (1, '1'), (2, 'x')")
    assert server.error("ALTER TABLE t MODIFY COLUMN s UInt8").code == 6
    assert server.error("ALTER TABLE t UPDATE s = toString(toUInt8(s) + 1) WHERE 1").code == 6
    server.query("INSERT INTO t VALUES (3, 'y')")
    assert server.query("SELECT s FROM t ORDER BY p") == "1\nx\ny\n"


def test_no_update_is_lost_among_inserts_merges_and_other_updates(server):
    server.query("CREATE TABLE t (id UInt32, n UInt32) ENGINE = MergeTree ORDER BY id")
    server.query("INSERT INTO t VALUES (0, 0)")
    statements = [f"INSERT INTO t VALUES ({n + 1}, 1)" for n in range(200)]
    statements[::10] = ["ALTER TABLE t UPDATE n = n + 1 WHERE id = 0"] * 20
    statements[5::50] = ["OPTIMIZE TABLE t FINAL"] * 4
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(server.query, statements))
    assert server.query("SELECT count(), sumIf(n, id = 0), sumIf(n, id > 0) FROM t") == "177\t20\t176\n"


def test_optimize_stays_within_its_memory_limit(server):
    server.query("CREATE TABLE t (n UInt64, s String) ENGINE = MergeTree ORDER BY n")
    for part in range(6):
        server.query(f"INSERT INTO t SELECT number * 6 + {part}, toString(number) FROM numbers(50000)")
    server.query("OPTIMIZE TABLE t FINAL", max_memory_usage=64 << 20)
    assert part_count(server) == 3
    assert server.query("SELECT count(), uniqExact(n) FROM t") == "300000\t300000\n"


@pytest.mark.parametrize(
    ("column", "ttl", "long"),
    [
        ("DateTime", "at + INTERVAL n YEAR", 100),
        ("DateTime", "at + INTERVAL n YEAR", 137),
        ("DateTime", "at + toIntervalDay(n)", 49711),
        ("DateTime", "n + at", 2**32 - 1),
        ("DateTime", "addSeconds(at, n)", 2**64 - 1),
        ("DateTime", "at - INTERVAL -n YEAR", 100),
        ("DateTime", "toStartOfDay(at + INTERVAL n YEAR) + INTERVAL 1 HOUR", 100),
        ("DateTime", "at + INTERVAL n YEAR - INTERVAL 10 YEAR", 137),
        ("DateTime", "if(n = 1, at, at + INTERVAL 137 YEAR)", 2),
        ("DateTime", "least(at + INTERVAL 100 YEAR, at + INTERVAL n YEAR)", 60),
        ("DateTime", "toDateTime(toUInt32(at) + n)", 2**32),
        ("Date", "at + INTERVAL n YEAR", 150),
        ("Date", "at + INTERVAL n YEAR", 100),
        ("Date", "if(n = 1, at, at + 65537)", 2),
        ("Date32", "at + INTERVAL n YEAR", 137),
        ("DateTime64(3)", "at + INTERVAL n YEAR", 137),
        ("DateTime64(3)", "toDateTime(at + INTERVAL n YEAR)", 137),
    ],
)
def test_a_ttl_beyond_the_end_of_time_spares_its_row(server, column, ttl, long):
    server.query(f"CREATE TABLE t (at {column}, n UInt64) ENGINE = MergeTree ORDER BY at")
    server.query(f"INSERT INTO t VALUES ('2020-01-01', {long})")
    server.query("INSERT INTO t VALUES ('2020-01-01', 1)")
    server.query(f"ALTER TABLE t MODIFY TTL {ttl}")
    assert server.query("SELECT n FROM t") == f"{long}\n"


def test_merges_go_on_around_a_damaged_part(server):
    server.query("CREATE TABLE t (p UInt8) ENGINE = MergeTree PARTITION BY p ORDER BY tuple()")
    server.query("SYSTEM STOP MERGES")
    server.query("INSERT INTO t VALUES (0)")
    server.stop()
    (damaged,) = server.data_dir.glob("tables/*/*.part")
    damaged.write_bytes(bytes(damaged.stat().st_size))
    server.start()
    server.query("SYSTEM STOP MERGES")
    for _ in range(10):
        server.query("INSERT INTO t VALUES (0), (1)")
    server.query("SYSTEM START MERGES")
    wait_until(lambda: part_count(server) == 3)
    assert str(damaged) in server.log_text()


def test_a_long_rewrite_holds_up_no_other_statement_and_can_be_killed(start_server):
    server = start_server(max_io_thread_pool_size=1, max_thread_pool_size=1)
    server.query("CREATE TABLE t (n UInt32) ENGINE = MergeTree PARTITION BY n ORDER BY tuple()")
    server.query("INSERT INTO t SELECT number FROM numbers(100)")
    with ThreadPoolExecutor(2) as pool:
        server.query("ALTER TABLE t ADD COLUMN slept UInt8")
        endless = ["ALTER TABLE t UPDATE slept = 1 + sleep(3) WHERE 1", "SELECT sleep(3) FROM t"]
        errors = [pool.submit(server.error, sql, query_id=f"slow{n}") for n, sql in enumerate(endless)]
        wait_until(lambda: server.query("SELECT count() FROM system.merges") == "1\n")
        wait_until(lambda: server.query("SELECT count() FROM system.processes WHERE query_id = 'slow1'") == "1\n")
        server.query("INSERT INTO t VALUES (100, 0)")
        server.query("KILL QUERY WHERE query_id LIKE 'slow%'")
        assert [error.result().code for error in errors] == [394, 394]
    assert server.query("SELECT count(), sum(slept) FROM t") == "101\t0\n"
