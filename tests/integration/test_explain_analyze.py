"""EXPLAIN ANALYZE runs the query, and reports on each step and each worker."""

import json
import re

QUERY = """SELECT a.number % 7 AS g, count() FROM numbers(300000) AS a JOIN numbers(1000) AS b
    ON a.number % 2000 = b.number WHERE a.number % 10 != 0 GROUP BY g ORDER BY g LIMIT 3"""


def test_each_step_has_its_rows_time_and_memory(server):
    *lines, total = server.query(f"EXPLAIN ANALYZE {QUERY}").splitlines()
    steps = [re.fullmatch(r" *(\w+).*  \[rows: (\d+), time: [\d.]+ ms, memory: (.+)\]", line) for line in lines]
    rows = [(step[1], int(step[2])) for step in steps if step]
    assert {("Limit", 3), ("Aggregate", 7), ("Filter", 270000), ("Scan", 300000), ("Scan", 1000)} <= set(rows)
    assert 135000 in [count for _, count in rows]
    assert [step[3] for step in steps if step and step[1] == "Aggregate"] != ["0.00 B"]
    assert re.fullmatch(r"Elapsed: [\d.]+ ms\. Only one worker could run for [\d.]+ ms \([\d.]+%\)\.", total)


def test_one_thread_is_alone_all_the_time(server):
    assert server.query(f"EXPLAIN ANALYZE {QUERY}", max_threads=1).endswith("(100.0%).\n")


def test_the_timeline_is_a_chrome_trace(server):
    events = json.loads(server.query(f"EXPLAIN ANALYZE trace = 1 {QUERY} FORMAT TSVRaw"))["traceEvents"]
    assert all(event["ph"] == "X" and event["dur"] >= 0 and event["tid"] >= 1 for event in events)
    assert any("Join" in event["name"] for event in events)
    assert any("MergeGroups" in event["name"] for event in events)


def test_the_failure_of_the_query_is_reported(server):
    assert server.error("EXPLAIN ANALYZE SELECT intDiv(1, number) FROM numbers(2)").code == 153
