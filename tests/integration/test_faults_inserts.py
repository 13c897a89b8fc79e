"""An insert is whole or absent, whoever reads beside it and however it goes wrong."""

import contextlib
import re
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.harness.batches import BATCH_ROWS, CREATE, INSERT, batch, rows_by_batch
from tests.harness.raw_http import post, send
from tests.harness.server import HOST, cli, free_port
from tests.harness.waiting import wait_until


@pytest.fixture(autouse=True)
def table(server):
    server.query(CREATE)


def test_readers_see_small_and_large_inserts_whole_or_not_at_all(server):
    sizes = {number: 1_000_000 if number == 10 else BATCH_ROWS for number in range(30)}
    bodies = [batch(number, rows) for number, rows in sizes.items()]
    with ThreadPoolExecutor(3) as pool:
        inserts = [pool.submit(server.query, INSERT, body) for body in bodies]
        seen = {}
        while not all(insert.done() for insert in inserts):
            found = rows_by_batch(server)
            assert seen.items() <= found.items() <= sizes.items()
            seen = found
    for insert in inserts:
        insert.result()
    assert rows_by_batch(server) == sizes


def test_a_bad_row_near_the_end_leaves_nothing_even_after_a_crash(server):
    server.query(INSERT, batch(0))
    assert "oops" in server.error(INSERT, batch(1, 100_000) * 15 + b"1,2,oops,v\n" + batch(1)).message
    assert rows_by_batch(server) == {0: BATCH_ROWS}
    server.restart(kill=True)
    assert rows_by_batch(server) == {0: BATCH_ROWS}


def test_a_bad_file_takes_the_good_ones_of_its_import_with_it(server, tmp_path):
    good, bad = tmp_path / "1.csv", tmp_path / "2.csv"
    good.write_bytes(b"batch,bucket,n,note\n" + batch(1))
    bad.write_bytes(b"batch,bucket,n,note\n" + batch(2, 100_000) + b"2,2,oops,v\n")
    command = ("import", "--url", server.url, "--table", "t", good)
    refused = cli(*command, bad)
    assert refused.returncode > 0
    assert b"2.csv" in refused.stderr
    assert rows_by_batch(server) == {}
    assert cli(*command).returncode == 0
    assert rows_by_batch(server) == {1: BATCH_ROWS}


@pytest.mark.parametrize("repeats", [1, 200])
def test_an_upload_that_stops_between_two_rows_leaves_nothing(server, repeats):
    body = batch(1) * repeats
    sized = post(f"Content-Length: {2 * len(body)}", body, INSERT)
    chunked = post("Transfer-Encoding: chunked", b"%x\r\n%s\r\n" % (len(body), body), INSERT)
    for request in (sized, chunked):
        with send(server, request) as connection, contextlib.suppress(ConnectionError):
            connection.shutdown(socket.SHUT_WR)
            connection.recv(1)  # Waits for the server to give up on the request.
    wait_until(lambda: not server.query("SELECT 1 FROM system.processes WHERE query LIKE 'INSERT%'"))
    server.query(INSERT, batch(0))
    assert rows_by_batch(server) == {0: BATCH_ROWS}


def test_a_second_server_says_why_it_will_not_start_and_harms_nothing(server):
    server.query(INSERT, batch(0))
    second = cli("server", "--data-dir", server.data_dir, "--listen-host", HOST, "--http-port", free_port())
    assert second.returncode > 0
    assert re.search(rb"lock|in use|another|already", second.stderr, re.IGNORECASE)
    server.query(INSERT, batch(1))
    server.restart(kill=True)
    assert rows_by_batch(server) == {0: BATCH_ROWS, 1: BATCH_ROWS}
