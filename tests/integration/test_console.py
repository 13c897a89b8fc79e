"""The web console in headless Chromium. A script's error, a breach of the policy or an outside request fails a test."""

import json
import re
import shutil

import pyarrow.ipc
import pyarrow.parquet
import pytest
from playwright.sync_api import expect, sync_playwright

from tests.harness.logins import config_with_users, hashed
from tests.harness.server import Server
from tests.harness.users import namespaces, write_users
from tests.harness.waiting import wait_until

MARKUP = "<img src=x onerror=alert(1)>"
FLAGS = ["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"]
FLAGS += ["--disable-component-update", "--disable-sync"]
expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def server():
    with Server() as running:
        running.query(f"""CREATE TABLE `{MARKUP}` (namespace String, day Date, `<b>` UInt8) ENGINE = MergeTree
            PARTITION BY (namespace, day) ORDER BY day""")
        running.query(f"INSERT INTO `{MARKUP}` VALUES ('{MARKUP}', '2026-01-01', 1), ('shop', '2026-01-01', 2)")
        yield running


@pytest.fixture(scope="module")
def tab():
    chromium = shutil.which("chromium")
    assert chromium, "No chromium on PATH: run scripts/install test"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=FLAGS).new_page()


@pytest.fixture(scope="module")
def faults(tab, server):
    seen = []
    tab.on("pageerror", seen.append)
    tab.on("console", lambda message: "Policy" in message.text and seen.append(message.text))
    tab.on("request", lambda request: request.url.startswith(server.url) or seen.append(request.url))
    tab.goto(server.url + "/play")
    return seen


@pytest.fixture
def page(tab, faults):
    """One for all tests, as loading it takes longer than most of them do."""
    faults.clear()
    yield tab
    assert not faults
    assert tab.locator("main img, main script").count() == 0


def start(page, sql):
    page.fill("textarea", sql)
    page.press("textarea", "Control+Enter")


def run(page, sql):
    start(page, sql)
    page.wait_for_selector("#output[aria-busy=false]")


def choose(page, panel):
    page.press(f"[aria-controls={panel}]", "Enter")


def cells(page):
    return page.locator("[role=gridcell]")


def test_the_files_come_with_a_policy(server):
    status, headers, _ = server.request("GET", "/play")
    assert (status, headers["Content-Security-Policy"].split(";")[0]) == (200, "default-src 'none'")
    assert server.request("GET", "/play/")[1]["Location"] == "../play"
    assert server.request("GET", "/play/../config.xml")[0] == 404


def test_values_are_exact_and_stay_text(page):
    run(
        page, f"SELECT 18446744073709551615 AS n, toDecimal128('1234567890123456789.01', 2) AS d, NULL, '{MARKUP}' AS s"
    )
    expect(cells(page)).to_have_text(["18446744073709551615", "1234567890123456789.01", "NULL", MARKUP])
    expect(page.locator("#editor .keyword").first).to_have_text("SELECT")


def test_escapes_nested_values_and_totals_are_read(page):
    run(page, r"SELECT 'a\tb\\N' AS s, ['it\'s'] AS list, '' AS none, count() GROUP BY s, list, none WITH TOTALS")
    expect(cells(page)).to_have_count(8)
    assert cells(page).all_inner_texts()[:4] == ["a␉b\\N", r"['it\'s']", "", "1"]
    expect(page.locator("[role=rowheader]")).to_have_text(["", "1", "Σ"])


def test_the_grid_holds_only_the_rows_in_view(page):
    run(page, "SELECT number FROM numbers(400000)")
    expect(page.locator("#status")).to_contain_text("400,000 rows")
    page.press("[role=grid]", "Control+End")
    expect(page.locator("#selected-cell")).to_have_text("399999")
    expect(page.locator("#selected-cell")).to_be_in_viewport(ratio=1)
    assert cells(page).count() < 50


def test_an_early_and_a_late_error_are_shown(page):
    run(page, f"SELECT `{MARKUP}`")
    expect(page.locator("#error")).to_contain_text(MARKUP)
    run(page, "SELECT number + intDiv(0, number - 300000) FROM numbers(400000)")
    expect(page.locator("#error")).to_have_text(re.compile(r"^Code: 153\..*\(ILLEGAL_DIVISION\)$"))


def test_a_running_query_shows_progress_and_can_be_cancelled(page, server):
    start(page, "SELECT sum(sleepEachRow(0.001)) FROM system.numbers SETTINGS max_block_size = 10")
    expect(page.locator("#status")).to_contain_text(re.compile("Running .* read"))
    page.keyboard.press("Escape")
    expect(page.locator("#status")).to_have_text("Cancelled")
    wait_until(lambda: not server.rows("SELECT 1 FROM system.processes WHERE query LIKE 'SELECT sum%'"))


def test_a_script_changes_the_session_which_outlives_a_restart(page, server):
    create = "CREATE TABLE t (s String) ENGINE = MergeTree ORDER BY s"
    run(page, f"{create}; INSERT INTO t FORMAT TSV\nit's;\n\nSET max_threads = 3;")
    expect(page.locator("#schema [title=t]")).to_be_visible()
    server.restart()
    run(page, "SELECT s, getSetting('max_threads') FROM t -- ;")
    expect(cells(page)).to_have_text(["it's;", "3"])


def test_history_is_recalled_by_key(page):
    run(page, "SELECT 'older'")
    run(page, "SELECT 'newer' FORMAT Values")
    expect(page.locator("#table")).to_have_text("('newer')")
    page.keyboard.press("Alt+ArrowUp")
    expect(page.locator("textarea")).to_have_value("SELECT 'older'")


def test_the_schema_opens_a_table_with_any_name(page):
    page.locator("summary", has_text=MARKUP).press("Enter")
    expect(page.locator("#schema .column .name")).to_have_text(["namespace", "day", "<b>"])
    page.get_by_text("Show rows").press("Enter")
    expect(cells(page)).to_have_count(6)


def test_a_chart_has_a_series_for_each_label(page):
    run(
        page,
        f"SELECT toDate('2026-01-01') + intDiv(number, 2), ['a', '{MARKUP}'][number % 2 + 1], number FROM numbers(20)",
    )
    choose(page, "chart")
    expect(page.locator("#chart .line")).to_have_count(2)
    page.press("#chart .plot", "End")
    expect(page.locator("#chart .tip > *")).to_have_text(["2026-01-10", "a: 18", f"{MARKUP}: 19"])
    choose(page, "table")


@pytest.mark.parametrize(
    ("title", "read"),
    [
        ("CSV", lambda path: [{"n": int(line)} for line in path.read_text().split()[1:]]),
        ("JSON lines", lambda path: [json.loads(line) for line in path.read_text().splitlines()]),
        ("Parquet", lambda path: pyarrow.parquet.read_table(path).to_pylist()),
        ("Arrow", lambda path: pyarrow.ipc.open_file(path).read_all().to_pylist()),
    ],
)
def test_a_result_is_downloaded(page, title, read):
    run(page, "SELECT toUInt8(number) AS n FROM numbers(2);")
    page.select_option("#format", label=title)
    with page.expect_download() as download:
        page.press("#download", "Enter")
    assert read(download.value.path()) == [{"n": 0}, {"n": 1}]


def test_a_query_has_a_plan_a_timeline_and_a_flame_graph(page):
    run(page, "SELECT number % 7 AS g, sum(sleep(0.05)) FROM numbers(3000) GROUP BY g")
    choose(page, "plan")
    expect(page.locator("#plan tr", has_text="Scan").locator("td").nth(1)).to_have_text("3,000")
    choose(page, "timeline")
    expect(page.locator("#timeline .legend")).to_contain_text("MergeGroups")
    choose(page, "flame")
    page.locator(".flames button").first.press("ArrowDown")
    expect(page.locator(".flames button").nth(1)).to_be_focused()
    expect(page.locator("#flame .inspector")).to_contain_text(re.compile(r"\d+ samples"))


def test_a_statement_that_writes_is_never_run_again(page, server):
    run(page, "CREATE TABLE once (n UInt8) ENGINE = MergeTree ORDER BY n; INSERT INTO once SELECT 1")
    for view in ("plan", "timeline", "flame"):
        choose(page, view)
        expect(page.locator(f"#{view} :is(.notice, .flames)")).to_be_visible()
    expect(page.locator("#download")).to_be_disabled()
    assert server.query("SELECT count() FROM once") == "1\n"


def test_the_dashboard_shows_history_and_disk_shares(page, server):
    wait_until(lambda: server.rows("SELECT 1 FROM system.metric_log"))
    choose(page, "dashboard")
    for title in ("Queries a second", "Mean latency", "Lock waits", "Memory", "Parts"):
        expect(page.locator(f".card:has(h2:has-text('{title}')) .line").first).to_be_attached()
    expect(page.locator(".card", has_text="per namespace").locator(".share")).to_have_count(2)
    expect(page.locator("#dashboard .error")).to_be_hidden()
    choose(page, "query")


def test_the_console_asks_for_a_password_and_keeps_it_in_memory_only(tab, start_server, tmp_path):
    server = start_server("--config", config_with_users(tmp_path, ada=hashed("sésame")))
    with tab.context.browser.new_page() as page:
        page.goto(server.url + "/play")
        for password in ("guess", "sésame"):
            expect(page.locator("#login")).to_be_visible()
            page.fill("[name=user]", "ada")
            page.fill("[name=password]", password)
            page.press("[name=password]", "Enter")
            if password == "guess":
                expect(page.locator("#login .error")).to_contain_text("Code: 516")
        expect(page.locator("#schema summary").first).to_be_visible()
        run(page, "SELECT currentUser()")
        expect(cells(page)).to_have_text(["ada"])
        assert "same" not in page.evaluate("JSON.stringify([localStorage, sessionStorage, document.cookie, location])")
        page.reload()
        expect(page.locator("#login")).to_be_visible()


def test_a_tenant_is_told_calmly_what_is_not_for_it(tab, start_server, tmp_path):
    logged = "<logged><constraints><log_queries><readonly/></log_queries></constraints></logged>"
    config = write_users(tmp_path, {"acme": namespaces("acme") + "<profile>logged</profile>"}, logged)
    server = start_server("--config", config)
    server.query("CREATE TABLE t (ns String, day Date) ENGINE = MergeTree PARTITION BY (ns, day) ORDER BY day")
    server.query("INSERT INTO t VALUES ('acme', 1), ('globex', 1)")
    with tab.context.browser.new_page() as page:
        page.goto(server.url + "/play")
        expect(page.locator("#schema")).to_contain_text("2 rows")
        page.click("#user")
        page.fill("[name=user]", "acme")
        page.fill("[name=password]", "acme-key")
        page.press("[name=password]", "Enter")
        expect(page.locator("#schema")).to_contain_text("1 row")
        run(page, "SELECT ns FROM t")
        expect(cells(page)).to_have_text(["acme"])
        choose(page, "flame")
        expect(page.locator("#flame")).to_contain_text("for administrators")
        expect(page.locator("#error")).to_be_hidden()
        choose(page, "dashboard")
        cards = page.locator("#dashboard .card:visible")
        expect(cards).to_contain_text(["for administrators", "acme", "default", "SELECT ns FROM t"])
        expect(page.locator("#dashboard .error")).to_be_hidden()


def test_a_page_of_another_origin_runs_no_query(tab, server, start_server):
    attack = """async (url) => {
        await fetch(url, { method: "POST", mode: "no-cors", body: "SELECT 'intruder'" });
        const image = Object.assign(new Image(), { referrerPolicy: "no-referrer" });
        image.src = `${url}/?query=SELECT+'intruder'`;
        await new Promise((resolve) => (image.onerror = resolve));
    }"""
    with tab.context.browser.new_page() as page:
        page.goto(start_server().url + "/ping")
        page.evaluate(attack, server.url)
        with page.expect_response(re.compile("intruder")) as link:
            page.evaluate("(url) => location.assign(`${url}/?query=SELECT+'intruder'`)", server.url)
        assert link.value.status == 403
    assert server.query("SELECT count() FROM system.query_log WHERE query LIKE '%intrude_''%'") == "0\n"
