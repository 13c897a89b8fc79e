"""Who runs when, and what stops a query: admission, KILL QUERY, disconnects, and the server's own stop."""

from concurrent.futures import ThreadPoolExecutor

from tests.harness.raw_http import post, send
from tests.harness.waiting import wait_until

ENDLESS = "SELECT sum(length(toString(number))) FROM numbers(1000000000000)"


def gauge(server, name):
    return int(server.query(f"SELECT value FROM system.metrics WHERE metric = '{name}'"))


def await_running(server, sql, count=1):
    ask = "SELECT count() FROM system.processes WHERE query = {sql:String}"
    wait_until(lambda: server.query(ask, param_sql=sql) == f"{count}\n", f"{count} of {sql}")


def start_endless(server, sql=ENDLESS):
    connection = send(server, post("Content-Length: 0", sql=sql))
    await_running(server, sql)
    return connection


def test_queries_beyond_the_limit_wait_in_a_bounded_queue(start_server):
    server = start_server(max_concurrent_queries=1, max_waiting_queries=2)
    with ThreadPoolExecutor(2) as pool, start_endless(server):
        assert server.error("SELECT 1", queue_max_wait_ms=20).code == 202
        assert server.error("SELECT 1", max_execution_time=0.02).code == 159
        patient = pool.submit(server.query, "SELECT 'patient'", query_id="patient")
        doomed = pool.submit(server.error, "SELECT 'doomed'", query_id="doomed")
        wait_until(lambda: gauge(server, "ConcurrentQueryScheduled") == 2)
        assert server.error("SELECT 1").code == 202
        server.query("KILL QUERY WHERE query_id = 'doomed' SYNC")
        assert doomed.result().code == 394
        assert not patient.done()
    assert patient.result() == "patient\n"
    waited = """SELECT ProfileEvents['ConcurrentQueryWaitMicroseconds'] AS us,
                       us > 0 AND us <= query_duration_ms * 1000 + 999
                FROM system.query_log WHERE query_id = 'patient' AND type = 'QueryFinish'"""
    assert server.rows(waited)[0][1] == "1"


def test_kill_query_can_test_and_can_wait(server):
    with start_endless(server):
        kill = "KILL QUERY WHERE query LIKE '%numbers%' "
        assert [row[0] for row in server.rows(kill + "TEST")] == ["unknown_status"]
        assert [(row[0], row[3]) for row in server.rows(kill + "SYNC")] == [("finished", ENDLESS)]
        assert server.query("SELECT count() FROM system.processes") == "1\n"
        assert server.error(kill).code == 785
        assert server.query(kill, kill_throw_if_noop=0) == ""


def test_two_running_queries_cannot_share_an_id(server):
    with start_endless(server):
        query_id = server.rows(f"SELECT query_id FROM system.processes WHERE query = '{ENDLESS}'")[0][0]
        assert server.error("SELECT 1", query_id=query_id).code == 216
        await_running(server, ENDLESS)


def test_a_disconnect_stops_the_query(server):
    server.query("CREATE TABLE t (n UInt64) ENGINE = MergeTree ORDER BY n")
    for sql in (ENDLESS, "SELECT number FROM system.numbers", "INSERT INTO t " + ENDLESS):
        start_endless(server, sql).close()
        await_running(server, sql, 0)


def test_a_client_that_never_reads_is_dropped(start_server):
    server, sql = start_server(http_send_timeout=0.3), "SELECT number FROM system.numbers"
    with send(server, post("Content-Length: 0", sql=sql)):
        wait_until(lambda: server.query("SELECT count() FROM system.query_log WHERE exception_code = 394") == "1\n")


def test_a_stop_cancels_queries_and_unfinished_uploads(server):
    server.query("CREATE TABLE t (n UInt64) ENGINE = MergeTree ORDER BY n")
    upload = post("Content-Length: 9000000", b"1\n" * 1_000_000, "INSERT INTO t FORMAT TSV")
    with start_endless(server), send(server, upload), send(server, b""):
        server.restart()
    assert server.query("SELECT count() FROM t") == "0\n"


def test_at_the_open_file_limit_connections_wait_and_queries_succeed(start_server):
    server = start_server(prefix=["prlimit", "--nofile=64:128"])
    server.query("CREATE TABLE t (n UInt64) ENGINE = MergeTree ORDER BY n")
    crowd = [send(server, b"") for _ in range(200)]
    with send(server, post("Content-Length: 0", sql="SELECT 1")) as last:
        server.query("INSERT INTO t SELECT * FROM numbers(100000)")
        assert server.query("SELECT sum(n) FROM t") == "4999950000\n"
        for connection in crowd:
            connection.close()
        assert last.recv(12) == b"HTTP/1.1 200"
