"""Retention rules, storage budgets and fair shares."""

import datetime
import os
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.harness.server import ROOT
from tests.harness.waiting import wait_until

BAD_ARGUMENTS = 36


@pytest.fixture(autouse=True)
def _not_across_midnight():
    seconds_left = -time.time() % 86400
    if seconds_left < 60:
        time.sleep(seconds_left + 1)


@pytest.fixture
def server(start_server):
    return start_server(retention_interval_ms=0)


def create(server, days, table="events", key="(namespace, toDate(time))", namespace_type="String"):
    """Gives each namespace a partition of the same size for each of its last so many days."""
    server.query(
        f"CREATE TABLE {table} (namespace {namespace_type}, time DateTime, day Date, value UInt64) "
        f"ENGINE = MergeTree PARTITION BY {key} ORDER BY time"
    )
    for namespace, count in days.items():
        server.query(
            f"INSERT INTO {table} SELECT {namespace!r}, toDateTime(today() - number % {count}) + 3600, "
            f"today() - number % {count}, rand64() FROM numbers({count * 1000})"
        )


def days_kept(server, table="events"):
    """Also checks that the days that are left are the newest."""
    rows = server.rows(f"SELECT namespace, uniqExact(day), today() - min(day) + 1 FROM {table} GROUP BY namespace")
    assert all(count == span for _, count, span in rows)
    return {namespace: int(count) for namespace, count, _ in rows}


def bytes_used(server):
    return int(server.query("SELECT sum(bytes_on_disk) FROM system.namespaces"))


@pytest.mark.parametrize(
    "key",
    ["toDate(time)", "toYYYYMMDD(time)", "toStartOfDay(time)", "day", "toDate(day)", "value % 2, toYYYYMMDD(day)"],
)
def test_a_day_goes_once_all_of_it_is_older_than_its_rule(server, key):
    create(server, {"logs": 12, "billing": 12, "debug": 12}, key=f"(namespace, {key})")
    server.query("ALTER TABLE events SET RETENTION 7 DAY")
    server.query("ALTER TABLE events SET RETENTION 0 DAY FOR NAMESPACE 'debug'")
    server.query("ALTER TABLE events SET RETENTION 18446744073709551615 YEAR FOR NAMESPACE 'billing' PROTECTED")
    server.query("SYSTEM APPLY RETENTION events")
    assert days_kept(server) == {"logs": 8, "billing": 12, "debug": 1}


@pytest.mark.parametrize("zone", ["Pacific/Kiritimati", "Etc/GMT+12"])
@pytest.mark.parametrize("function", ["toDate", "toStartOfDay"])
def test_today_is_that_of_the_keys_time_zone(server, zone, function):
    server.query(
        f"CREATE TABLE t (time DateTime) ENGINE = MergeTree PARTITION BY {function}(time, '{zone}') ORDER BY time "
        "RETENTION 1 DAY"
    )
    server.query("INSERT INTO t SELECT now() - number * 86400 FROM numbers(5)")
    server.query("SYSTEM APPLY RETENTION t")
    assert server.query("SELECT count() FROM t") == "2\n"


def test_a_month_goes_only_when_its_last_day_is_too_old(server):
    create(server, {"a": 130}, key="toYYYYMM(time)")
    server.query("ALTER TABLE events SET RETENTION 2 MONTH")
    server.query("SYSTEM APPLY RETENTION events")
    assert server.query("SELECT min(day) = toStartOfMonth(today() - INTERVAL 2 MONTH) FROM events") == "1\n"


def test_rules_precede_rows_and_survive_a_kill_and_a_rename(server):
    create(server, {}, table="old", namespace_type="Int16")
    server.query("ALTER TABLE old SET RETENTION 1 DAY FOR NAMESPACE '-7'")
    server.query("ALTER TABLE old SET RETENTION 1 YEAR FOR NAMESPACE 8 PROTECTED")
    server.query("ALTER TABLE old SET RETENTION 9 DAY")
    server.query("ALTER TABLE old DROP RETENTION")
    server.query("RENAME TABLE old TO events")
    server.restart(kill=True)
    assert server.rows("SELECT namespace, rows, oldest_day, retention, protected FROM system.namespaces") == [
        ["-7", "0", "\\N", "1 DAY", "0"],
        ["8", "0", "\\N", "1 YEAR", "1"],
    ]
    statement = server.query("SHOW CREATE TABLE events FORMAT TSVRaw")
    assert "RETENTION 1 DAY FOR NAMESPACE -7\nRETENTION 1 YEAR FOR NAMESPACE 8 PROTECTED\n" in statement
    server.query("DROP TABLE events")
    server.query(statement)
    assert server.query("SHOW CREATE TABLE events FORMAT TSVRaw") == statement


def test_explain_foretells_what_the_durable_log_records(server):
    create(server, {"a": 4, "gone": 2})
    assert server.query("SELECT count() FROM system.retention_log") == "0\n"
    server.query("ALTER TABLE events SET RETENTION 1 DAY")
    foretold = server.rows("EXPLAIN RETENTION events")
    today = datetime.datetime.now(datetime.UTC).date()
    assert [row[:3] + row[4:] for row in foretold] == [
        ["a", str(today - datetime.timedelta(age)), "1000", "retention", "Older than 1 DAY"] for age in (3, 2)
    ]
    assert days_kept(server)["a"] == 4
    server.query("SYSTEM APPLY RETENTION events")
    server.query("ALTER TABLE events DROP NAMESPACE 'gone'")
    for kill in (True, False):
        server.restart(kill=kill)
        logged = server.rows("SELECT namespace, day, rows, bytes, reason FROM system.retention_log ORDER BY ALL")
        assert logged[:2] == [row[:5] for row in foretold]
        assert [row[4] for row in logged[2:]] == ["drop namespace"] * 2
        assert days_kept(server) == {"a": 2}
    assert server.query("SHOW TABLES FROM system LIKE 'retention%'") == "retention_log\n"


def test_a_budget_is_shared_max_min_fairly(server):
    create(server, {"small": 3, "large": 30, "larger": 50, "legal": 20})
    server.query("ALTER TABLE events SET RETENTION 7 YEAR FOR NAMESPACE 'legal' PROTECTED")
    budget = bytes_used(server) * 87 // 206
    server.query(f"ALTER TABLE events MODIFY SETTING storage_budget_bytes = {budget}")
    server.query("SYSTEM APPLY RETENTION events")
    assert days_kept(server) == {"small": 3, "large": 10, "larger": 10, "legal": 20}
    assert bytes_used(server) <= budget
    assert server.query("EXPLAIN RETENTION events") == ""


def test_today_and_protected_namespaces_are_kept_and_the_excess_is_reported(server):
    create(server, {"logs": 5, "legal": 3})
    server.query("ALTER TABLE events SET RETENTION 1 YEAR FOR NAMESPACE 'legal' PROTECTED")
    server.query("ALTER TABLE events MODIFY SETTING storage_budget_bytes = 100")
    server.query("SYSTEM APPLY RETENTION events")
    assert days_kept(server) == {"logs": 1, "legal": 3}
    assert [row[3:5] for row in server.rows("EXPLAIN RETENTION events")] == [
        [str(bytes_used(server) - 100), "over budget"]
    ]
    wait_until(lambda: "over its budget" in server.log_text())


def test_tables_share_a_fraction_of_the_disk_in_the_background(start_server):
    server = start_server(retention_interval_ms=50)
    create(server, {"a": 30, "b": 2}, table="one")
    create(server, {"a": 20}, table="two")
    disk = os.statvfs(server.data_dir)
    fraction = bytes_used(server) * 22.5 / 52 / (disk.f_blocks * disk.f_frsize)
    create(server, {"a": 40}, table="unmanaged")
    for table in ("one", "two"):
        server.query(f"ALTER TABLE {table} MODIFY SETTING target_disk_utilization = {fraction}")
    wait_until(lambda: (days_kept(server, "one"), days_kept(server, "two")) == ({"a": 10, "b": 2}, {"a": 10}))
    assert days_kept(server, "unmanaged") == {"a": 40}


@pytest.mark.parametrize(
    ("key", "reason"),
    [
        ("tuple()", "no partition key"),
        ("(namespace, toMonday(time))", "no date"),
        ("(day, namespace)", "begins with the date"),
        ("(toStartOfHour(time), day)", "not a string or an integer"),
    ],
)
def test_a_key_that_does_not_fit_is_refused_with_the_reason(server, key, reason):
    create(server, {}, key=key)
    for statement in (
        "ALTER TABLE events SET RETENTION 1 DAY",
        "ALTER TABLE events MODIFY SETTING storage_budget_bytes = 1",
        "EXPLAIN RETENTION events",
        "SYSTEM APPLY RETENTION events",
    ):
        assert reason in server.error(statement).message


@pytest.mark.parametrize("key", ["tenant", "(tenant, n)"])
def test_a_namespace_is_dropped_from_a_table_without_dates(server, key):
    server.query(f"CREATE TABLE t (tenant UInt8, n UInt8) PARTITION BY {key} ORDER BY n")
    server.query("INSERT INTO t VALUES (1, 1), (2, 1), (2, 2), (3, 1)")
    server.query("ALTER TABLE t DROP NAMESPACE 2")
    assert server.error("ALTER TABLE t DROP NAMESPACE 257").code == BAD_ARGUMENTS
    server.restart(kill=True)
    assert server.query("SELECT tenant FROM t ORDER BY tenant") == "1\n3\n"


def test_impossible_namespaces_and_fractions_are_refused(server):
    create(server, {}, namespace_type="UInt8")
    create(server, {}, table="daily", key="day")
    create(server, {}, table="backward", key="(day, namespace)")
    for statement in (
        "ALTER TABLE events DROP NAMESPACE 256",
        "ALTER TABLE events SET RETENTION 1 DAY FOR NAMESPACE 'x'",
        "ALTER TABLE daily DROP NAMESPACE ''",
        "ALTER TABLE backward DROP NAMESPACE 'a'",
        "ALTER TABLE daily MODIFY SETTING target_disk_utilization = 90",
    ):
        assert server.error(statement).code == BAD_ARGUMENTS


def test_the_worked_example_backfills_10000_partitions_under_live_inserts(start_server):
    server = start_server(max_server_memory_usage=512 << 20)
    *setup, backfill = (text for text in (ROOT / "configs/namespaces.sql").read_text().split(";\n") if text.strip())
    for statement in setup:
        server.query(statement)
    server.query(
        "INSERT INTO events_by_day (namespace, timestamp, float1) SELECT concat('tenant', toString(number % 400)), "
        "toDateTime(today() - intDiv(number, 400) % 25), number FROM numbers(30000)"
    )
    backfilled = threading.Event()
    live_rows = []

    def insert_live():
        while not backfilled.is_set():
            live_rows.append(server.query("INSERT INTO events (namespace, timestamp) VALUES ('live', now())"))

    writer = threading.Thread(target=insert_live)
    writer.start()
    try:
        server.query(backfill)
    finally:
        backfilled.set()
        writer.join()
    counts = "SELECT namespace, count() FROM {} WHERE namespace != 'live' GROUP BY namespace ORDER BY namespace"
    assert server.query(counts.format("events")) == server.query(counts.format("events_by_day"))
    assert server.query("SELECT sum(parts) FROM system.namespaces WHERE namespace LIKE 'tenant%'") == "10000\n"
    assert server.query("SELECT count() FROM events WHERE namespace = 'live'") == f"{len(live_rows)}\n"


@pytest.mark.parametrize("statement", ["DELETE FROM t WHERE n = 1", "OPTIMIZE TABLE t FINAL DEDUPLICATE"])
def test_a_new_rule_does_not_fail_a_rewrite_that_waits_its_turn(server, statement):
    server.query(
        "CREATE TABLE t (tenant String, day Date, n UInt8) ENGINE = MergeTree PARTITION BY (tenant, day) ORDER BY day"
    )
    server.query("INSERT INTO t VALUES ('a', today(), 0), ('a', today(), 1), ('a', today(), 1)")
    with ThreadPoolExecutor(2) as pool:
        pool.submit(server.error, "ALTER TABLE t UPDATE n = sleep(3) WHERE 1", query_id="ahead")
        wait_until(lambda: server.query("SELECT 1 FROM system.merges"))
        waiting = pool.submit(server.query, statement, query_id="waiting")
        wait_until(lambda: server.query("SELECT 1 FROM system.processes WHERE query_id = 'waiting' AND elapsed > 0.1"))
        server.query("ALTER TABLE t SET RETENTION 1 DAY FOR NAMESPACE 'b'")
        server.query("INSERT INTO t VALUES ('a', today(), 1)")
        server.query("KILL QUERY WHERE query_id = 'ahead'", kill_throw_if_noop=0)
        waiting.result()
    assert server.query("SELECT n FROM t ORDER BY n") == ("0\n" if "DELETE" in statement else "0\n1\n")
