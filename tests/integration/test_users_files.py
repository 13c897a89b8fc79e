"""Where users come from, and that no fault in their files opens the server."""

import re

import pytest

from tests.harness.logins import config_with_users, hashed, users_xml, write_xml
from tests.harness.server import ROOT, QueryError, cli
from tests.harness.waiting import wait_until

SECRET = "Zq7secret"
OPEN = "<no_password/>"
PASSED = "not-a-folder"


def gets_in(server, user="default", password=""):
    try:
        return server.query("SELECT currentUser()", user=user, password=password) == f"{user}\n"
    except QueryError as error:
        if error.code != 516:
            raise
        return False


def failure_to_start(tmp_path, *args):
    """The data directory cannot be made, so a server that passes every check stops there, and never listens."""
    (tmp_path / PASSED).touch()
    result = cli("server", "--data-dir", tmp_path / PASSED / "data", *args)
    assert result.returncode == 1
    return result.stderr.decode()


def test_users_come_from_every_layer(start_server, tmp_path):
    config = write_xml(tmp_path / "config.xml", users_xml(inline=hashed("a")))
    first = {"ada": hashed("old"), "bob": OPEN, "gone": OPEN, "fenced": OPEN + "<networks><ip>::/0</ip></networks>"}
    write_xml(tmp_path / "users.xml", users_xml(**first))
    later = users_xml(ada=hashed("new"), bob=hashed("b"), fenced="<networks><ip>10.0.0.1</ip></networks>")
    write_xml(tmp_path / "users.d/a.xml", later)
    write_xml(tmp_path / "users.d/b.xml", '<users><gone remove="remove"/></users>')
    server = start_server("--config", config)
    assert all(gets_in(server, *login) for login in (("inline", "a"), ("ada", "new"), ("bob", "b")))
    assert not any(
        gets_in(server, *login) for login in (("ada", "old"), ("bob",), ("gone",), ("fenced",), ("default",))
    )


def test_a_later_list_replaces_all_of_an_earlier_one(start_server, tmp_path):
    anywhere = OPEN + "<networks><ip>::/0</ip></networks>"
    config = config_with_users(tmp_path, ada=anywhere, bob=OPEN + "<grants><query>GRANT ALL ON a.*</query></grants>")
    write_xml(tmp_path / "users.d/revoke.xml", users_xml(ada="<networks/>", bob="<grants/>"))
    server = start_server("--config", config)
    assert (gets_in(server, "ada"), server.query("SHOW GRANTS", user="bob")) == (False, "")


def test_a_users_file_in_clickhouses_words_is_understood(start_server, tmp_path):
    user = '<password from_env="PW"/><networks><ip>::/0</ip></networks><profile>p</profile><quota>default</quota>'
    write_xml(
        tmp_path / "etc/people.xml",
        "<profiles><default/><p><constraints><max_block_size><max>99999</max></max_block_size></constraints></p></profiles>"
        "<quotas><default><interval><duration>3600</duration><queries>0</queries></interval></default></quotas>"
        + users_xml(ada=user, weak="<password>x</password>"),
    )
    config = write_xml(tmp_path / "config.xml", "<users_config>etc/people.xml</users_config>")
    server = start_server("--config", config, prefix=["env", "PW=a b"])
    assert (gets_in(server, "ada", "a b"), gets_in(server, "ada")) == (True, False)
    assert server.error("SELECT 1", user="ada", password="a b", max_block_size=100_000).code == 452
    assert re.findall(r"user '(\w+)' is easy to recover", server.log_text()) == ["weak"]


def test_the_environment_gives_the_default_user_a_password(start_server, tmp_path):
    (tmp_path / "secret").write_text(SECRET + "\n")
    example = ("--config", ROOT / "configs/config.xml")
    for args, variable in (((), f"STOA_PASSWORD={SECRET}"), (example, f"STOA_PASSWORD_FILE={tmp_path}/secret")):
        server = start_server(*args, prefix=["env", variable])
        assert (gets_in(server, password=SECRET), gets_in(server), gets_in(server, password="x")) == (
            True,
            False,
            False,
        )
    server = start_server(
        "--config", config_with_users(tmp_path, default=hashed("own")), prefix=["env", "STOA_PASSWORD=x"]
    )
    assert (gets_in(server, password="own"), gets_in(server, password="x")) == (True, False)


def test_the_examples_tenant_loads(start_server, tmp_path):
    text = (ROOT / "configs/users.xml").read_text()
    text = re.sub(r"<!-- A tenant.*?\n(.*?)-->", r"\1", text, flags=re.DOTALL).replace("10.1.0.0", "127.0.0.0")
    (tmp_path / "users.xml").write_text(re.sub("<password_scrypt>what.*", hashed("pw"), text))
    assert gets_in(start_server(users_config=tmp_path / "users.xml"), "acme", "pw")


def test_a_reload_revokes_a_password_that_was_remembered(start_server, tmp_path):
    config = config_with_users(tmp_path, ada=hashed("old"), bob=hashed("b"))
    server = start_server("--config", config, config_reload_interval_ms=10)
    assert gets_in(server, "ada", "old")
    server.query("SELECT 1", user="bob", password="b", session_id="s")
    write_xml(tmp_path / "users.xml", users_xml(ada=hashed("new")))
    wait_until(lambda: gets_in(server, "ada", "new"))
    assert not gets_in(server, "ada", "old")
    assert server.error("SELECT 1", user="bob", password="b", session_id="s").code == 516
    write_xml(tmp_path / "users.d/eve.xml", users_xml(eve=hashed("e")))
    wait_until(lambda: gets_in(server, "eve", "e"))


@pytest.mark.parametrize("lost", ["users.xml", "users.d/password.xml"])
def test_a_lost_file_leaves_the_old_users(start_server, tmp_path, lost):
    config = config_with_users(tmp_path, default=OPEN)
    write_xml(tmp_path / lost, users_xml(default=hashed("pw")))
    server = start_server("--config", config, config_reload_interval_ms=0)
    (tmp_path / lost).unlink()
    assert "restart the server" in server.error("SYSTEM RELOAD CONFIG", password="pw").message
    assert (gets_in(server), gets_in(server, password="pw")) == (False, True)


def test_a_users_file_that_is_named_or_linked_must_exist(tmp_path):
    named = write_xml(tmp_path / "config.xml", "<users_config>users.xml</users_config>")
    assert "users.xml" in failure_to_start(tmp_path, "--config", named)
    (tmp_path / "users.xml").symlink_to(tmp_path / "nowhere")
    assert "users.xml" in failure_to_start(tmp_path, "--config", write_xml(named, ""))


BROKEN = [
    ("", "no user"),
    (f"<users><default><password>{SECRET}</pass>", "users.xml"),
    (f"<user><default><password>{SECRET}</password></default></user>", "user_default_password"),
    (users_xml(default=""), "needs <password_scrypt>"),
    (users_xml(default=SECRET), "needs <password_scrypt>"),
    (users_xml(default=f"{OPEN}<pasword>{SECRET}</pasword>"), "pasword"),
    (users_xml(default=f"<password_scrypt>{SECRET}</password_scrypt>"), "stoa password"),
    (users_xml(default="<password_scrypt/>"), "stoa password"),
    (users_xml(default=hashed("x").replace(":16:", f":{1 << 30}:")), "stoa password"),
    (users_xml(default=hashed("x").replace(":16:", ":15:")), "stoa password"),
    (users_xml(default=f"<password_sha256_hex>{SECRET}</password_sha256_hex>"), "64 hexadecimal"),
    (users_xml(default=f"<password_double_sha1_hex>{SECRET}</password_double_sha1_hex>"), "password_double_sha1_hex"),
    (users_xml(default=f"{hashed('x')}<password>{SECRET}</password>"), "two passwords"),
    (users_xml(default='<password from_env="STOA_NOT_SET"/>'), "STOA_NOT_SET"),
    (users_xml(default='<password from_zk="/x"/>'), "from_zk"),
    (users_xml(default=f"{OPEN}<networks><ip>10.0.0.0/33</ip></networks>"), "10.0.0.0/33"),
    (users_xml(default=f"{OPEN}<networks><ip>10.0.0.0/</ip></networks>"), "10.0.0.0/"),
    (users_xml(default=f"{OPEN}<networks>10.0.0.1</networks>"), "<networks><ip>"),
    (users_xml(default=f"{OPEN}<networks><host_regexp>.*</host_regexp></networks>"), "host_regexp"),
    (f"<users><a>{hashed('x')}</a><a>{OPEN}</a></users>", "twice"),
    (users_xml(default=OPEN) + "<quotas><q><interval><queries>5</queries></interval></q></quotas>", "Quotas"),
]


def test_a_broken_file_is_refused_and_not_quoted(start_server, tmp_path):
    config = config_with_users(tmp_path, default=hashed("pw"))
    server = start_server("--config", config, config_reload_interval_ms=0)
    for text, complaint in BROKEN:
        write_xml(tmp_path / "users.xml", text)
        assert complaint in server.error("SYSTEM RELOAD CONFIG", password="pw").message
        assert complaint in failure_to_start(tmp_path, "--config", config)
        assert not gets_in(server)
    assert not re.search(f"{SECRET}|scrypt:", server.log_text())


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "0", "192.0.2.1", "::ffff:192.0.2.1"])
def test_an_open_user_is_not_served_beyond_loopback(tmp_path, host):
    refusal = failure_to_start(tmp_path, "--listen-host", host)
    assert all(remedy in refusal for remedy in ("Refusing to listen", "STOA_PASSWORD", "listen_without_password=1"))
    assert PASSED in failure_to_start(tmp_path, "--listen-host", host, "--set", "listen_without_password=1")


@pytest.mark.parametrize("host", ["localhost", "127.0.0.9", "::1", "::ffff:127.0.0.1"])
def test_loopback_needs_no_password(tmp_path, host):
    assert PASSED in failure_to_start(tmp_path, "--listen-host", host)


@pytest.mark.parametrize(
    ("guest", "is_refused"),
    [
        (OPEN, True),
        ("<password></password>", True),
        (f"{OPEN}<networks><ip>127.0.0.1</ip><ip>10.0.0.1</ip></networks>", True),
        (f"{OPEN}<networks><ip>127.0.0.1/7</ip></networks>", True),
        (f"{OPEN}<networks><ip>127.0.0.0/8</ip><ip>::1</ip></networks>", False),
        ("<password>x</password>", False),
    ],
)
def test_every_user_that_can_be_reached_needs_a_password(tmp_path, guest, is_refused):
    config = config_with_users(tmp_path, default=hashed("pw"), guest=guest)
    outcome = "'guest' has no password" if is_refused else PASSED
    assert outcome in failure_to_start(tmp_path, "--config", config, "--listen-host", "192.0.2.1")


def test_files_that_only_clickhouse_would_read_are_named_in_the_log(start_server, tmp_path):
    config = config_with_users(tmp_path, default="<named_collection_control>1</named_collection_control><no_password/>")
    ignored = [tmp_path / name for name in ("users.yaml", "users.d/password.yml", "config.d/limits.conf")]
    for path in ignored:
        path.parent.mkdir(exist_ok=True)
        path.touch()
    log = start_server("--config", config).log_text()
    assert [path for path in ignored if f"{path} is ignored" not in log] == []
