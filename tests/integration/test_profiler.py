"""Stack traces, samples, flame graphs and the history of metrics."""

import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.harness.waiting import wait_until

OFTEN = {f"query_profiler_{clock}_time_period_ns": 1_000_000 for clock in ("real", "cpu")}
NEVER = dict.fromkeys(OFTEN, 0)
BUSY = "SELECT uniqExact(toString(number)) FROM numbers(2000000)"

needs_true_stacks = pytest.mark.skipif(
    "TSAN_OPTIONS" in os.environ, reason="ThreadSanitizer runs signal handlers later, on another stack"
)


def samples(server, condition):
    return int(server.query(f"SELECT count() FROM system.trace_log WHERE {condition}", **NEVER))


def flame_graph(server, condition):
    sql = f"SELECT arrayJoin(flameGraph(trace)) FROM system.trace_log WHERE {condition}"
    lines = server.query(sql, allow_introspection_functions=1, **NEVER).splitlines()
    return {stack: int(count) for stack, _, count in (line.rpartition(" ") for line in lines)}


def test_introspection_needs_its_setting(server):
    for call in ("demangle('_Z1fv')", "addressToSymbol(1)", "flameGraph([toUInt64(1)])"):
        assert server.error(f"SELECT {call}").code == 446
    sql = "SELECT demangle('_Z1fv'), demangle('i'), addressToSymbol(1), flameGraph([toUInt64(1), 2]) FROM numbers(3)"
    assert server.query(sql, allow_introspection_functions=1) == "f()\ti\t\t['[unknown];[unknown] 3']\n"


@needs_true_stacks
def test_stack_trace_shows_each_thread_and_the_query_that_it_works_for(server):
    sql = """WITH arrayMap(x -> demangle(addressToSymbol(x)), trace) AS all
             SELECT thread_name, query_id, arrayStringConcat(all, ' ') FROM system.stack_trace"""
    threads = server.rows(sql, allow_introspection_functions=1, query_id="mine")
    assert {"stoa-http", "stoa-io", "stoa-worker"} <= {name for name, _, _ in threads}
    assert ["stoa::WorkerPool::work" in stack for _, query_id, stack in threads if query_id == "mine"] == [True]


@needs_true_stacks
def test_real_samples_see_waiting_and_cpu_samples_see_work(server):
    server.query(BUSY, query_id="busy", **OFTEN)
    server.query("SELECT sleep(0.2)", query_id="idle", **OFTEN)
    server.query(BUSY, query_id="unseen", **NEVER)
    idle = {clock: samples(server, f"query_id = 'idle' AND trace_type = '{clock}'") for clock in ("CPU", "Real")}
    assert idle["Real"] > 5 * idle["CPU"]
    assert samples(server, "query_id = 'unseen'") == 0
    busy = "query_id = 'busy' AND trace_type = 'CPU' AND query_kind = 'Select' AND user = 'default'"
    graph = flame_graph(server, busy)
    assert sum(graph.values()) == samples(server, busy + " AND notEmpty(trace)")
    assert any("stoa::WorkerPool::work" in stack for stack in graph)


@needs_true_stacks
def test_queries_far_shorter_than_the_period_are_sampled_planning_included(server):
    def planning_was_seen():
        for _ in range(200):
            server.query("SELECT 1 + 1", query_id="tiny", query_profiler_real_time_period_ns=5_000_000)
        return any("planResult" in stack for stack in flame_graph(server, "query_id = 'tiny'"))

    wait_until(planning_was_seen)


def test_sampling_upsets_neither_answers_nor_errors_nor_inserts(start_server):
    server = start_server(trace_log_max_size_rows=10, **OFTEN)
    server.query("CREATE TABLE t (n UInt64) ENGINE = MergeTree ORDER BY n")

    def work(n):
        server.query("INSERT INTO t SELECT * FROM numbers(1000)")
        assert server.error("SELECT intDiv(1, n) FROM t").code == 153
        assert server.query(f"SELECT count() FROM numbers({n})") == f"{n}\n"
        server.query("SELECT * FROM system.stack_trace")

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(60)))
    assert server.query("SELECT count() FROM t") == "60000\n"
    assert int(server.query("SELECT uniqExact(timestamp_ns) FROM system.trace_log")) <= 10


def test_the_metric_log_outlives_a_stop_a_crash_and_a_torn_tail(server):
    history = "SELECT sum(ProfileEvent_InsertedRows), max(CurrentMetric_PartsActive) > 0 FROM system.metric_log"
    server.query("CREATE TABLE t (n UInt64) ENGINE = MergeTree ORDER BY n")
    server.query("INSERT INTO t VALUES (1), (2)")
    server.restart()
    server.query("INSERT INTO t VALUES (3)")
    server.query("SYSTEM FLUSH LOGS")
    server.kill()
    with (server.data_dir / "metric_log").open("ab") as log:
        log.write(b"\x40torn")
    server.start()
    assert server.query(history) == "3\t1\n"
