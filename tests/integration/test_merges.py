"""Background merges, TTL, and rewrites that race with inserts."""

from concurrent.futures import ThreadPoolExecutor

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
