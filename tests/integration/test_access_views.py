"""Users try to get at what stands behind views: by their settings, their errors, and replacing them mid-query."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.harness.users import Login, grants, run_script, write_users
from tests.harness.waiting import wait_until

USERS = {"owner": grants("ALL ON shop.*"), "viewer": "<readonly>1</readonly>"}
TABLES = """
CREATE DATABASE shop;
CREATE DATABASE vault;
CREATE TABLE shop.t (n UInt32) ENGINE = Memory;
"""


@pytest.fixture
def server(start_server, tmp_path):
    server = start_server("--config", write_users(tmp_path, USERS), timezone="UTC")
    run_script(server.query, TABLES)
    return server


def run_while_replacing(server, sql, replacement):
    with ThreadPoolExecutor() as pool:
        running = pool.submit(server.query, sql, query_id="slow")
        is_listed = "SELECT count() FROM system.processes WHERE query_id = 'slow'"
        wait_until(lambda: running.done() or server.query(is_listed) == "1\n")
        Login(server, "owner").query(replacement)
        return running.result()


@pytest.mark.parametrize(
    "replacement",
    [
        "SELECT (toString(number), 'b') NOT IN (SELECT 'a', 'b') AS x FROM numbers(1)",
        "SELECT number NOT IN (SELECT toUInt64(7)) AS x FROM numbers(1)",
    ],
)
def test_a_replaced_view_gets_no_answer_of_the_old_one(server, replacement):
    server.query("CREATE VIEW shop.v AS SELECT number IN (SELECT number FROM numbers(40000)) AS x FROM numbers(1)")
    sql = "SELECT x FROM shop.v a, (SELECT (SELECT sleep(0.5)) y) b"
    assert run_while_replacing(server, sql, f"CREATE OR REPLACE VIEW shop.v AS {replacement}") == "1\n"


def test_a_replaced_view_gets_no_answer_of_someone_elses(server):
    server.query(
        "CREATE MATERIALIZED VIEW vault.z ENGINE = Memory AS "
        "SELECT (SELECT 'hidden') AS s, (SELECT sleep(0.4)) AS pause FROM shop.t"
    )
    owner = Login(server, "owner")
    owner.query("CREATE VIEW shop.bait AS SELECT 'own' AS loot")
    owner.query("CREATE MATERIALIZED VIEW shop.a ENGINE = Memory AS SELECT loot FROM shop.t, shop.bait")
    replacement = "CREATE OR REPLACE VIEW shop.bait AS SELECT assumeNotNull((SELECT 'own')) AS loot"
    run_while_replacing(server, "INSERT INTO shop.t SELECT 1", replacement)
    assert owner.words("SELECT loot FROM shop.a") == ["own"]


def test_an_inserts_settings_do_not_reach_a_hidden_target(server):
    server.query("CREATE TABLE vault.bill (n UInt32, day Date DEFAULT toDate(toDateTime(n))) ENGINE = Memory")
    server.query("CREATE MATERIALIZED VIEW vault.m TO vault.bill AS SELECT n FROM shop.t")
    Login(server, "owner").query("INSERT INTO shop.t VALUES (1700000000)", session_timezone="Pacific/Kiritimati")
    assert server.query("SELECT day FROM vault.bill") == "2023-11-14\n"


def test_a_missing_target_of_a_hidden_view_is_not_named(server):
    server.query("CREATE TABLE vault.bill (n UInt32) ENGINE = Memory")
    server.query("CREATE MATERIALIZED VIEW vault.m TO vault.bill AS SELECT n FROM shop.t")
    server.query("DROP TABLE vault.bill")
    assert "vault.bill" in server.error("INSERT INTO shop.t VALUES (1)").message
    assert "vault" not in Login(server, "owner").error("INSERT INTO shop.t VALUES (1)").message


def test_a_read_only_user_reads_a_view_with_settings(server):
    server.query("CREATE VIEW shop.v AS SELECT getSetting('join_use_nulls') AS x SETTINGS join_use_nulls = 1")
    server.query("CREATE VIEW shop.w AS SELECT 1 SETTINGS readonly = 0")
    server.query("CREATE VIEW shop.strict AS SELECT 1 SETTINGS readonly = 1")
    viewer = Login(server, "viewer")
    assert viewer.words("SELECT x FROM shop.v") == ["true"]
    assert viewer.words("SELECT * FROM shop.strict") == ["1"]
    viewer.is_refused(164, "SELECT * FROM shop.w", "SELECT x FROM shop.v SETTINGS join_use_nulls = 1")
