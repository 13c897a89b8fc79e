"""Requests that are too deep, too large, malformed or not allowed get a refusal, and the server lives on."""

import random
import urllib.parse

import pytest

from tests.harness.batches import BATCH_ROWS, CREATE, INSERT, batch, rows_by_batch
from tests.harness.raw_http import post, status_of

MIB = 1 << 20
DEPTH = 100_000
NESTED = {
    "parentheses": "SELECT " + "(" * DEPTH + "1" + ")" * DEPTH,
    "arrays": "SELECT " + "[" * DEPTH + "1" + "]" * DEPTH,
    "calls": "SELECT " + "abs(" * DEPTH + "1" + ")" * DEPTH,
    "negations": "SELECT " + "NOT " * DEPTH + "1",
    "additions": "SELECT 1" + " + 1" * DEPTH,
    "subqueries": "SELECT * FROM (" * DEPTH + "SELECT 1" + ")" * DEPTH,
    "types": "SELECT CAST([] AS " + "Array(" * DEPTH + "UInt8" + ")" * DEPTH + ")",
}
HUGE = {
    "query": lambda: post(f"Content-Length: {32 * MIB + 9}", b"SELECT '" + b"x" * (32 * MIB) + b"'"),
    "header": lambda: post("Content-Length: 0\r\nX-Note: " + "x" * (16 * MIB), sql="SELECT 1"),
    "URL": lambda: post("Content-Length: 0", sql="SELECT 1 --" + "x" * (16 * MIB)),
    "number of headers": lambda: post("Content-Length: 0" + "\r\nX-Note: abcdefgh" * 500_000, sql="SELECT 1"),
}
ROW, CHUNKED = b"1,1,1,v\n", "Transfer-Encoding: chunked"
MALFORMED = {
    "random bytes": random.Random(1).randbytes(500) + b"\r\n\r\n",
    "a request line of one word": b"HELLO\r\n\r\n",
    "an unknown method": b"BREW / HTTP/1.1\r\nContent-Length: 0\r\n\r\n",
    "a broken percent escape": b"GET /?query=%zz% HTTP/1.1\r\n\r\n",
    "a length in words": post("Content-Length: eight", ROW, INSERT),
    "a negative length": post("Content-Length: -8", ROW, INSERT),
    "a length above 2^64": post(f"Content-Length: {2**64 + len(ROW)}", ROW, INSERT),
    "a chunk size in words": post(CHUNKED, b"zz\r\n" + ROW + b"\r\n0\r\n\r\n", INSERT),
    "a chunk size above 2^64": post(CHUNKED, b"%x\r\n%s\r\n0\r\n\r\n" % (2**64 + len(ROW), ROW), INSERT),
    "plain text marked as gzip": post("Content-Encoding: gzip\r\nContent-Length: 32", ROW * 4, INSERT),
}
WRITES = (
    "INSERT INTO t VALUES (1, 1, 1, 'v')",
    "CREATE TABLE u (n UInt8) ENGINE = MergeTree ORDER BY n",
    "ALTER TABLE t DROP PARTITION 1",
    "TRUNCATE TABLE t",
    "DROP TABLE t",
)


@pytest.fixture(autouse=True)
def table_stays_as_it_was(server):
    server.query(CREATE)
    server.query(INSERT, batch(0))
    yield
    assert rows_by_batch(server) == {0: BATCH_ROWS}


@pytest.mark.parametrize("kind", NESTED)
def test_deep_nesting_is_refused_even_when_max_query_size_lets_it_in(server, kind):
    assert server.error(NESTED[kind], max_query_size=4 * MIB).code


def test_deep_unclosed_json_is_refused(server):
    assert server.error("INSERT INTO t FORMAT JSONEachRow", b'{"unknown":' + b'[{"a":' * DEPTH).code


@pytest.mark.parametrize("what", HUGE)
def test_a_huge_request_gets_an_error_status(server, what):
    assert status_of(server, HUGE[what]()) >= 400


@pytest.mark.parametrize("what", MALFORMED)
def test_malformed_http_gets_an_error_status_or_a_closed_connection(server, what):
    status = status_of(server, MALFORMED[what])
    assert status == 0 or status >= 400


@pytest.mark.parametrize("extra", ["", "&readonly=0"])
def test_get_reads_but_never_writes(server, extra):
    for sql in WRITES:
        status, headers, _ = server.request("GET", f"/?query={urllib.parse.quote(sql)}{extra}")
        assert status >= 400, sql
        assert headers["X-ClickHouse-Exception-Code"] == "164", sql
    assert int(server.request("GET", "/?query=SELECT+count()+FROM+t")[2]) == BATCH_ROWS


def test_deep_nesting_is_refused_under_a_small_stack_limit(start_server):
    server = start_server(prefix=("sh", "-c", 'ulimit -s 512; exec "$@"', "sh"))
    assert server.error("SELECT * FROM (" * 2000 + "SELECT 1" + ")" * 2000).code == 306
