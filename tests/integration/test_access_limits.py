"""Users try to raise their limits, and to see or stop each other's queries."""

from concurrent.futures import ThreadPoolExecutor
from http.client import IncompleteRead

import pytest

from tests.harness.terminal import Terminal
from tests.harness.users import Login, write_users
from tests.harness.waiting import wait_until

VIOLATION = 452
PROFILES = """
<small>
    <max_memory_usage>100000000</max_memory_usage><max_execution_time>30</max_execution_time>
    <max_rows_to_read>1000</max_rows_to_read><max_result_rows>10</max_result_rows><max_threads>1</max_threads>
</small>
<bounded>
    <max_memory_usage>50000000</max_memory_usage>
    <constraints>
        <max_memory_usage><min>10M</min><max>200M</max></max_memory_usage>
        <max_rows_to_read><max>1000</max></max_rows_to_read>
        <log_queries><readonly/></log_queries>
    </constraints>
</bounded>
<brief><max_result_bytes>100</max_result_bytes></brief>
<large><max_rows_to_read>0</max_rows_to_read></large>
"""
USERS = {"ann": "<profile>small</profile>", "bob": "<profile>bounded</profile>", "cat": "", "dan": ""}
USERS |= {"eve": "<profile>brief</profile>", "fay": "<readonly>1</readonly>"}
ENDLESS = "SELECT count() FROM system.numbers WHERE sleep(0.01) = 0"


@pytest.fixture
def server(start_server, tmp_path):
    return start_server("--config", write_users(tmp_path, USERS, PROFILES))


def test_a_limit_of_a_profile_holds_by_every_route(server):
    ann = Login(server, "ann")
    for name in ("max_memory_usage", "max_execution_time", "max_rows_to_read", "max_result_rows", "max_threads"):
        for value in (0, 200000000):
            change = f"{name} = {value}"
            ann.is_refused(VIOLATION, "SELECT 1", **{name: value})
            ann.is_refused(
                VIOLATION,
                f"SET {change}",
                f"SELECT 1 SETTINGS {change}",
                f"SELECT * FROM (SELECT 1 SETTINGS {change})",
                f"SELECT (SELECT 1 SETTINGS {change})",
                f"CREATE VIEW v AS SELECT * FROM (SELECT 1 SETTINGS {change})",
                session_id="s",
            )
    ann.is_refused(VIOLATION, "SET profile = 'large'", "SET max_execution_time = '-0'", "SET max_threads = 'auto'")
    ann.is_refused(VIOLATION, "SET max_query_size = 0", "SET http_max_multipart_form_data_size = 1000000000")
    ann.is_refused(115, "SELECT 1", **{"constraints.max_rows_to_read.max": 0})
    server.query("CREATE VIEW wide AS SELECT * FROM numbers(5000) SETTINGS max_rows_to_read = 0")
    ann.is_refused(VIOLATION, "SELECT sum(number) FROM wide")

    ann.query("SET max_rows_to_read = 5", session_id="s")
    ann.query("SET max_rows_to_read = DEFAULT", session_id="s")
    assert ann.words("SELECT getSetting('max_rows_to_read')", session_id="s") == ["1000"]
    ann.is_refused(158, "SELECT sum(number) FROM numbers(5000)", session_id="s")
    ann.is_refused(396, "SELECT * FROM numbers(11)", session_id="s")


def test_a_result_that_breaks_off_stays_within_the_bound(server):
    ann = Login(server, "ann")
    as_jdbc_asks = {"max_result_rows": 3, "result_overflow_mode": "break"}
    assert ann.words("SELECT * FROM numbers(100)", **as_jdbc_asks) == ["0", "1", "2"]
    assert len(ann.words("SELECT * FROM numbers(100)", result_overflow_mode="break", max_block_size=7)) == 10
    Login(server, "eve").is_refused(VIOLATION, "SET result_overflow_mode = 'break'")


def test_the_shell_opens_for_a_user_who_must_be_logged(server, tmp_path):
    with Terminal("client", "--url", server.url, "--user", "bob", STOA_PASSWORD="bob-key", HOME=str(tmp_path)) as shell:
        shell.expect("default> ")


def test_a_readonly_user_kills_its_own_queries(server):
    fay = Login(server, "fay")
    with ThreadPoolExecutor() as pool:
        running = pool.submit(fay.error, ENDLESS, query_id="q")
        wait_until(lambda: server.query("SELECT user FROM system.processes WHERE query_id = 'q'") == "fay\n")
        try:
            assert server.error("KILL QUERY WHERE query_id = 'q'", readonly=1).code == 164
            assert fay.words("KILL QUERY WHERE query_id = 'q' SYNC")[0] == "finished"
        finally:
            server.query("KILL QUERY WHERE query_id = 'q'", kill_throw_if_noop=0)
        assert running.result().code == 394


def test_an_answer_that_is_held_back_stays_within_the_users_memory(server):
    sql = "SELECT number FROM numbers(900) ARRAY JOIN range(5000) AS n WHERE throwIf(number = 899) = 0"
    held = {"wait_end_of_query": 1, "max_memory_usage": 10000000, "max_block_size": 5, "max_threads": 1}
    assert server.error(sql, **held).code == 395
    with pytest.raises(IncompleteRead):  # The answer had begun.
        Login(server, "bob").query(sql, **held)


def test_constraints_bound_a_setting(server):
    bob = Login(server, "bob")
    bob.query("SELECT 1", max_memory_usage=200000000, log_queries=1)
    for change in ("max_memory_usage = 200000001", "max_memory_usage = 0", "max_memory_usage = 1", "log_queries = 0"):
        bob.is_refused(VIOLATION, f"SELECT 1 SETTINGS {change}")
    bob.is_refused(158, "SELECT sum(number) FROM numbers(5000)")  # A maximum is also where an unlimited one starts.
    shown = "SELECT min, max, readonly FROM system.settings WHERE name IN ('max_memory_usage', 'log_queries')"
    assert bob.words(shown) == ["\\N", "\\N", "1", "10000000", "200000000", "0"]


def test_the_servers_defaults_bind_all_but_administrators(start_server, tmp_path):
    profiles = "<default><max_rows_to_read>1000</max_rows_to_read></default>"
    server = start_server("--config", write_users(tmp_path, {"cat": ""}, profiles), max_execution_time=30)
    Login(server, "cat").is_refused(VIOLATION, "SET max_rows_to_read = 0", "SET max_execution_time = 31")
    server.query("SET max_rows_to_read = 0, max_execution_time = 31")


def test_a_session_keeps_no_setting_that_a_reload_forbids(server, tmp_path):
    cat = Login(server, "cat")
    cat.query("SET max_rows_to_read = 0, readonly = 0, log_comment = 'kept'", session_id="s")
    write_users(tmp_path, {"cat": "<profile>small</profile><readonly>2</readonly>"}, PROFILES)
    server.query("SYSTEM RELOAD CONFIG")
    shown = "SELECT getSetting('max_rows_to_read'), getSetting('readonly'), getSetting('log_comment')"
    assert cat.words(shown, session_id="s") == ["1000", "2", "kept"]


def test_users_neither_see_nor_kill_each_others_queries(server):
    cat, dan = Login(server, "cat"), Login(server, "dan")
    running = "SELECT user FROM system.processes WHERE query_id = 'q' ORDER BY user"
    with ThreadPoolExecutor() as pool:
        try:
            cats = pool.submit(cat.error, ENDLESS + " -- purr", query_id="q")
            wait_until(lambda: server.query(running) == "cat\n")
            assert "purr" not in dan.query("SHOW PROCESSLIST")
            dan.is_refused(785, "KILL QUERY WHERE 1")
            assert dan.query("KILL QUERY WHERE user = 'cat' TEST") == ""
            dan.error("KILL QUERY WHERE ('cat' AS user) != '' AND ('q' AS query_id) != ''")

            dans = pool.submit(dan.error, ENDLESS, query_id="q")
            wait_until(lambda: server.query(running) == "cat\ndan\n")
            assert dan.words("KILL QUERY WHERE query_id = 'q' SYNC")[:3] == ["finished", "q", "dan"]
            assert dans.result().code == 394
            pool.submit(dan.error, ENDLESS, query_id="q")
            wait_until(lambda: server.query(running) == "cat\ndan\n")
            server.query("KILL QUERY WHERE user = 'dan' SYNC")
            assert (server.query(running), cats.done()) == ("cat\n", False)
        finally:
            server.query("KILL QUERY WHERE query_id = 'q'", kill_throw_if_noop=0)
    cat.query("CREATE VIEW log AS SELECT user FROM system.query_log")
    assert dan.words("SELECT DISTINCT user FROM system.query_log") == ["dan"]
    assert (dan.words("SELECT * FROM log"), cat.words("SELECT DISTINCT * FROM log")) == ([], ["cat"])
    assert server.query("SELECT DISTINCT user FROM system.query_log ORDER BY user") == "cat\ndan\ndefault\n"
    cat.query("SELECT sleep(0.1)", query_id="sampled", query_profiler_real_time_period_ns=1000000)
    assert server.query("SELECT DISTINCT user FROM system.trace_log WHERE query_id = 'sampled'") == "cat\n"


def test_a_system_table_is_no_way_round_the_queue(start_server, tmp_path):
    server = start_server("--config", write_users(tmp_path, {"cat": ""}), max_concurrent_queries=1)
    cat = Login(server, "cat")
    with ThreadPoolExecutor() as pool:
        pool.submit(cat.error, ENDLESS, query_id="q")
        wait_until(lambda: server.query("SELECT value FROM system.metrics WHERE metric = 'Query'") == "2\n")
        try:
            cat.is_refused(202, "SELECT (SELECT sum(number) FROM numbers(9)) FROM system.one", queue_max_wait_ms=10)
        finally:
            cat.query("KILL QUERY WHERE query_id = 'q'")


def test_one_user_cannot_take_every_slot(start_server, tmp_path):
    profile = "<one><max_concurrent_queries_for_user>1</max_concurrent_queries_for_user></one>"
    users = dict.fromkeys(("cat", "dan"), "<profile>one</profile>")
    server = start_server("--config", write_users(tmp_path, users, profile))
    cat, dan = Login(server, "cat"), Login(server, "dan")
    with ThreadPoolExecutor() as pool:
        pool.submit(cat.error, ENDLESS, query_id="q")
        wait_until(lambda: server.query("SELECT count() FROM system.processes WHERE user = 'cat'") == "1\n")
        try:
            cat.is_refused(202, "SELECT 1", "SELECT * FROM system.one")
            cat.is_refused(VIOLATION, "SELECT 1", max_concurrent_queries_for_user=0)
            cat.is_refused(202, "KILL QUERY WHERE (SELECT 1) TEST", "KILL QUERY WHERE 0 IN system.one TEST")
            cat.is_refused(202, "KILL QUERY WHERE tuple(* REPLACE ((SELECT 1) AS query_id)).1 = 1 TEST")
            assert dan.query("SELECT 1") == "1\n"
        finally:
            cat.query("KILL QUERY WHERE query_id = 'q' SYNC")
    assert cat.query("SELECT 1") == "1\n"


def test_an_inserts_own_rows_are_not_rows_read(server):
    server.query("CREATE TABLE loaded (n UInt32) ENGINE = Memory")
    server.query("CREATE MATERIALIZED VIEW counted ENGINE = Memory AS SELECT count() AS n FROM loaded")
    rows = b"1\n" * 5000
    server.query("INSERT INTO loaded FORMAT TSV", rows, max_rows_to_read=10)
    assert server.query("SELECT n FROM counted") == "5000\n"
    server.query("CREATE MATERIALIZED VIEW heavy ENGINE = Memory AS SELECT sum(number) FROM loaded, numbers(1e6) x")
    assert server.error("INSERT INTO loaded FORMAT TSV", rows, max_rows_to_read=10).code == 158
