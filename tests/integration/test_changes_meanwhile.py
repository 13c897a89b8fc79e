"""A statement sees the tables as they were when it began, whatever is altered while it is being planned."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.harness.users import run_script
from tests.harness.waiting import wait_until

PAUSE = "(SELECT sleep(0.3)) = 0"
TABLES = """
CREATE TABLE source (a String, b String) ORDER BY a;
CREATE TABLE other AS source;
CREATE TABLE target AS source;
CREATE MATERIALIZED VIEW feed TO target AS SELECT * FROM source;
INSERT INTO other VALUES ('a', 'b');
"""
CASES = {
    "the target of a view loses a column": (
        f"INSERT INTO feed SELECT 'a', 'b' WHERE {PAUSE}",
        "ALTER TABLE target ADD COLUMN z String FIRST, DROP COLUMN b",
        "SELECT z = '', a FROM target",
        "1\ta\n",
    ),
    "the columns to copy change places": (
        f"CREATE TABLE copy ORDER BY a AS SELECT * FROM other WHERE {PAUSE}",
        "ALTER TABLE other MODIFY COLUMN b String FIRST",
        "SELECT * FROM copy",
        "a\tb\n",
    ),
    "the source of a view is exchanged": (
        f"INSERT INTO source SELECT 'x', 'y' WHERE {PAUSE}",
        "EXCHANGE TABLES source AND other",
        "SELECT * FROM other UNION ALL SELECT * FROM target",
        "x\ty\nx\ty\n",
    ),
    "a subquery would become correlated": (
        "INSERT INTO target SELECT (SELECT max(a) FROM other WHERE b = 'b'), (SELECT if(sleep(0.3), '', 'late'))"
        " FROM (SELECT 'x' AS b)",
        "ALTER TABLE other DROP COLUMN b",
        "SELECT * FROM target",
        "a\tlate\n",
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_a_statement_is_planned_against_one_version(server, name):
    statement, change, check, expected = CASES[name]
    run_script(server.query, TABLES)
    with ThreadPoolExecutor() as pool:
        running = pool.submit(server.query, statement, query_id="slow")
        has_read = "SELECT count() FROM system.processes WHERE query_id = 'slow' AND elapsed > 0.1"
        wait_until(lambda: running.done() or server.query(has_read) == "1\n")
        server.query(change)
        running.result()
    assert server.query(check) == expected


def test_a_backup_holds_an_insert_in_all_its_tables_or_none(server):
    server.query("CREATE DATABASE d")
    server.query("CREATE TABLE d.a (n UInt8) ENGINE = MergeTree ORDER BY n")
    for number in range(60):
        server.query(f"CREATE TABLE d.m{number} AS d.a")
    server.query("CREATE MATERIALIZED VIEW d.z ENGINE = MergeTree ORDER BY n AS SELECT n FROM d.a")
    with ThreadPoolExecutor(4) as pool:
        inserts = [pool.submit(server.query, "INSERT INTO d.a VALUES (1)") for _ in range(600)]
        for number in range(10):
            server.query(f"BACKUP DATABASE d TO File('b{number}')")
        assert all(insert.result() == "" for insert in inserts)
    for number in range(10):
        server.query(f"RESTORE DATABASE d AS r{number} FROM File('b{number}')")
        assert server.query(f"SELECT count() FROM r{number}.a") == server.query(f"SELECT count() FROM r{number}.z")
