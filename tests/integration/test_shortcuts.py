"""The shortcuts of grouping and sorting show in EXPLAIN where they apply, and answer as the plain path does."""

import pytest

ROWS = 300_000
BINS = "Skips hash bins too light for the top by: "
FINISHES = "Finishes groups as it reads, in the order of: "
PACKS = "Packs by min/max: "
IN_ORDER = "In key order, so no sort is needed"
INPUTS = "Partitions rows instead of states while keys do not repeat"
RUNS = "Tests stored runs and sparse values once: "
COLUMNS = """intDiv(number, 7) - 9000, toString(number % 7 % 3), cityHash64(number) % 150000,
             intDiv(400000, 1 + cityHash64(number, 1) % 400000) * (1 + number % 500), number % 200 - 100,
             if(number % 5 = 0, NULL, 70000 + number % 1000), toString(cityHash64(number, 2) % 120000)"""

# `apart` has parts that share only their end keys; `mixed` has one more that overlaps the first.
CASES = [
    ("SELECT skewed, count() AS c, sum(small) FROM apart GROUP BY skewed ORDER BY c DESC, skewed LIMIT 20", BINS),
    ("SELECT even, count() AS c, min(text) FROM apart GROUP BY even ORDER BY c DESC, even LIMIT 30 OFFSET 5", BINS),
    ("SELECT count() AS c FROM apart GROUP BY even, text ORDER BY c DESC LIMIT 10", BINS),
    ("SELECT count() AS c FROM apart GROUP BY text HAVING c < 6 ORDER BY c DESC LIMIT 2000", BINS),
    ("SELECT text, count(DISTINCT small) AS c FROM apart GROUP BY text ORDER BY c DESC, text LIMIT 9", BINS),
    ("SELECT text, countIf(small > 0) AS c FROM apart GROUP BY text ORDER BY c DESC, text LIMIT 9", BINS),
    ("SELECT text, count() AS c FROM apart GROUP BY text ORDER BY c, text LIMIT 9", None),
    ("SELECT text, sum(small) AS c FROM apart GROUP BY text ORDER BY c DESC, text LIMIT 9", None),
    ("SELECT small, maybe, even, count() FROM apart GROUP BY ALL ORDER BY ALL", PACKS),
    ("SELECT small, count(DISTINCT maybe) FROM apart GROUP BY small ORDER BY small", PACKS),
    ("SELECT a, count(), max(text), sumIf(even, small > 0) FROM apart GROUP BY a ORDER BY a", FINISHES + "a"),
    ("SELECT b, a, avg(small) FROM mixed WHERE even > 9000 GROUP BY b, a ORDER BY a, b", FINISHES + "a, b"),
    ("SELECT DISTINCT a, text FROM mixed ORDER BY ALL", FINISHES + "a"),
    ("SELECT a, count(), count(DISTINCT b) FROM mixed GROUP BY a ORDER BY a", FINISHES + "a, b"),
    ("SELECT count(DISTINCT a) FROM mixed", FINISHES + "a"),
    ("SELECT a, count() FROM apart GROUP BY a ORDER BY a DESC LIMIT 3", FINISHES + "a"),
    ("SELECT b, count() FROM apart GROUP BY b ORDER BY b", None),
    ("SELECT a FROM apart WHERE small < 50 ORDER BY a", IN_ORDER),
    ("SELECT a + 1 FROM apart ORDER BY a LIMIT 30000 OFFSET 90000", IN_ORDER),
    ("SELECT a, b FROM apart ORDER BY a, b", None),  # The parts meet within one value of `a`.
    ("SELECT a FROM apart ORDER BY a DESC", None),
    ("SELECT a FROM mixed ORDER BY a", None),
]


@pytest.fixture
def tables(server):
    thirds = [(first, ROWS // 3) for first in range(0, ROWS, ROWS // 3)]
    for table, ranges in (("apart", thirds), ("mixed", [*thirds, (20_000, 30_000)])):
        server.query(f"""CREATE TABLE {table} (a Int64, b String, even UInt64, skewed UInt64, small Int64,
                           maybe Nullable(Int64), text String) ENGINE = MergeTree ORDER BY (a, b)""")
        server.query(f"SYSTEM STOP MERGES {table}")
        for first, count in ranges:
            server.query(f"INSERT INTO {table} SELECT {COLUMNS} FROM numbers({first}, {count})")
    return server


def test_shortcuts_show_in_plans_and_change_no_answer(tables):
    for sql, shortcut in CASES:
        plan = tables.query(f"EXPLAIN {sql}")
        plain_plan = tables.query(f"EXPLAIN {sql}", query_plan_enable_optimizations=0)
        everything = (BINS, FINISHES, PACKS, IN_ORDER)
        assert shortcut in plan if shortcut else not any(line in plan for line in everything), f"{sql}\n{plan}"
        assert not any(line in plain_plan for line in everything), sql
        expected = tables.query(sql, query_plan_enable_optimizations=0)
        for threads in (1, 4):
            same = tables.query(sql, max_threads=threads) == expected  # A diff of them would take minutes.
            assert same, sql


def test_rows_partitioned_in_place_of_states_give_the_same_groups(server):
    """Keys repeat only far apart, and in more rows than a lane takes between two tries at probing."""
    server.query("""CREATE TABLE t ENGINE = MergeTree ORDER BY tuple() AS SELECT
        if(number % 5000 = 0, number % 7, cityHash64(number % 900000)) AS k, toInt8(number % 900000 % 3) AS j,
        toInt16(number % 999 - 500) AS x, if(number % 3 = 0, NULL, number / 4) AS y FROM numbers(1400000)""")
    functions = "count() AS c, sum(x), avg(x), max(y), count(y), quantileExact(x), sum(3), corr(x, x) > 0"
    for sql in (
        f"SELECT count(), sum(cityHash64(toString(tuple(*)))) FROM (SELECT k, j, {functions} FROM t GROUP BY k, j)",
        f"SELECT k, {functions} FROM t GROUP BY k ORDER BY c DESC, k LIMIT 40",
        "SELECT k, count(y) AS c FROM t GROUP BY k ORDER BY c DESC, k LIMIT 40",
        "SELECT count() AS c FROM t GROUP BY k ORDER BY c DESC LIMIT 9",
    ):
        assert INPUTS in server.query(f"EXPLAIN {sql}")
        assert INPUTS not in server.query(f"EXPLAIN {sql}", query_plan_enable_optimizations=0)
        expected = server.query(sql, query_plan_enable_optimizations=0)
        for settings in ({"max_threads": 1}, {"max_threads": 4}, {"max_memory_usage": 100_000_000}):
            assert server.query(sql, **settings) == expected, (sql, settings)
    for function in ("groupArray(x)", "sumIf(x, j = 1)", "uniqExact(x)", "max(toString(x))"):
        assert INPUTS not in server.query(f"EXPLAIN SELECT {function} FROM t GROUP BY k")


def test_counting_runs_of_keys_agrees_with_counting_rows(tables):
    for keys in ("a", "intDiv(a, 3000), b = '0'", "intDiv(even, 100000)", "toString(intDiv(a, 5))"):
        groups = f"SELECT count() AS by_runs, sum(small * 0 + 1) AS by_rows, count() + 0 FROM mixed GROUP BY {keys}"
        assert tables.query(f"SELECT countIf(by_runs != by_rows), sum(by_runs) FROM ({groups})") == "0\t330000\n"


def test_filters_on_stored_runs_pick_the_same_rows(server):
    server.query("""CREATE TABLE t ENGINE = MergeTree ORDER BY n AS SELECT number AS n,
        toInt16(if(cityHash64(n) % 90 = 0, n % 50 - 20, 4)) AS rare, if(rare = 4, '', toString(rare)) AS rare_text,
        toFloat64(if(rare = 0, nan, cityHash64(intDiv(n, 333)) % 9)) AS long, toString(long) AS long_text
        FROM numbers(150000)""")
    conditions = ["rare != 4", "rare >= 3", "rare IN (-1, 9)", "rare_text != ''", "rare_text NOT LIKE '%1'"]
    for condition in [*conditions, "long < 3", "isNaN(long)", "long_text IN ('2', '8')"]:
        for rows in ("1", "n BETWEEN 16384 AND 90000"):
            sql = f"SELECT count(), sum(cityHash64(*)) FROM t WHERE {condition} AND {rows}"
            assert RUNS in server.query(f"EXPLAIN indexes = 1 {sql}")
            assert RUNS not in server.query(f"EXPLAIN indexes = 1 {sql}", use_primary_key=0)
            assert server.query(sql) == server.query(sql, use_primary_key=0, use_query_condition_cache=0), sql
    assert RUNS not in server.query("EXPLAIN indexes = 1 SELECT n FROM t WHERE rare > rand() % 9")
