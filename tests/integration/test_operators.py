"""Aggregation, sorting, top-N and scans on enough rows to take their fast paths, against plain Python."""

import collections
import random

import pytest

from tests.harness.server import Server

ROWS = 400_000
COLUMNS = {
    "id": "number",
    "small": "toInt8(number % 7) - 3",
    "user": "intDiv(number, 3) * 2654435761 % 1000003",
    "unique": "number * 2654435761 % 4294967311",
    "label": "concat('l', toString(number % 300))",
    "text": "if(number % 10 = 0, '', concat('/page/', toString(number * 31 % 150001)))",
    "maybe": "if(number % 5 = 0, NULL, number % 1000 - 500)",
}
KEYS = ["small", "user", "unique", "text", "maybe", "label, small", "user, text", "maybe, label, text, user, small"]


def parse(field):
    return None if field == "\\N" else int(field) if field.lstrip("-").isdigit() else field


def ask(server, sql, **settings):
    return [tuple(map(parse, row)) for row in server.rows(sql, **settings)]


@pytest.fixture(scope="module")
def database():
    """Four workers whatever the machine, so that lanes really have to merge."""
    with Server(args=["--set", "max_thread_pool_size=4"]) as server:
        select = "SELECT " + ", ".join(f"{value} AS {name}" for name, value in COLUMNS.items())
        server.query(f"CREATE TABLE t ENGINE = MergeTree ORDER BY id AS {select} FROM numbers({ROWS // 2})")
        server.query(f"INSERT INTO t {select} FROM numbers({ROWS // 2}, {ROWS // 2})")
        rows = ask(server, f"{select} FROM numbers({ROWS})")
        yield server, dict(zip(COLUMNS, zip(*rows, strict=True), strict=True))


def tuples(columns, names):
    return list(zip(*(columns[name] for name in names.split(", ")), strict=True))


def test_a_scan_gives_the_rows_in_order(database):
    server, columns = database
    assert ask(server, "SELECT * FROM t") == tuples(columns, ", ".join(COLUMNS))
    assert ask(server, "SELECT id FROM t LIMIT 3 OFFSET 300000", max_block_size=777) == [
        (300000,),
        (300001,),
        (300002,),
    ]


@pytest.mark.parametrize("keys", KEYS)
def test_group_by(database, keys):
    server, columns = database
    groups = collections.defaultdict(list)
    for key, row in zip(tuples(columns, keys), tuples(columns, "id, text, small"), strict=True):
        groups[key].append(row)
    expected = {
        (*key, len(rows), sum(r[0] for r in rows if r[2] > 0), max(r[1] for r in rows), len({r[2] for r in rows}))
        for key, rows in groups.items()
    }
    sql = f"SELECT {keys}, count(), sumIf(id, small > 0), max(text), uniqExact(small) FROM t GROUP BY {keys}"
    answer = ask(server, sql)
    assert len(answer) == len(expected)
    assert set(answer) == expected
    assert ask(server, f"SELECT count() FROM (SELECT DISTINCT {keys} FROM t)", max_threads=1) == [(len(groups),)]


def test_partitions_that_outgrow_the_cache_are_split_again(database):
    server, _ = database
    sums = ", ".join(f"max(number * {factor})" for factor in range(2, 30))
    groups = f"SELECT number % 3000000 AS k, count() AS n, {sums} FROM numbers(5000000) GROUP BY k"
    answer = ask(server, f"SELECT n, count() FROM ({groups}) GROUP BY n ORDER BY n", query_plan_enable_optimizations=0)
    assert answer == [(1, 1_000_000), (2, 2_000_000)]


@pytest.mark.parametrize("key", ["small", "unique", "text", "maybe"])
@pytest.mark.parametrize("direction", ["ASC", "DESC", "DESC NULLS FIRST"])
def test_sort_and_top(database, key, direction):
    server, columns = database
    rows = [row for row in tuples(columns, f"{key}, id, label, user") if row[3] % 4]
    nulls = [row for row in rows if row[0] is None]
    ordered = sorted((row for row in rows if row[0] is not None), key=lambda row: row[0], reverse="DESC" in direction)
    ordered = nulls + ordered if "FIRST" in direction else ordered + nulls
    sql = f"SELECT {key}, id, label, user FROM t WHERE user % 4 != 0 ORDER BY {key} {direction}"
    assert ask(server, f"{sql}, id") == ordered
    for offset, limit in ((0, 1), (5, 10), (70_000, 20)):
        wanted = ordered[offset : offset + limit]
        assert ask(server, f"{sql}, id LIMIT {offset}, {limit}") == wanted
        assert [row[0] for row in ask(server, f"{sql} LIMIT {offset}, {limit}")] == [row[0] for row in wanted]


def test_top_groups(database):
    server, columns = database
    expected = sorted(collections.Counter(columns["text"]).items(), key=lambda item: (-item[1], item[0]))[:25]
    assert ask(server, "SELECT text, count() AS n FROM t GROUP BY text ORDER BY n DESC, text LIMIT 25") == expected


def test_the_condition_cache_skips_granules_and_changes_no_answer(database):
    server, columns = database
    rng = random.Random(1)
    for _ in range(10):
        needle = str(rng.randrange(10_000, 99_999))
        matches = [i for i, text in zip(columns["id"], columns["text"], strict=True) if needle in text]
        where = f"FROM t WHERE text LIKE '%{needle}%'"
        # Queries that stop early, or drop rows for a threshold, must leave nothing false behind.
        assert ask(server, f"SELECT id {where} ORDER BY id DESC LIMIT 1") == [(i,) for i in matches[-1:]]
        server.query(f"SELECT id {where} ORDER BY unique LIMIT 1")
        assert ask(server, f"SELECT id {where} LIMIT 1") == [(i,) for i in matches[:1]]
        for _ in range(2):
            assert ask(server, f"SELECT id {where}") == [(i,) for i in matches]
    for name, cache in (("cached", 1), ("uncached", 0)):
        server.query(f"SELECT count() {where}", query_id=name, use_query_condition_cache=cache)
    server.query("SYSTEM FLUSH LOGS")
    read = dict(ask(server, "SELECT query_id, read_rows FROM system.query_log WHERE type = 'QueryFinish'"))
    assert read["cached"] * 4 < read["uncached"]


def test_the_condition_cache_tells_time_zones_apart_and_leaves_random_filters_alone(database):
    server, _ = database
    sql = "SELECT min(id), count() FROM t WHERE toHour(toDateTime(intDiv(id, 5))) = 3"
    assert ask(server, sql, session_timezone="UTC") == [(54_000, 18_000)]
    assert ask(server, sql, session_timezone="Etc/GMT+5") == [(144_000, 18_000)]
    granules = {
        row for _ in range(40) for row in ask(server, "SELECT intDiv(id, 8192) FROM t WHERE rand() % 16000 = 0")
    }
    assert len(granules) > 40


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT length(groupArray(toString(number))) FROM numbers(50000000)",
        "SELECT count() FROM numbers(50000000) WHERE number IN (SELECT number * 2 FROM numbers(50000000))",
    ],
)
def test_what_cannot_spill_gives_code_241_and_the_memory_back(start_server, sql):
    server = start_server(max_server_memory_usage=100 << 20)
    assert "max_memory_usage" in server.error(sql, max_memory_usage=30 << 20).message
    assert server.error(sql).code == 241
    assert ask(server, "SELECT uniqExact(number) FROM numbers(1000000)") == [(1_000_000,)]
