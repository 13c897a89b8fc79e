"""Endless queries can be stopped, and stalled clients hold up nobody."""

import contextlib
from concurrent.futures import ThreadPoolExecutor

from tests.harness.batches import BATCH_ROWS, CREATE, INSERT, batch, rows_by_batch
from tests.harness.raw_http import post, send
from tests.harness.waiting import wait_until

ENDLESS = "SELECT sum(length(toString(number * number))) FROM numbers(1000000000000)"
TIMEOUT_EXCEEDED, QUERY_WAS_CANCELLED = 159, 394


def test_max_execution_time_stops_a_query(server):
    assert server.error(ENDLESS, max_execution_time=0.2).code == TIMEOUT_EXCEEDED


def test_kill_query_stops_the_named_query_and_no_other(server):
    def running():
        return set(server.query("SELECT query_id FROM system.processes WHERE query_id IN ('first', 'second')").split())

    with ThreadPoolExecutor(2) as pool:
        first, second = (
            pool.submit(server.error, ENDLESS, query_id=name, max_execution_time=60, max_threads=1)
            for name in ("first", "second")
        )
        wait_until(lambda: running() == {"first", "second"})
        server.query("KILL QUERY WHERE query_id = 'first'")
        assert first.result().code == QUERY_WAS_CANCELLED
        wait_until(lambda: running() == {"second"})
        server.query("KILL QUERY WHERE query_id = 'second'")
        assert second.result().code == QUERY_WAS_CANCELLED


def test_idle_and_slow_clients_hold_up_nobody(server):
    server.query(CREATE)
    silent = [b""] * 150
    stalled = [b"POST / HTTP/1.1\r\nHost: "] * 40 + [post("Content-Length: 99", b"9,1,", INSERT)] * 20
    never_reading = [post("Content-Length: 0", sql="SELECT number FROM numbers(3000000000)")] * 4
    still_reading = "SELECT count() FROM system.processes WHERE query LIKE 'SELECT number%'"
    with contextlib.ExitStack() as connections:
        for request in (*silent, *stalled, *never_reading):
            connections.enter_context(send(server, request))
        wait_until(lambda: int(server.query(still_reading)) == len(never_reading))
        server.query(INSERT, batch(0))
        assert rows_by_batch(server) == {0: BATCH_ROWS}
        assert int(server.query(still_reading)) == len(never_reading)  # It did not take their timeouts to get here.
