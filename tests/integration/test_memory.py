"""The server's resident memory stays near its limit, whatever takes it, and a query that fails gives it back."""

import contextlib
import socket
import time
from pathlib import Path

import pytest

from tests.harness.server import HOST, QueryError
from tests.harness.users import Login, write_users
from tests.harness.waiting import wait_until

MIB = 1 << 20
LIMIT = 128 * MIB
MARGIN = 160 * MIB  # The ceiling is 128 MiB above the limit, and the program's own pages come in as they are used.
LONG = "repeat(repeat('<', 1000), 50000)"
GREEDY = {
    "one group": "SELECT length(groupArray(toString(number))) FROM numbers(1000000000)",
    "a string that a function builds": f"SELECT length(encodeXMLComponent({LONG}))",
    "the pieces of a string": f"SELECT length(splitByString('', {LONG}))",
    "a constant of many small arrays": "SELECT (SELECT arrayWithConstant(100000, range(10000)))",
    "a key of many arrays": "SELECT DISTINCT arrayWithConstant(30000, range(number + 30000)) FROM numbers(1)",
    "a long text": "SELECT " + " + ".join(["length([" + "1," * 50000 + "1])"] * 100),
}


@pytest.fixture
def limited(start_server):
    server = start_server(max_server_memory_usage=LIMIT, max_query_size=100 * MIB)
    if "libjemalloc" not in Path(f"/proc/{server.pid}/maps").read_text():
        pytest.skip("a sanitizer's allocator is in use")
    return server


@pytest.mark.parametrize("name", GREEDY)
def test_what_cannot_spill_stops_and_gives_its_memory_back(limited, name):
    idle = limited.memory()
    assert limited.error(GREEDY[name]).code == 241
    assert limited.memory("VmHWM") < idle + LIMIT + MARGIN
    deadline = time.monotonic() + 15
    while limited.memory() > idle + 40 * MIB:
        assert time.monotonic() < deadline
        time.sleep(0.1)
    assert limited.query("SELECT length(groupArray(number)) FROM numbers(1000000)") == "1000000\n"


def test_a_standard_container_counts_toward_the_limit_of_a_query(limited):
    error = limited.error("SELECT normalizedQueryHash(repeat(repeat('a+', 500), 15000))", max_memory_usage=25 * MIB)
    assert "max_memory_usage" in error.message


def test_regular_expressions_count_toward_the_limit_of_a_query(server):
    patterns = "arrayMap(x -> '(ab|cd){900}' || toString(x), range(20000))"
    error = server.error(f"SELECT multiMatchAny(materialize('a'), {patterns})", max_memory_usage=20 * MIB)
    assert "max_memory_usage" in error.message


def test_memory_tables_leave_room_for_queries(limited):
    limited.query("CREATE TABLE m (s String) ENGINE = Memory")
    limited.query("SYSTEM STOP MERGES")  # One under way could bring the server to its own limit first.
    insert = "INSERT INTO m SELECT randomString(1000) FROM numbers(2000)"
    with pytest.raises(QueryError, match="Memory tables get three quarters"):
        for _ in range(100):
            limited.query(insert)
    assert int(limited.query("SELECT sum(length(s)) FROM m")) > LIMIT // 2


def test_a_tenants_sessions_leave_room_for_others(start_server, tmp_path):
    server = start_server("--config", write_users(tmp_path, {"ann": "", "bob": ""}), max_server_memory_usage=LIMIT)
    ann, bob = Login(server, "ann"), Login(server, "bob")
    change = f"SET log_comment = '{'x' * 200_000}'"
    with pytest.raises(QueryError, match="a user's sessions get a sixteenth"):
        for number in range(100):
            ann.query(change, session_id=number)
    bob.query(change, session_id=0)
    ann.query("SELECT 1", session_id=0, close_session=1)
    path = "/?user=ann&password=ann-key&session_id=next"  # The session is freed just after its last answer.
    wait_until(lambda: server.request("POST", path, change.encode())[0] == 200)


def test_unfinished_requests_cannot_fill_the_memory(limited):
    idle = limited.memory()
    with contextlib.ExitStack() as connections:
        for _ in range(500):
            connection = connections.enter_context(socket.create_connection((HOST, limited.port)))
            with contextlib.suppress(ConnectionError):
                connection.sendall(b"GET /?query=" + b"x" * (MIB - 100))
        time.sleep(0.3)
        assert limited.query("SELECT uniqExact(number) FROM numbers(500000)") == "500000\n"
    assert limited.memory("VmHWM") < idle + LIMIT + MARGIN
