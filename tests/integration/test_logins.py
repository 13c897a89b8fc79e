"""Passwords and networks, and tries to get past them."""

import contextlib
import hashlib
import http.client
import re
import statistics
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.harness.logins import basic, config_with_users, hashed
from tests.harness.raw_http import post, send
from tests.harness.server import ENVIRONMENT, HOST, Server, binary, cli
from tests.harness.terminal import Terminal
from tests.harness.waiting import wait_until
from tests.integration.test_http_forms import FORM, form

SECRET = "Zq7secret"
ODD = "p:ä &%+<ß"
ADMIN = {"password": SECRET}
REAL_COST = 1 << 15


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    users = {
        "default": hashed(SECRET),
        "ada": hashed("one"),
        "bob": hashed("two"),
        "j.odd": hashed(ODD),
        "plain": "<password>three</password>",
        "sha": f"<password_sha256_hex>{hashlib.sha256(b'four').hexdigest()}</password_sha256_hex>",
    }
    config = config_with_users(tmp_path_factory.mktemp("logins"), **users)
    with Server(args=["--config", str(config), "--set", "logger.level=debug"]) as running:
        yield running


def ask(server, path="/", headers=None, source=HOST):
    """The status, error code and body for `SELECT currentUser()`, over a connection of its own."""
    connection = http.client.HTTPConnection(HOST, server.port, source_address=(source, 0), timeout=60)
    connection.request("POST", path, "SELECT currentUser()", headers or {})
    response = connection.getresponse()
    return response.status, int(response.headers.get("X-ClickHouse-Exception-Code", 0)), response.read().decode()


def hashes(server):
    return int(server.query("SELECT sum(value) FROM system.events WHERE event = 'PasswordHashes'", **ADMIN))


@pytest.mark.parametrize(("user", "password"), [("ada", "one"), ("j.odd", ODD), ("plain", "three"), ("sha", "four")])
def test_each_way_to_log_in_takes_only_the_right_password(server, user, password):
    for given in (password + "x", password, password[:-1], password + "\0", "two", "", password):
        expected = (200, 0) if given == password else (403, 516)
        assert ask(server, headers=basic(user, given))[:2] == expected
        if "\0" not in given:
            assert ask(server, headers={"X-ClickHouse-User": user, "X-ClickHouse-Key": given.encode()})[:2] == expected
    assert server.query("SELECT currentUser()", user=user, password=password) == f"{user}\n"


def test_the_stored_hash_is_no_password(server):
    assert server.error("SELECT 1", user="sha", password=hashlib.sha256(b"four").hexdigest()).code == 516


def test_credentials_that_disagree_are_refused(server):
    assert ask(server, "/?user=ada", basic("ada", "one"))[2] == "ada\n"
    for path in ("/?user=default", "/?password=two", "/?user=default&user=ada"):
        assert ask(server, path, basic("ada", "one"))[:2] == (403, 516)
    for malformed in ("Bearer one", "Basic !", "Basic"):
        assert ask(server, headers={"Authorization": malformed})[:2] == (403, 516)
    assert (
        server.request("POST", "/", form(query="SELECT 1", user="default"), {**FORM, **basic("ada", "one")})[0] == 403
    )


def test_a_connection_does_not_stay_logged_in(server):
    assert server.query("SELECT 1", **ADMIN) == "1\n"
    status, headers, _ = server.request("POST", "/", b"SELECT 1")
    assert (status, headers["X-ClickHouse-Exception-Code"]) == (401, "194")
    assert headers["WWW-Authenticate"].startswith("Basic ")


def test_only_ping_and_the_consoles_files_are_open(server):
    assert [server.request("GET", path)[0] for path in ("/", "/ping", "/play", "/play/main.js")] == [200] * 4
    upload = form(x="n\n1\n").replace(b'name="x"', b'name="x"; filename="x.csv"')
    for headers, status in (({}, 401), (basic("default", "guess"), 403), (basic("default", SECRET), 200)):
        assert server.query("EXISTS TABLE imported", **ADMIN) == "0\n"
        for method, path in (("GET", "/?query=SELECT+1"), ("HEAD", "/?query=SELECT+1"), ("GET", "/metrics")):
            assert server.request(method, path, None, headers)[0] == status
        assert server.request("POST", "/", form(query="SELECT 1"), {**FORM, **headers})[0] == status
        assert server.request("POST", "/import?table=imported", upload, {**FORM, **headers})[0] == status
    assert server.request("GET", "/metrics", None, basic("ada", "one"))[1]["X-ClickHouse-Exception-Code"] == "497"


def test_a_session_belongs_to_its_user(server):
    ada, bob = (
        {"user": "ada", "password": "one", "session_id": "s"},
        {"user": "bob", "password": "two", "session_id": "s"},
    )
    server.query("SET param_p = 'of ada'", **ada)
    assert server.error("SELECT 1", session_id="s").code == 194
    assert server.error("SELECT 1", session_check=1, **bob).code == 372
    assert server.error("SELECT {p:String}", close_session=1, **bob).code == 456
    assert server.query("SELECT {p:String}, currentUser()", **ada) == "of ada\tada\n"


def test_a_tenant_cannot_take_every_session(start_server, tmp_path):
    server = start_server("--config", config_with_users(tmp_path, ada=hashed("a"), bob=hashed("b")), max_sessions=20)
    for session in "12":
        server.query("SELECT 1", user="ada", password="a", session_id=session)
    assert server.error("SELECT 1", user="ada", password="a", session_id="3").code == 202
    assert server.query("SELECT 1", user="bob", password="b", session_id="3") == "1\n"


def test_networks_are_judged_by_the_socket_alone(start_server, tmp_path):
    ranges = {
        "one": ("<ip>127.0.0.2</ip>", [2]),
        "prefix": ("<ip>127.0.0.2/31</ip>", [2, 3]),
        "mask": ("<ip>127.0.0.4/255.255.255.252</ip><ip>127.0.0.1</ip>", [1, 4]),
        "mapped": ("<ip>::ffff:127.0.0.2/127</ip>", [2, 3]),
        "all": ("<ip>::/0</ip>", [1, 2, 3, 4]),
        "all4": ("<ip>0.0.0.0/0</ip>", [1, 2, 3, 4]),
        "six": ("<ip>::1</ip><ip>fe80::/10</ip>", []),
        "local": ("<host>localhost</host>", [1]),
        "none": ("", []),
    }
    users = {name: f"{hashed('pw')}<networks>{xml}</networks>" for name, (xml, _) in ranges.items()}
    users["open"] = "<no_password/><networks><ip>127.0.0.2</ip></networks>"
    server = start_server("--config", config_with_users(tmp_path, **users))
    for name, (_, allowed) in ranges.items():
        headers = {**basic(name, "pw"), "X-Forwarded-For": "127.0.0.2", "X-Real-IP": "127.0.0.2"}
        statuses = [ask(server, headers=headers, source=f"127.0.0.{n}")[0] for n in range(1, 5)]
        assert statuses == [200 if n in allowed else 403 for n in range(1, 5)], name
    assert [ask(server, "/?user=open", source=source)[0] for source in (HOST, "127.0.0.2")] == [403, 200]


def test_refusals_look_alike_and_take_as_long(start_server, tmp_path):
    far = hashed("pw", 1 << 13) + "<networks><ip>10.0.0.0/8</ip></networks>"
    users = {"slow": hashed("other", 1 << 13), "far": far, "plain": "<password>x</password>", "open": "<no_password/>"}
    server = start_server("--config", config_with_users(tmp_path, **users))
    answers, seconds = set(), {name: [] for name in (*users, "nobody")}
    for name in [*seconds] * 5:
        start = time.perf_counter()
        answers.add(ask(server, headers=basic(name, "pw")))
        seconds[name].append(time.perf_counter() - start)
    assert len(answers) == 1
    assert all(statistics.median(taken) > min(seconds["slow"]) / 3 for taken in seconds.values())


def test_a_password_is_hashed_once_however_many_bring_it(start_server, tmp_path):
    made = [cli("password", stdin=line).stdout.decode() for line in (b"pw\n", b"pw")]
    assert made[0] != made[1]
    assert re.fullmatch(f"scrypt:{REAL_COST}:8:1:[0-9a-f]{{32}}:[0-9a-f]{{64}}\n", made[0])
    users = {"default": f"<password>{SECRET}</password>", "ada": f"<password_scrypt>{made[0]}</password_scrypt>"}
    server = start_server("--config", config_with_users(tmp_path, **users))
    with ThreadPoolExecutor(20) as pool:
        assert set(pool.map(lambda _: ask(server, headers=basic("ada", "pw"))[2], range(100))) == {"ada\n"}
    server.query("SYSTEM RELOAD CONFIG", **ADMIN)
    assert (ask(server, headers=basic("ada", "pw"))[0], hashes(server) <= 8) == (200, True)


def test_a_flood_of_guesses_holds_nobody_up(start_server, tmp_path):
    users = {name: hashed("pw", REAL_COST) for name in ("ada", "bob")}
    server = start_server("--config", config_with_users(tmp_path, **users, default=f"<password>{SECRET}</password>"))
    guess = "GET /?query=SELECT+1&user=ada&password=guess{} HTTP/1.1\r\n\r\n"
    flood = [send(server, guess.format(n).encode()) for n in range(600)]
    assert ask(server, headers=basic("bob", "pw"))[0] == 200
    assert ask(server, headers=basic("ada", "pw"), source="127.0.0.2")[0] == 200
    assert ask(server, headers=basic("ada", "pw"))[0] == 200
    assert hashes(server) < 200
    assert server.memory("VmHWM") < 2 << 30  # All at once, they would take 19 GiB.
    for connection in flood:
        connection.close()
    connections = "SELECT value FROM system.metrics WHERE metric = 'HTTPConnection'"
    wait_until(lambda: int(server.query(connections, **ADMIN)) < 5)
    assert hashes(server) < 400


def test_guesses_that_do_not_wait_are_logged_and_lose_the_quick_answer(start_server, tmp_path):
    config = config_with_users(tmp_path, ada=hashed("pw", REAL_COST), default=f"<password>{SECRET}</password>")
    server = start_server("--config", config)
    assert ask(server, headers=basic("ada", "pw"))[0] == 200
    guess = b"GET /?query=SELECT+1&user=ada&password=guess HTTP/1.1\r\n\r\n"
    failures = "SELECT sum(value) FROM system.events WHERE event = 'AuthenticationFailures'"
    for connection in [send(server, guess) for _ in range(100)]:
        connection.close()
    wait_until(lambda: server.query(failures, **ADMIN) == "100\n")
    assert "no wait for the check of the password for the user 'ada'" in server.log_text()
    with contextlib.ExitStack() as connections:
        for _ in range(24):
            connections.enter_context(send(server, guess))
        assert ask(server, headers=basic("ada", "pw"))[0] == 200
        assert int(server.query(failures, **ADMIN)) >= 108  # It has queued behind them.

    server.query("SELECT 1", user="ada", password="pw")
    before = hashes(server)
    server.query("SELECT 1", user="ada", password="pw")
    with contextlib.ExitStack() as connections:
        for _ in range(50):
            connections.enter_context(send(server, guess))
        server.query("SELECT 1", user="ada", password="pw")
        assert hashes(server) < before + 25  # A connection that has logged in has not.


def test_an_upload_waits_for_its_first_login(start_server, tmp_path):
    server = start_server("--config", config_with_users(tmp_path, default=hashed(SECRET), ada=hashed("pw", REAL_COST)))
    server.query("CREATE TABLE t (n UInt8) ENGINE = MergeTree ORDER BY n", **ADMIN)
    assert server.error("INSERT INTO t FORMAT CSV", b"1\n" * 1_000_000, user="ada", password="guess").code == 516
    server.query("INSERT INTO t FORMAT CSV", b"2\n" * 1_000_000, user="ada", password="pw")
    assert server.query("SELECT sum(n) FROM t", **ADMIN) == "2000000\n"


def test_no_secret_is_logged_or_repeated(server):
    login = f"user=default&password={SECRET}"
    targets = [f"/?query=SELEC&{login}", f"/?query=SELECT+1&{login}x", f"/?query=SELECT+1&user={SECRET}&password=x"]
    targets += [f"/nowhere?{login}", f"/&{login}", f"http://default:{SECRET}@{HOST}/", f"/?password=%{SECRET}"]
    targets += [f"/?{login}&password%3D{SECRET}", f"/?{login} x"]
    requests = [f"GET {target} HTTP/1.1\r\nConnection: close\r\n\r\n".encode() for target in targets]
    fields = [f"Authorization: Bearer {SECRET}", f"Authorization: Basic {SECRET}", f"X-ClickHouse-Key {SECRET}"]
    requests += [post(f"Connection: close\r\n{field}", sql="SELECT 1") for field in fields]
    seen = []
    for request in requests:
        with send(server, request) as connection:
            seen.append(connection.makefile("rb").read().decode())
            assert "DB::Exception" in seen[-1]
    for sql in (
        f"CREATE USER u IDENTIFIED BY '{SECRET}'",
        f"ALTER USER u IDENTIFIED WITH sha256_password BY '{SECRET}",
        f"SET password = '{SECRET}'",
        f"SET password = {SECRET}",
        f'SET password = "{SECRET}"',
        f"SELECT * FROM remote(host, db.t, u, {SECRET})",
        f"CREATE DICTIONARY d (n UInt8) SOURCE(CLICKHOUSE(password {SECRET}))",
        f"SELECT password '{SECRET}'",
        f"SELECT * FROM s3('bucket', 'id', '{SECRET}')",
        f"SELECT * FROM remote(host, db.t, 'u', '{SECRET}')",
        f"CREATE TABLE k (n UInt8) ENGINE = Kafka SETTINGS kafka_sasl_password = '{SECRET}'",
        f"CREATE TABLE m (n UInt8) ENGINE = MySQL('db', 'd', 't', 'u', '{SECRET}')",
    ):
        seen.append(server.error(sql, **ADMIN).message)
    for url in (f"http://ada:{SECRET}@{HOST}:x", f"ftp://{HOST}/?{login}", f"{server.url}/?user=ada&password={SECRET}"):
        for command in (("client", "-q", "SELECT 1"), ("benchmark", "-q", "SELECT 1"), ("import", "--table", "t", "-")):
            seen.append(cli(*command, "--url", url, stdin=b"n\n1\n").stderr.decode())
            assert "DB::Exception" in seen[-1]
    server.query(f"SET param_password = '{SECRET}'", session_id="s", **ADMIN)
    server.query("SELECT 1", session_id="s", **ADMIN)
    for table in ("query_log", "processes", "server_settings", "settings", "users"):
        seen.append(server.query(f"SELECT * FROM system.{table}", **ADMIN))
    seen.append(server.log_text())
    assert "wrong password for the user 'default'" in seen[-1]
    for text in seen:
        assert not re.search(f"{SECRET[:2]}|scrypt:|{basic('default', SECRET)['Authorization'][6:]}", text)


def test_commands_log_in_by_option_url_or_environment(server, tmp_path):
    def user(*options, url=server.url, **variables):
        command = [binary(), "client", "-q", "SELECT currentUser()", "--url", url, *options]
        return subprocess.run(command, env=ENVIRONMENT | variables, capture_output=True, text=True, check=False).stdout

    (tmp_path / "secret").write_text("two\n")
    assert user() == ""
    assert user("--user", "j.odd", "--password", ODD, STOA_USER="ada", STOA_PASSWORD="one") == "j.odd\n"
    assert user(url=server.url.replace("//", "//ada:%6Fne@"), STOA_PASSWORD="two") == "ada\n"
    assert user(url=f"{server.url}/?user=bob&password=two") == "bob\n"
    assert user(STOA_PASSWORD=SECRET) == "default\n"
    assert user(STOA_USER="bob", STOA_PASSWORD_FILE=str(tmp_path / "secret")) == "bob\n"
    with Terminal("client", "--url", server.url, "-u", "ada", "--ask-password", "-q", "SELECT user()") as terminal:
        terminal.expect("Password: ")
        terminal.type_unseen("one\n")
        assert "one" not in terminal.expect("ada")


def test_the_password_command_asks_twice_and_refuses_nonsense():
    for again, outcome in (("hidden", "scrypt:"), ("other", "differ")):
        with Terminal("password") as terminal:
            terminal.expect("Password: ")
            terminal.type_unseen("hidden\n")
            shown = terminal.expect("Again: ")
            terminal.type_unseen(again + "\n")
            assert "hidden" not in shown + terminal.expect(outcome)
    assert [cli("password", stdin=line).returncode for line in (b"", b"\n", b"x" * 2000, b"a\0")] == [1] * 4
