"""Where settings come from: files, profiles, flags, sessions and queries."""

import subprocess

import pytest

from tests.harness.logins import write_xml
from tests.harness.server import ENVIRONMENT, ROOT, binary, cli
from tests.harness.waiting import wait_until


def comment_profile(text, name="default"):
    return f"<profiles><{name}><log_comment>{text}</log_comment></{name}></profiles>"


def comment(server, suffix="", **parameters):
    return server.query(f"SELECT value FROM system.settings WHERE name = 'log_comment' {suffix}", **parameters).strip()


def test_the_example_configuration_holds_only_defaults(start_server):
    server = start_server("--config", ROOT / "configs/config.xml")
    assert server.rows("SELECT name FROM system.server_settings WHERE changed") == [["path"], ["http_port"]]
    assert server.error("CREATE DATABASE d", profile="readonly").code == 164


def test_each_layer_of_settings_overrides_the_one_before(start_server, tmp_path):
    config = write_xml(tmp_path / "config.xml", comment_profile("file"))
    write_xml(tmp_path / "config.d/a.xml", comment_profile("layer"))
    write_xml(tmp_path / "config.d/b.xml", comment_profile("profile", "other"))
    assert comment(start_server("--config", config)) == "layer"
    server = start_server("--config", config, log_comment="flag")
    assert (comment(server), comment(server, profile="other")) == ("flag", "profile")
    server.query("SET log_comment = 'session'", session_id="s")
    assert (comment(server), comment(server, session_id="s")) == ("flag", "session")
    assert comment(server, session_id="s", log_comment="url") == "url"
    assert comment(server, "SETTINGS log_comment = 'query'", session_id="s", log_comment="url") == "query"
    assert comment(server, session_id="s") == "session"
    server.query("SET log_comment = DEFAULT", session_id="s")
    assert comment(server, session_id="s") == "flag"


def test_a_session_keeps_its_database_until_it_expires_or_is_closed(start_server):
    server = start_server(max_sessions=2)
    for session in ("a", "b"):
        server.query("USE system", session_id=session)
    assert server.error("SELECT 1", session_id="c").code == 202
    assert server.query("SELECT currentDatabase()", session_id="a", close_session=1) == "system\n"
    assert server.error("SELECT 1", session_id="a", session_check=1).code == 372
    assert server.error("SELECT 1", session_id="b", session_timeout=1e6).code == 374
    assert server.query("SELECT currentDatabase()", session_id="b", session_timeout=0.01) == "system\n"
    wait_until(lambda: server.query("SELECT value FROM system.metrics WHERE metric = 'NamedSessions'") == "0\n")
    assert server.query("SELECT currentDatabase()", session_id="b") == "default\n"


def test_a_changed_file_reaches_even_open_sessions(start_server, tmp_path):
    config = write_xml(tmp_path / "config.xml", comment_profile("old"))
    server = start_server("--config", config, config_reload_interval_ms=20)
    server.query("SET format_tsv_null_representation = 'nil'", session_id="s")
    write_xml(config, comment_profile("new") + "<timezone>Asia/Tokyo</timezone>")
    wait_until(lambda: comment(server, session_id="s") == "new")
    assert server.query("SELECT NULL, timezone()", session_id="s") == "nil\tUTC\n"
    assert "timezone needs a restart" in server.log_text()


@pytest.mark.parametrize(
    ("broken", "complaint"),
    [
        ("<unclosed>", "config.xml"),
        ("<max_concurrent_querys>1</max_concurrent_querys>", "max_concurrent_queries"),
        ("<profiles><p><max_threads>many</max_threads></p></profiles>", "max_threads"),
        ("<profiles><p><profile>p</profile></p></profiles>", "includes itself"),
    ],
)
def test_a_broken_file_is_logged_and_the_old_one_stays(start_server, tmp_path, broken, complaint):
    config = write_xml(tmp_path / "config.xml", comment_profile("old"))
    server = start_server("--config", config, config_reload_interval_ms=0)
    write_xml(config, broken)
    assert complaint in server.error("SYSTEM RELOAD CONFIG").message
    assert (comment(server), "Keeping the old configuration" in server.log_text()) == ("old", True)
    refused = cli("server", "--config", config, "--data-dir", tmp_path / "data")
    assert (refused.returncode, complaint in refused.stderr.decode()) == (1, True)


def test_the_log_file_is_rotated(start_server, tmp_path):
    settings = {
        "logger.log": tmp_path / "logs/stoa.log",
        "logger.size": 500,
        "logger.count": 2,
        "logger.level": "debug",
    }
    server = start_server(**settings)
    for _ in range(50):
        server.query("SELECT 1")
    server.stop()
    assert sorted(path.name for path in (tmp_path / "logs").iterdir()) == ["stoa.log", "stoa.log.0", "stoa.log.1"]


def test_jemalloc_has_taken_its_options():
    environment = {**ENVIRONMENT, "MALLOC_CONF": "stats_print:true,stats_print_opts:mdablxe"}
    report = subprocess.run([binary(), "--version"], env=environment, capture_output=True, text=True, check=True).stderr
    if "jemalloc" not in report:
        pytest.skip("a sanitizer's allocator is in use")
    for option in ("lg_extent_max_active_fit: 8", "oversize_threshold: 0", "muzzy_decay_ms: 0", "dirty_decay_ms: 5000"):
        assert f"opt.{option}" in report
