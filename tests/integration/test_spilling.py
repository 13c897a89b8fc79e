"""Queries that outgrow their memory use the disk, and give the answers that they give without a limit."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

LIMIT = 20_000_000
ROWS = """(SELECT number AS n, number * 7919 % 250000 AS k, concat(toString(k), repeat('x', 60)) AS s,
    if(k % 50 = 0, NULL, k) AS maybe FROM numbers(300000))"""
FEW = "(SELECT number * 3 AS k, toString(number) AS t FROM numbers(100000))"
IN_ORDER = "SELECT count(), sum(cityHash64(*, rowNumberInAllBlocks())) FROM ({}) SETTINGS max_threads = 1"
QUERIES = {
    "group by": f"SELECT sum(cityHash64(*)) FROM (SELECT s, count(), max(n), minIf(s, n > 9) FROM {ROWS} GROUP BY s)",
    "ordered aggregates": f"""SELECT sum(cityHash64(s, toString(a))) FROM
        (SELECT s, groupArray(n) AS a FROM (SELECT * FROM {ROWS} ORDER BY n DESC) GROUP BY s)""",
    "count distinct": f"SELECT k % 3 AS g, uniqExact(s), uniqExact(maybe), count() FROM {ROWS} GROUP BY g ORDER BY g",
    "cube": f"SELECT count(), sum(cityHash64(*)) FROM (SELECT s, k, sum(n) FROM {ROWS} GROUP BY CUBE(s, k))",
    "distinct": f"SELECT count(), sum(cityHash64(s)) FROM (SELECT DISTINCT s, maybe FROM {ROWS})",
    "distinct in order": IN_ORDER.format(f"SELECT DISTINCT s, maybe FROM {ROWS}"),
    "distinct of an endless input": """SELECT DISTINCT concat(toString(intDiv(number, 2)), repeat('x', 60))
        FROM system.numbers LIMIT 3 OFFSET 400000""",
    "limit by": IN_ORDER.format(f"SELECT n, s FROM {ROWS} LIMIT 1 OFFSET 1 BY s"),
    "union distinct": f"SELECT count() FROM (SELECT s FROM {ROWS} UNION DISTINCT SELECT t FROM {FEW})",
    "order by": f"SELECT n, s FROM {ROWS} ORDER BY maybe DESC, s, n LIMIT 50 OFFSET 290000",
    "order of all rows": IN_ORDER.format(f"SELECT n FROM {ROWS} ORDER BY k % 3, s, n"),
    "window": f"""SELECT sum(cityHash64(n, s, r)) FROM
        (SELECT n, s, rank() OVER (PARTITION BY k % 100 ORDER BY s) AS r FROM {ROWS})""",
    "full join": f"SELECT count(), sum(cityHash64(t, s, n)) FROM {FEW} AS a FULL JOIN {ROWS} AS b ON a.k = b.maybe",
    "asof join": f"""SELECT sum(cityHash64(t, s, n)) FROM {FEW} AS a ASOF LEFT JOIN {ROWS} AS b
        ON a.k % 1000 = b.k % 1000 AND a.k >= b.n""",
    "join without an equality": f"""SELECT count(), sum(cityHash64(number, s)) FROM numbers(5) AS a
        FULL JOIN {ROWS} AS b ON a.number * 100000 > b.n""",
    "many joins": "SELECT count(), sum(cityHash64(*)) FROM numbers(9000) AS a "
    + " ".join(
        f"LEFT JOIN (SELECT number AS k, toString(k + {i}) AS v FROM numbers(30000)) AS t{i} ON t{i}.k = a.number"
        for i in range(16)
    ),
}


def spilled_bytes(server):
    return int(
        server.query("SELECT sum(value) FROM system.events WHERE event = 'ExternalProcessingCompressedBytesTotal'")
    )


def open_spill_files(server):
    return [link for link in Path(f"/proc/{server.pid}/fd").iterdir() if "spill-" in str(link.resolve())]


def check_spills(server, sql, limit=LIMIT):
    before = spilled_bytes(server)
    expected = server.query(sql)
    assert spilled_bytes(server) == before, sql
    assert server.query(sql, max_memory_usage=limit) == expected, sql
    assert spilled_bytes(server) > before, sql
    assert open_spill_files(server) == []
    assert list(server.data_dir.rglob("spill-*")) == []


@pytest.mark.parametrize("name", QUERIES)
def test_a_query_that_spills_keeps_its_answer(start_server, name):
    check_spills(start_server(max_thread_pool_size=16), QUERIES[name])


def test_a_join_key_may_have_more_rows_than_fit_in_memory(server):
    left = "(SELECT number AS i, number % 3 AS k, i * 30000 AS at FROM numbers(8)) AS a"
    right = (
        "(SELECT number AS n, if(n % 1000 = 0, n + 1, 0) AS k, leftPad(toString(n), 80) AS s FROM numbers(150000)) AS b"
    )
    late = "AND b.n > a.at + 60000"
    for columns, join, condition in [
        ("i, s", "INNER JOIN", ""),
        ("i, s", "FULL JOIN", late),
        ("i, s != ''", "LEFT ANY JOIN", late),
        ("a.k, s != ''", "INNER ANY JOIN", ""),
        ("i, s != ''", "LEFT SEMI JOIN", late),
        ("i, s", "LEFT ANTI JOIN", late),
        ("s", "RIGHT SEMI JOIN", late),
        ("s", "RIGHT ANTI JOIN", late),
        ("i, s", "ASOF LEFT JOIN", "AND a.at > b.n"),
    ]:
        sql = f"SELECT count(), sum(cityHash64({columns})) FROM {left} {join} {right} ON a.k = b.k {condition}"
        check_spills(server, sql + " SETTINGS query_plan_enable_optimizations = 0", 12_000_000)


WIDE = "(SELECT leftPad(toString(number * 7919 % 450007), 300) AS s FROM numbers(500000))"


@pytest.mark.parametrize(
    ("sql", "answer"),
    [
        (f"SELECT uniqExact(s) FROM {WIDE}", 450007),
        (f"SELECT count() FROM {WIDE} AS a JOIN {WIDE} AS b USING s", 450007 + 3 * (500000 - 450007)),
        (f"SELECT trim(s) FROM {WIDE} ORDER BY s DESC LIMIT 1 OFFSET 499999", 0),
    ],
)
def test_the_rows_may_be_many_times_the_limit(server, sql, answer):
    """Partitions are then split again, and runs are merged twice."""
    assert int(server.query(sql, max_memory_usage=6_000_000)) == answer


def test_a_sort_counts_what_its_dictionaries_and_constants_become(server):
    columns = ", ".join(f"toString({n}) AS c{n}" for n in range(30))
    server.query(f"CREATE TABLE w ORDER BY () AS SELECT intHash64(number) AS k, {columns} FROM numbers(200000)")
    check_spills(server, IN_ORDER.format("SELECT * FROM w ORDER BY k"), 60_000_000)


def test_queries_share_the_limit_of_the_server(start_server):
    server = start_server(max_server_memory_usage=100_000_000, max_thread_pool_size=64)
    queries = [QUERIES[name] for name in ("group by", "distinct", "order by", "full join")] * 2
    with ThreadPoolExecutor(len(queries)) as pool:
        answers = list(pool.map(server.query, queries))
    assert spilled_bytes(server) > 0
    assert answers == list(map(start_server().query, queries[:4])) * 2


def test_spilling_stops_at_its_limit_and_gives_the_space_back(start_server):
    server = start_server(max_temporary_data_on_disk_size=1_000_000)
    for _ in range(2):
        error = server.error(QUERIES["group by"], max_memory_usage=LIMIT)
        assert error.code == 396
        assert "max_temporary_data_on_disk_size" in str(error)
        assert open_spill_files(server) == []


def test_a_file_that_a_crash_left_with_its_name_is_removed(server):
    server.kill()
    (server.data_dir / "tmp").mkdir(exist_ok=True)
    (server.data_dir / "tmp/spill-0").touch()
    server.start()
    check_spills(server, QUERIES["distinct"])
