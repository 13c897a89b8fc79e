"""The interactive shell of `stoa client` and `stoa local`, through a pseudo-terminal."""

import contextlib
import re
from pathlib import Path

import pytest

from tests.harness.terminal import Terminal

pytestmark = pytest.mark.skipif(not Path("/dev/pts/ptmx").exists(), reason="there are no terminals here")

PROMPT = r"\x1b\[\?2004h[ \w-]+> "
CTRL_C, CTRL_D, CTRL_R, UP, LEFT = "\x03", "\x04", "\x12", "\x1b[A", "\x1b[D"
VISITS = "CREATE TABLE visits (page_title String, `città` String, page_views UInt8) ENGINE = MergeTree ORDER BY ();"


@pytest.fixture
def open_shell(tmp_path):
    with contextlib.ExitStack() as terminals:

        def start(*args):
            terminal = terminals.enter_context(Terminal(*args, STOA_HISTORY=str(tmp_path / "history")))
            terminal.expect(PROMPT)
            return terminal

        yield start


@pytest.fixture(params=["client", "local"])
def shell(request, open_shell, start_server, tmp_path):
    if request.param == "client":
        return open_shell("client", "--url", start_server().url)
    return open_shell("local", "--data-dir", tmp_path / "data")


def enter(shell, keys):
    """What is shown after the typed line, up to and with the next prompt."""
    shell.type(keys + "\r")
    shell.expect(r"\x1b\[\?2004l")
    return shell.expect(PROMPT)


def test_a_statement_may_span_lines_and_is_followed_by_its_rows_and_time(shell):
    assert enter(shell, "SELECT number * 50 AS n, ';' AS s -- ;").endswith("  -> ")
    shown = enter(shell, "FROM numbers(3);")
    assert "1. │   0 │ ; │\n2. │  50 │ ; │\n3. │ 100 │ ; │\n" in shown
    assert re.search(r"3 rows in [\d.]+ s\. Read 3 rows", shown)


def test_rows_are_counted_in_a_result_that_streams(shell):
    assert "30000 rows in" in enter(shell, "SELECT repeat('x', 100) FROM numbers(30000) FORMAT TSV;")[-200:]


def test_backslash_g_shows_a_value_on_each_line(shell):
    shown = enter(shell, r"SELECT 1 AS a, '\\G' AS b\G SELECT 2 AS c;")
    assert "a: 1\nb: \\G\n" in shown
    assert "│ 2 │" in shown


def test_an_error_ends_its_line_but_not_the_session(shell):
    assert enter(shell, "SET max_threads = 7; USE `system`;").endswith("system> ")
    shown = enter(shell, "SELECT nope; SELECT 'later';")
    assert "Code: 47." in shown
    assert "│ later │" not in shown
    assert "│ 7 " in enter(shell, "SELECT value FROM settings WHERE name = 'max_threads';")


def test_progress_is_shown_and_ctrl_c_cancels(shell):
    shell.type("SELECT sum(cityHash64(number)) FROM system.numbers; SELECT 'later';\r")
    shell.expect(r"Running for [\d.]+ s\. Read \d")
    shell.type(CTRL_C)
    assert "Cancelled after" in shell.expect(PROMPT)
    assert "0 rows in" in enter(shell, "SELECT query FROM system.processes WHERE query LIKE 'SELECT sum%';")


@pytest.mark.parametrize("command", ["client", "local"])
def test_ctrl_c_cancels_where_kill_is_refused(command, open_shell, start_server):
    options = ("--url", start_server(readonly=1).url) if command == "client" else ("--set", "readonly=1")
    shell = open_shell(command, *options)
    shell.type("SELECT sum(cityHash64(number)) FROM system.numbers;\r")
    shell.expect(r"Running for [\d.]+ s\. Read \d")
    shell.type(CTRL_C)
    assert "Cancelled after" in shell.expect(PROMPT)


def test_ctrl_c_stops_a_flood_of_output(shell):
    shell.type("SELECT number FROM system.numbers FORMAT TSV;\r")
    shell.expect(r"\n1000\r")
    shell.type(CTRL_C)
    assert "Cancelled after" in shell.expect(PROMPT)[-100:]


def test_ctrl_c_drops_what_was_typed(shell):
    enter(shell, "SELECT 'unfinished")
    shell.type("still")
    shell.expect("still")
    shell.type(CTRL_C)
    assert shell.expect(PROMPT).endswith("default> ")
    assert "│ 42 │" in enter(shell, "SELECT 42;")


def test_control_characters_do_not_reach_the_terminal(shell):
    assert "│ ␛[2J␇\ufffd\ufffd │" in enter(shell, r"SELECT '\e[2J\a\xc2\x9b\x9b' AS s;")
    assert "␛[2J: ␛[2J" in enter(shell, r"SELECT '\e[2J' AS `\e[2J`\G")
    assert "\x1b[2J" not in enter(shell, r"SELECT throwIf(1, '\e[2J');")


def test_tab_completes_by_the_place_in_the_statement(shell):
    enter(shell, VISITS + "INSERT INTO visits VALUES ('home', 'Pisa', 3);")
    assert "│ HOME " in enter(shell, "sele\t upperU\t(page_t\t) FRO\t vis\t;")
    assert "│ Pisa " in enter(shell, "SELECT `città\t FROM defa\t.v\t;")
    assert "Done" in enter(shell, "SET max_thre\t = 1;")
    shell.type("SELECT  FROM visits" + LEFT * 12 + "page_\t")
    shell.expect(r"page_title +page_views\r\n")


def test_pasted_tabs_and_line_breaks_are_text(shell):
    enter(shell, VISITS)
    enter(shell, "\x1b[200~INSERT INTO visits FORMAT TSV\rpage\tit's;\t1\x1b[201~")
    assert "Wrote 1 row." in enter(shell, "")
    assert "│ it's; │" in enter(shell, "SELECT `città` FROM visits;")


def test_history_outlives_the_shell_and_is_private(open_shell, tmp_path):
    first, second = (open_shell("local", "--data-dir", tmp_path / name) for name in "ab")
    enter(first, "SELECT 'één' -- a comment")
    enter(first, "AS word;")
    enter(second, "SELECT 2 + 2 AS four;")
    third = open_shell("local", "--data-dir", tmp_path / "c")
    assert "│ één  │" in enter(third, UP + UP)
    assert "│    4 │" in enter(third, CTRL_R + "four")
    assert (tmp_path / "history").stat().st_mode & 0o077 == 0


@pytest.mark.parametrize("keys", [CTRL_D, "exit\r", "QUIT;\r", "\\q\r"])
def test_ways_to_leave(open_shell, keys):
    shell = open_shell("local")
    shell.type(keys)
    assert shell.process.wait(60) == 0


def test_the_session_outlives_a_restart_of_the_server(open_shell, server):
    shell = open_shell("client", "--url", server.url)
    enter(shell, "USE system; SET max_threads = 7;")
    server.stop()
    assert "Cannot talk to the server" in enter(shell, "SELECT 1;")
    server.start()
    assert "│ 7 " in enter(shell, "SELECT value FROM settings WHERE name = 'max_threads';")
