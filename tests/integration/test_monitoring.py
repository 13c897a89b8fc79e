"""What an operator can see: system.query_log and /metrics."""

from tests.harness.waiting import wait_until


def test_the_query_log_tells_how_each_query_ended(server):
    server.query("CREATE TABLE t (n UInt64) ENGINE = MergeTree ORDER BY n")
    server.query("INSERT INTO t VALUES (0), (1), (2)", query_id="1")
    server.query("SELECT n FROM t WHERE n % 2 = 0", query_id="2")
    server.error("SELECT intDiv(1, n) FROM t", query_id="3")
    server.error("SELEC", query_id="4")
    server.query("SELECT 1", query_id="5", log_queries=0)
    server.query("SYSTEM FLUSH LOGS")
    ended = """SELECT type, query_kind, query, written_rows, result_rows, exception_code
               FROM system.query_log WHERE length(query_id) = 1 AND type != 'QueryStart' ORDER BY query_id"""
    assert [[field.strip() for field in row] for row in server.rows(ended)] == [
        ["QueryFinish", "Insert", "INSERT INTO t VALUES", "3", "0", "0"],
        ["QueryFinish", "Select", "SELECT n FROM t WHERE n % 2 = 0", "0", "2", "0"],
        ["ExceptionWhileProcessing", "Select", "SELECT intDiv(1, n) FROM t", "0", "0", "153"],
        ["ExceptionBeforeStart", "", "SELEC", "0", "0", "62"],
    ]
    counted = """SELECT read_rows, ProfileEvents['SelectedParts'], ProfileEvents['ContextLock'] > 0,
                        ProfileEvents['UserTimeMicroseconds'] + ProfileEvents['SystemTimeMicroseconds'] > 0
                 FROM system.query_log WHERE query_id = '2' AND type = 'QueryFinish'"""
    assert server.query(counted) == "3\t1\t1\t1\n"


def test_failed_queries_outlive_a_flood_of_fast_ones(start_server):
    server = start_server(query_log_max_size_rows=20)
    server.error("SELEC", query_id="failed")
    for _ in range(100):
        server.query("SELECT 1")
    kept = "SELECT count(), sum(query_id = 'failed') FROM system.query_log WHERE type != 'QueryStart'"
    assert server.query(kept) == "20\t1\n"


def test_metrics_are_in_prometheus_text(server):
    server.query("SELECT 1")
    lines = server.request("GET", "/metrics")[2].decode().splitlines()
    values = {name: float(value) for name, value in (line.split() for line in lines if not line.startswith("#"))}
    assert (values["ClickHouseProfileEvents_SelectQuery"], values["ClickHouseMetrics_ContextLockWait"]) == (1, 0)
    assert values["ClickHouseAsyncMetrics_MemoryResident"] > 0
    assert "# TYPE ClickHouseProfileEvents_ContextLockWaitMicroseconds counter" in lines


def test_slow_queries_outlive_those_that_were_fast(start_server, tmp_path):
    config = tmp_path / "config.xml"
    config.write_text("<stoa><query_log><slow_query_ms>0</slow_query_ms></query_log></stoa>")
    server = start_server("--config", config, query_log_max_size_rows=20)
    server.query("SELECT 1", query_id="slow")
    config.write_text("<stoa><query_log><slow_query_ms>60000</slow_query_ms></query_log></stoa>")
    server.query("SYSTEM RELOAD CONFIG")
    for _ in range(100):
        server.query("SELECT 1")
    assert server.query("SELECT count() FROM system.query_log WHERE query_id = 'slow' AND result_rows = 1") == "1\n"


def test_the_gauge_of_parts_counts_each_once(server):
    gauge = "SELECT value FROM system.metrics WHERE metric = 'PartsActive'"
    server.query("CREATE TABLE t (n UInt8) ENGINE = MergeTree PARTITION BY n ORDER BY n")
    server.query("INSERT INTO t VALUES (0), (1), (2)")
    assert server.query(gauge) == "3\n"
    server.restart()
    assert server.query(gauge) == "3\n"
    server.query("DROP TABLE t")
    wait_until(lambda: server.query(gauge) == "0\n")
