"""Queries that outgrow their memory use the disk, and give the answers that they give without a limit."""

from pathlib import Path

import pytest

LIMIT = 50_000_000
ROWS = """(SELECT number AS n, number * 7919 % 500000 AS k, concat(toString(k), repeat('x', 60)) AS s,
    if(k % 50 = 0, NULL, k) AS maybe FROM numbers(600000))"""
FEW = "(SELECT number * 3 AS k, toString(number) AS t FROM numbers(200000))"
QUERIES = {
    "group by": f"SELECT sum(cityHash64(*)) FROM (SELECT s, count(), max(n), minIf(s, n > 9) FROM {ROWS} GROUP BY s)",
    "ordered aggregates": f"""SELECT sum(cityHash64(s, toString(a))) FROM
        (SELECT s, groupArray(n) AS a FROM (SELECT * FROM {ROWS} ORDER BY n DESC) GROUP BY s)""",
    "count distinct": f"SELECT k % 3 AS g, uniqExact(s), uniqExact(maybe), count() FROM {ROWS} GROUP BY g ORDER BY g",
    "distinct": f"SELECT count(), sum(cityHash64(s)) FROM (SELECT DISTINCT s, maybe FROM {ROWS})",
    "order by": f"SELECT n, s FROM {ROWS} ORDER BY maybe DESC, s, n LIMIT 50 OFFSET 590000",
    "order of all rows": f"""SELECT sum(cityHash64(n, rowNumberInAllBlocks())) FROM
        (SELECT n FROM {ROWS} ORDER BY k % 3, s, n) SETTINGS max_threads = 1""",
    "full join": f"SELECT count(), sum(cityHash64(t, s, n)) FROM {FEW} AS a FULL JOIN {ROWS} AS b ON a.k = b.maybe",
    "asof join": f"""SELECT sum(cityHash64(t, s, n)) FROM {FEW} AS a ASOF LEFT JOIN {ROWS} AS b
        ON a.k % 1000 = b.k % 1000 AND a.k >= b.n""",
}


def spilled_bytes(server):
    return int(
        server.query("SELECT sum(value) FROM system.events WHERE event = 'ExternalProcessingCompressedBytesTotal'")
    )


def open_spill_files(server):
    return [link for link in Path(f"/proc/{server.pid}/fd").iterdir() if "spill-" in str(link.resolve())]


@pytest.mark.parametrize("name", QUERIES)
def test_a_query_that_spills_keeps_its_answer(server, name):
    expected = server.query(QUERIES[name])
    assert spilled_bytes(server) == 0
    assert server.query(QUERIES[name], max_memory_usage=LIMIT, max_block_size=8192) == expected
    assert spilled_bytes(server) > 0
    assert open_spill_files(server) == []
    assert list(server.data_dir.rglob("spill-*")) == []


def test_the_limit_of_the_server_makes_queries_spill_too(start_server):
    server = start_server(max_server_memory_usage=2 * LIMIT)
    assert server.query(f"SELECT count() FROM (SELECT s FROM {ROWS} GROUP BY s)") == "500000\n"
    assert spilled_bytes(server) > 0


def test_spilling_stops_at_its_limit_and_gives_the_space_back(start_server):
    server = start_server(max_temporary_data_on_disk_size=1_000_000)
    for _ in range(2):
        error = server.error(QUERIES["group by"], max_memory_usage=LIMIT, max_block_size=8192)
        assert error.code == 396
        assert "max_temporary_data_on_disk_size" in str(error)
        assert open_spill_files(server) == []
