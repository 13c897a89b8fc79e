"""A tenant tries to read, change or learn of another tenant's rows."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.harness.users import ACCESS_DENIED, Login, grants, namespaces, run_script, write_users
from tests.harness.waiting import wait_until

UNKNOWN_TABLE = 60
SHARED = "<shared_tables><table>default.countries</table></shared_tables>"
USERS = {
    "acme": namespaces("acme") + SHARED,
    "globex": namespaces("globex") + SHARED,
    "several": namespaces("acme", "zeta", 10, 9, "09", -1),
    "watcher": namespaces("acme") + grants("SELECT ON default.*"),
    "none": "<namespaces/>",
}
SCHEMA = """
CREATE TABLE events (ns LowCardinality(String), day Date, id UInt32, text String, INDEX i text TYPE bloom_filter)
ENGINE = ReplacingMergeTree PARTITION BY (ns, day) ORDER BY id SETTINGS non_replicated_deduplication_window = 100;
CREATE TABLE countries (code String) ENGINE = MergeTree ORDER BY code;
INSERT INTO countries VALUES ('de'), ('fr');
SYSTEM STOP MERGES events;
INSERT INTO events VALUES ('acme', '2024-01-01', 1, '1'), ('acme', '2024-01-02', 2, '2');
"""
OTHERS = """
INSERT INTO events SELECT ['aaa', 'acme2', 'globex'][number % 3 + 1], '2024-01-01', number, 'hidden' FROM numbers(3000);
CREATE TABLE events_by_day AS events ENGINE = MergeTree PARTITION BY day ORDER BY id;
INSERT INTO events_by_day SELECT * FROM events;
ALTER TABLE events SET RETENTION 1 DAY FOR NAMESPACE 'globex';
"""
THEIRS = "SELECT count(), sum(id), groupUniqArray(text) FROM events WHERE ns != 'acme'"


def row(namespace, number=5):
    return f"('{namespace}', '2024-01-01', {number}, 'new')"


@pytest.fixture
def server(start_server, tmp_path):
    server = start_server("--config", write_users(tmp_path, USERS), retention_interval_ms=0)
    run_script(server.query, SCHEMA)
    return server


@pytest.fixture
def acme(server):
    """With other tenants' rows in the table, which must be as they were when the test ends."""
    run_script(server.query, OTHERS)
    before = server.query(THEIRS)
    yield Login(server, "acme")
    assert server.query(THEIRS) == before


def test_nothing_that_a_tenant_sees_changes_when_others_arrive(server):
    run_script(
        server.query,
        """CREATE TABLE inlet AS events ENGINE = Null;
        CREATE VIEW v AS SELECT * FROM events;
        CREATE VIEW p AS SELECT * FROM events WHERE ns = {name:String};
        CREATE TABLE m AS events ENGINE = Merge('default', '^events');
        CREATE MATERIALIZED VIEW copy ENGINE = MergeTree PARTITION BY ns ORDER BY id POPULATE AS SELECT * FROM events;
        CREATE MATERIALIZED VIEW door TO events AS SELECT * FROM inlet;
        """,
    )
    sources = ["events", "events FINAL", "v", "p(name = 'globex')", "m", "merge('^events')", "copy", "door"]
    questions = [
        "SELECT * FROM {} ORDER BY id",
        "SELECT count() FROM {}",
        "SELECT min(id), max(id), max(ns), min(day) FROM {}",
        "SELECT count() FROM {} WHERE ns = 'globex' OR 1",
        "SELECT * FROM {} ORDER BY id DESC LIMIT 1",
        "SELECT count() FROM {} WHERE throwIf(text = 'hidden') = 0",
        "SELECT count() FROM {} WHERE toUInt8(text) > 0 AND ns = 'acme'",
        "SELECT 'globex' IN (SELECT ns FROM {})",
        "SELECT count() FROM numbers(10) a JOIN (SELECT id FROM {}) b ON a.number = b.id",
        "SELECT (SELECT count() FROM {} WHERE id = number) FROM numbers(4) ORDER BY number",
        "EXPLAIN indexes = 1 SELECT id, day, count() FROM {} WHERE id > 1 GROUP BY id, day",
        "EXPLAIN PIPELINE SELECT * FROM {} ORDER BY id",
    ]
    listings = "databases tables columns parts detached_parts data_skipping_indices namespaces merges users"
    statements = [
        *(question.format(source) for question in questions for source in sources),
        *(f"SELECT * FROM system.{table}" for table in listings.split()),
        "SELECT DISTINCT _table FROM m",
        "SELECT ('globex', toDate('2024-01-01'), 2, 'hidden') IN events",
        "SELECT count() FROM events PREWHERE throwIf(text = 'hidden') = 0",
        "SELECT count() FROM events SETTINGS additional_table_filters = {'events': 'NOT throwIf(id > 2)'}",
        "SELECT max(id) FROM events SETTINGS query_plan_enable_optimizations = 0, use_primary_key = 0",
        "SHOW CREATE TABLE events",
        "EXPLAIN RETENTION events",
        "CHECK TABLE events",
        "EXISTS TABLE events_by_day",
    ]
    acme = Login(server, "acme")

    def observe():
        seen = {sql: acme.query(sql) for sql in statements}
        seen["read"] = json.loads(acme.query("SELECT sum(id) FROM events FORMAT JSON"))["statistics"]["rows_read"]
        seen["hint"] = acme.error("SELECT * FROM events_by_dax").message
        seen["errors"] = [
            acme.error(f"{verb} events_by_day").message for verb in ("SELECT 1 FROM", "DESC", "DROP TABLE")
        ]
        return seen

    alone = observe()
    assert alone["SELECT count() FROM m"] == "2\n"
    run_script(server.query, OTHERS)
    part = server.query("SELECT name FROM system.parts WHERE table = 'events' AND partition LIKE '%aaa%'").strip()
    server.query(f"ALTER TABLE events DETACH PART '{part}'")
    assert observe() == alone
    assert Login(server, "globex").words("SELECT DISTINCT ns FROM m") == ["globex"]
    assert Login(server, "none").words("SELECT count() FROM m") == ["0"]


def test_a_budget_does_not_tell_the_size_of_others(server, acme):
    server.query("ALTER TABLE events MODIFY SETTING storage_budget_bytes = 1")
    assert acme.words("SELECT namespace, share, table_over_budget_bytes FROM system.namespaces") == ["acme", "\\N", "0"]
    assert "bytes" not in acme.query("EXPLAIN RETENTION events")


def test_a_table_without_namespaces_is_hidden_unless_it_is_shared(server, acme):
    server.query("CREATE VIEW old AS SELECT * FROM events_by_day")
    server.query("CREATE MATERIALIZED VIEW into_old TO events_by_day AS SELECT code AS ns FROM countries")
    server.query("CREATE TABLE lumped (ns String) ENGINE = MergeTree PARTITION BY substring(ns, 1, 4) ORDER BY ns")
    server.query("CREATE TABLE kept (ns String) ENGINE = Memory")
    for table in ("events_by_day", "old", "into_old", "lumped", "kept"):
        acme.is_refused(UNKNOWN_TABLE, f"SELECT * FROM {table}")
    acme.is_refused(UNKNOWN_TABLE, f"INSERT INTO events_by_day VALUES {row('acme')}", "DELETE FROM kept WHERE 1")
    assert acme.error("SELECT * FROM merge('by_day')").code == acme.error("SELECT * FROM merge('nothing')").code
    assert acme.words("SELECT * FROM countries") == ["de", "fr"]
    acme.is_refused(
        ACCESS_DENIED,
        "INSERT INTO into_old VALUES ('acme')",
        "INSERT INTO countries VALUES ('acme')",
        "DELETE FROM countries WHERE 1",
        "OPTIMIZE TABLE countries DEDUPLICATE",
        "ALTER TABLE countries DROP PARTITION tuple()",
    )
    Login(server, "several").is_refused(UNKNOWN_TABLE, "SELECT * FROM countries")


def test_namespaces_may_be_several_and_integers(server):
    several = Login(server, "several")
    server.query("CREATE TABLE n (id Int16, v UInt8) ENGINE = SummingMergeTree PARTITION BY id ORDER BY tuple()")
    server.query("INSERT INTO n SELECT number - 5, 1 FROM numbers(20)")
    several.query("INSERT INTO n VALUES (9, 1), (9, 1), (-1, 1)")
    assert several.words("SELECT DISTINCT id FROM n ORDER BY id") == ["-1", "9", "10"]
    several.is_refused(ACCESS_DENIED, "INSERT INTO n VALUES (9, 1), (0, 1)")
    assert Login(server, "acme").words("SELECT count() FROM n") == ["0"]


def test_an_insert_with_a_foreign_row_writes_nothing(acme):
    for settings in ({}, {"async_insert": 1}):
        acme.is_refused(
            ACCESS_DENIED,
            f"INSERT INTO events VALUES {row('acme')}, {row('globex')}, {row('acme')}",
            "INSERT INTO events (id) VALUES (5)",
            "INSERT INTO events (ns) SELECT 'globex'",
            "INSERT INTO events (ns) SELECT if(number = 200000, 'ACME', 'acme') FROM numbers(200001)",
            'INSERT INTO events FORMAT JSONEachRow {"ns": "acme\\u0000"}',
            **settings,
        )
    assert acme.error("INSERT INTO fresh FORMAT CSV", b"1\n", import_create_table=1).code == UNKNOWN_TABLE
    acme.query(f"INSERT INTO events VALUES {row('acme')}")
    assert acme.words("SELECT count() FROM events") == ["3"]


def test_an_insert_fans_out_only_within_the_tenants_namespaces(server, acme):
    run_script(
        server.query,
        """CREATE MATERIALIZED VIEW total ENGINE = Memory AS SELECT count() AS n FROM events;
        CREATE MATERIALIZED VIEW inbox ENGINE = MergeTree PARTITION BY ns ORDER BY ()
        AS SELECT e.text AS ns, (SELECT count() FROM merge('^events$')) AS seen FROM events e;
        """,
    )
    acme.is_refused(ACCESS_DENIED, "INSERT INTO events VALUES ('acme', 0, 7, 'globex')")
    acme.query("INSERT INTO events VALUES ('acme', 0, 7, 'acme')")
    assert (acme.words("SELECT * FROM inbox"), server.query("SELECT * FROM total")) == (["acme", "2"], "1\n")
    server.query("CREATE MATERIALIZED VIEW peek ENGINE = Null AS SELECT b.text FROM events a, events_by_day b")
    error = acme.error("INSERT INTO events VALUES ('acme', 0, 8, 'acme')")
    assert (error.code, "peek" in error.message) == (UNKNOWN_TABLE, False)


def test_a_tenants_settings_do_not_change_what_a_view_makes_of_its_insert(server):
    server.query("CREATE MATERIALIZED VIEW bill ENGINE = Memory AS SELECT count(DISTINCT id) AS n FROM events")
    insert, hiding = f"INSERT INTO events VALUES {row('acme')}", {"additional_table_filters": "{'events': '0'}"}
    acme = Login(server, "acme")
    acme.query(insert, **hiding)
    acme.query("SET count_distinct_implementation = 'sum', param_x = 1", session_id="s")
    acme.query(insert, session_id="s")
    server.query(insert, **hiding)
    assert server.query("SELECT n FROM bill ORDER BY n").split() == ["0", "1", "1"]


def test_changes_of_rows_stop_at_the_tenants_own(server, acme):
    server.query("SYSTEM START MERGES events")
    acme.query("ALTER TABLE events UPDATE text = toString(toUInt8(text) + 1) WHERE NOT throwIf(text = 'hidden')")
    assert acme.words("SELECT text FROM events ORDER BY id") == ["2", "3"]
    assert acme.error("ALTER TABLE events UPDATE ns = 'globex' WHERE 1").code == 420
    server.query("CREATE TABLE twice (ns String) ENGINE = MergeTree PARTITION BY ns ORDER BY ns")
    server.query("INSERT INTO twice VALUES ('acme'), ('acme'), ('globex'), ('globex')")
    acme.query("OPTIMIZE TABLE twice FINAL DEDUPLICATE")
    assert server.query("SELECT * FROM twice ORDER BY ns").split() == ["acme", "globex", "globex"]
    acme.query("ALTER TABLE events DROP PARTITION ('acme', '2024-01-01')")
    acme.query("DELETE FROM events WHERE ns = 'globex'")
    assert acme.words("SELECT id FROM events") == ["2"]
    acme.query("ALTER TABLE events DROP NAMESPACE 'acme'")
    acme.query("DELETE FROM events WHERE 1")
    Login(server, "watcher").is_refused(
        ACCESS_DENIED, "DELETE FROM events WHERE 1", "INSERT INTO twice VALUES ('acme')"
    )


def test_a_tenant_changes_no_table_as_a_whole(acme):
    changes = [
        "DROP PARTITION ('globex', '2024-01-01')",
        "DROP NAMESPACE 'globex'",
        "SET RETENTION 1 DAY",
        "SET RETENTION 9 YEAR FOR NAMESPACE 'acme' PROTECTED",
        "DROP RETENTION FOR NAMESPACE 'globex'",
        "DETACH PART '1'",
        "DROP COLUMN text",
        "MODIFY COLUMN text UInt8",
        "MODIFY TTL day",
        "MATERIALIZE INDEX i",
        "MODIFY SETTING storage_budget_bytes = 1",
    ]
    acme.is_refused(
        ACCESS_DENIED,
        *(f"ALTER TABLE events {change}" for change in changes),
        "TRUNCATE TABLE events",
        "DROP TABLE events",
        "RENAME TABLE events TO mine",
        "EXCHANGE TABLES events AND countries",
        "CREATE TABLE mine AS events",
        "CREATE MATERIALIZED VIEW mine ENGINE = Memory AS SELECT * FROM events",
        "CREATE DATABASE mine",
        "BACKUP TABLE events TO File('b')",
        "SYSTEM APPLY RETENTION events",
    )


def test_a_token_swallows_no_other_tenants_insert(server):
    for name in ("acme", "globex", "acme", "globex"):
        Login(server, name).query(f"INSERT INTO events VALUES {row(name)}", insert_deduplication_token="batch-1")
    assert server.query("SELECT ns FROM events WHERE id = 5 ORDER BY ns") == "acme\nglobex\n"


def test_tenants_share_no_batch(server):
    slow = {"async_insert": 1, "async_insert_busy_timeout_ms": 60000, "query_id": "slow"}
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(Login(server, "globex").error, f"INSERT INTO events VALUES {row('globex')}", **slow)
        wait_until(lambda: server.query("SELECT written_rows FROM system.processes WHERE query_id = 'slow'") == "1\n")
        try:
            Login(server, "acme").query(
                f"INSERT INTO events VALUES {row('acme')}", async_insert=1, max_execution_time=9
            )
        finally:
            server.query("KILL QUERY WHERE query_id = 'slow'")
        assert waiting.result().code == 394
    assert server.query("SELECT ns FROM events WHERE id = 5") == "acme\n"


def test_the_condition_cache_tells_of_no_other_users_filter(server):
    def hits(name):
        user = Login(server, name)
        user.query("SELECT * FROM countries WHERE code LIKE '%x%'", query_id="q")
        sql = "SELECT sum(ProfileEvents['QueryConditionCacheHits']) FROM system.query_log WHERE query_id = 'q'"
        return int(user.query(sql))

    server.query("INSERT INTO countries SELECT toString(number) FROM numbers(100000)")
    assert (hits("acme"), hits("globex"), hits("acme") > 0) == (0, 0, True)
