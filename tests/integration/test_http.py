"""The HTTP protocol: framing, headers, statuses and errors."""

import base64
import gzip
import http.client
import json
import socket

import pytest

from tests.harness.raw_http import post, send, status_of

TABLE = "CREATE TABLE t (n UInt64) ENGINE = MergeTree ORDER BY n"
LATE_FAILURE = "SELECT number, intDiv(1, number - 900000) FROM numbers(1000000) SETTINGS max_threads = 1"


def read_all(connection):
    with connection, connection.makefile("rb") as stream:
        return stream.read()


def read_response(connection):
    response = http.client.HTTPResponse(connection)
    response.begin()
    return response.status, response.read()


def test_the_statement_is_the_url_then_a_line_break_then_the_body(server):
    assert server.query("SELECT 1 -- a comment", b"+ 2") == "3\n"


def test_a_response_describes_its_query(server):
    sql = b"SELECT count() FROM numbers(1000) WHERE number % 2"
    _, headers, body = server.request("POST", "/?query_id=mine", sql, {"X-ClickHouse-Format": "CSV"})
    assert body == b"500\n"
    assert headers["Content-Type"].startswith("text/csv")
    assert [headers[f"X-ClickHouse-{name}"] for name in ("Query-Id", "Format", "Timezone")] == ["mine", "CSV", "UTC"]
    summary = json.loads(headers["X-ClickHouse-Summary"])
    assert (summary["read_rows"], summary["result_rows"]) == ("1000", "1")


def test_a_query_id_cannot_add_a_header(server):
    _, headers, _ = server.request("GET", "/?query=SELECT+1&query_id=a%0D%0AX-Extra:+1")
    assert headers["X-Extra"] is None


@pytest.mark.parametrize(
    ("sql", "settings", "status", "code"),
    [
        ("SELEC 1", {}, 400, 62),
        ("", {}, 400, 62),
        ("SELECT * FROM missing", {}, 404, 60),
        ("SELECT 1", {"database": "missing"}, 404, 81),
        ("SELECT 1", {"default_format": "Missing"}, 404, 73),
        ("SELECT 1", {"password": "guess"}, 403, 516),
        ("SELECT 1", {"network_compression_method": "rot13"}, 400, 36),
        ("SELECT {a:UInt8}", {}, 500, 456),
        (TABLE, {"readonly": 1}, 500, 164),
        ("SELECT 1 SETTINGS readonly = 0", {"readonly": 2}, 500, 164),
        ("SELECT 1 SETTINGS max_threads = 7", {"readonly": 1}, 500, 164),
    ],
)
def test_an_error_has_a_status_and_a_code(server, sql, settings, status, code):
    error = server.error(sql, **settings)
    assert (error.status, error.code) == (status, code)
    assert error.message.startswith(f"Code: {code}. DB::Exception: ")


def test_an_unknown_setting_suggests_the_nearest(server):
    assert "'max_threads'" in server.error("SELECT 1", max_thread=1).message


def test_only_the_default_user_is_let_in(server):
    for credentials, status in ((b"default:", 200), (b"default:guess", 403), (b"someone:", 403)):
        headers = {"Authorization": "Basic " + base64.b64encode(credentials).decode()}
        assert server.request("POST", "/", b"SELECT 1", headers)[0] == status


def test_parameters_stay_values(server):
    assert server.query("SELECT length({s:String})", param_s="'); DROP") == "8\n"


def test_unknown_paths_and_methods_are_refused(server):
    assert (server.request("GET", "/nowhere")[0], server.request("DELETE", "/")[0]) == (404, 405)


def test_pipelined_requests_are_answered_in_order(server):
    requests = [post("Content-Length: 8", b"SELECT %d" % n) for n in range(9)]
    requests += [b"HEAD /?query=SELECT+number+FROM+numbers(400000) HTTP/1.1\r\n\r\n", post("Content-Length: 1", b"(")]
    answers = read_all(send(server, b"".join(requests) + b"GET /ping HTTP/1.1\r\nConnection: close\r\n\r\n"))
    bodies = [answer.partition(b"\r\n\r\n")[2] for answer in answers.split(b"HTTP/1.1 ")[1:]]
    assert [body[:8] for body in bodies] == [*(b"%d\n" % n for n in range(9)), b"", b"Code: 62", b"Ok.\n"]


def test_a_request_may_arrive_a_byte_at_a_time(server):
    with send(server, b"") as connection:
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        for byte in post("Transfer-Encoding: chunked", b"3;note\r\nSEL\r\n5\r\nECT 7\r\n0\r\nTrailer: x\r\n\r\n"):
            connection.sendall(bytes([byte]))
            server.request("GET", "/ping")  # Lets the server see this byte alone.
        assert read_response(connection) == (200, b"7\n")


def test_a_body_whose_length_is_in_doubt_is_refused(server):
    for header in ("Content-Length: 8\r\nTransfer-Encoding: chunked", "Transfer-Encoding: gzip"):
        assert status_of(server, post(header, b"SELECT 1")) >= 400


def test_http_1_0_gets_a_long_answer_without_chunks(server):
    answer = read_all(send(server, b"GET /?query=SELECT+number+FROM+numbers(400000) HTTP/1.0\r\n\r\n"))
    assert answer.partition(b"\r\n\r\n")[2] == b"".join(b"%d\n" % n for n in range(400_000))


def test_a_client_that_expects_100_continue_gets_it(server):
    with send(server, post("Expect: 100-continue\r\nContent-Length: 8")) as connection:
        assert connection.recv(100) == b"HTTP/1.1 100 Continue\r\n\r\n"
        connection.sendall(b"SELECT 5")
        assert read_response(connection) == (200, b"5\n")


def test_insert_data_does_not_count_against_max_query_size(server):
    server.query(TABLE)
    rows = "1\n" * 2_000_000
    server.query("INSERT INTO t FORMAT TSV\n" + rows, max_query_size=100)
    server.query(f"INSERT INTO t /* {'x' * 900_000} */ FORMAT TSV\n" + rows, max_query_size=1_000_000)
    assert server.query("SELECT count() FROM t") == "4000000\n"
    assert "max_query_size" in server.error(f"SELECT '{'x' * 200}'", max_query_size=100).message


def test_a_long_statement_is_never_run_in_part(server):
    sql = "SELECT 1" + " " * 3_000_000 + "+ 1"
    assert server.query(sql, max_query_size=0) == "2\n"
    assert server.error(sql).code == 62


def test_a_gzip_body_is_decoded_to_its_last_member_or_not_inserted(server):
    server.query(TABLE)
    body = gzip.compress(b"INSERT INTO t FORMAT TSV\n" + b"1\n" * 3_000_000) + gzip.compress(b"2\n")
    assert server.request("POST", "/", body[:-3], {"Content-Encoding": "gzip"})[0] >= 400
    assert server.request("POST", "/", body, {"Content-Encoding": "rot13"})[0] == 501
    assert server.request("POST", "/", body, {"Content-Encoding": "gzip"})[0] == 200
    assert server.query("SELECT sum(n) FROM t") == "3000002\n"


def test_an_upload_that_fails_early_is_told_why(server):
    assert server.error("INSERT INTO missing FORMAT TSV", b"1\n" * 20_000_000).code == 60


def test_an_error_after_output_began_ends_in_a_trailer_and_a_broken_transfer(server):
    with send(server, post("Content-Length: 0", sql=LATE_FAILURE)) as connection:
        response = http.client.HTTPResponse(connection)
        response.begin()
        with pytest.raises(http.client.IncompleteRead) as cut:
            response.read()
    tag = response.headers["X-ClickHouse-Exception-Tag"].encode()
    rows, trailer, rest = cut.value.partial.split(b"\r\n__exception__\r\n")
    message = trailer.removeprefix(tag + b"\r\n").rpartition(b"\n")[0] + b"\n"
    assert (response.status, len(tag), rows[:4], rest) == (200, 16, b"0\t0\n", b"")
    assert message.startswith(b"Code: 153.")
    assert trailer == b"%s\r\n%s%d %s" % (tag, message, len(message), tag)


def test_wait_end_of_query_gives_a_late_error_its_status(server):
    assert server.error(LATE_FAILURE, wait_end_of_query=1).code == 153
    assert server.query("SELECT number FROM numbers(1000000)", wait_end_of_query=1).count("\n") == 1_000_000


def test_idle_and_stalled_clients_are_disconnected(start_server):
    server = start_server(keep_alive_timeout=0.3, http_receive_timeout=0.3)
    idle, head, body = (send(server, sent) for sent in (b"", b"GET / HTT", post("Content-Length: 9", b"SELECT 1")))
    assert [read_all(connection)[:12] for connection in (idle, head, body)] == [b"", b"HTTP/1.1 408", b"HTTP/1.1 408"]


def test_a_semicolon_before_the_data_of_an_insert_is_not_taken_for_a_row(server):
    server.query("CREATE TABLE t (s String) ENGINE = MergeTree ORDER BY s")
    assert server.error("INSERT INTO t FORMAT TSV;", b"a\n").code == 62
    assert server.query("SELECT count() FROM t") == "0\n"


def test_progress_headers_arrive_while_the_query_runs(server):
    path = "/?send_progress_in_http_headers=1&http_headers_progress_interval_ms=10&query_id=endless&query="
    with socket.create_connection(("127.0.0.1", server.port)) as connection, connection.makefile("rb") as stream:
        connection.sendall(f"GET {path}SELECT+sum(sipHash64(number))+FROM+system.numbers HTTP/1.1\r\n\r\n".encode())
        assert stream.readline() == b"HTTP/1.1 200 OK\r\n"
        while json.loads(stream.readline().removeprefix(b"X-ClickHouse-Progress: "))["read_rows"] == "0":
            pass
        server.query("KILL QUERY WHERE query_id = 'endless'")
        assert b"X-ClickHouse-Exception-Code: 394\r\n" in list(iter(stream.readline, b"\r\n"))


def test_times_are_guessed_only_on_request(server):
    server.query("CREATE TABLE t (a DateTime, b Array(DateTime64(3))) ENGINE = MergeTree ORDER BY a")
    insert, row = "INSERT INTO t FORMAT TSV", b"03/04/2024 1:02 PM\t['Thu, 29 Feb 2024 12:34:56.5 +0100']\n"
    assert server.error(insert, row).code == 41
    for syntax in ("best_effort", "best_effort_us"):
        server.query(insert, row, date_time_input_format=syntax)
        for wrong in (b"2024-02-30 00:00:00", b"2024-02-01 25:00:00", b"1 Jan 1969", b"99999999999"):
            assert server.error(insert, wrong + b"\t[]\n", date_time_input_format=syntax).code == 41
    assert server.rows("SELECT a, b[1] FROM t ORDER BY a") == [
        [f"2024-{day} 13:02:00", "2024-02-29 11:34:56.500"] for day in ("03-04", "04-03")
    ]


def test_parameters_stand_in_values_and_settings(server):
    server.query("CREATE TABLE t (n UInt8, s String) ENGINE = MergeTree ORDER BY n")
    server.query("INSERT INTO t VALUES ({n:UInt8}, {s: String}), ({n:UInt8} + 1, 'b')", param_n=1, param_s="'), (9, '")
    assert server.query("SELECT * FROM t ORDER BY n SETTINGS limit = {n:UInt8}", param_n=1) == "1\t\\'), (9, \\'\n"


def test_a_wrong_parameter_is_neither_null_nor_wrapped(server):
    for kind, text, code in (
        ("UInt8", "256", 457),
        ("UInt8", "\\N", 457),
        ("Nullable(Float64)", "abc", 457),
        ("Nullable(Date)", "junk", 38),
    ):
        assert server.error(f"SELECT {{p:{kind}}}", param_p=text).code == code
