"""Users try to get round their rights in databases, and to do what only administrators may."""

import urllib.parse

import pytest

from tests.harness.server import cli
from tests.harness.users import ACCESS_DENIED, Login, grants, namespaces, run_script, write_users

READONLY = 164
USERS = {
    "owner": "<allow_databases><database>shop</database><database>secre</database></allow_databases>"
    "<default_database>shop</default_database>",
    "reader": grants("SELECT ON shop.*"),
    "feeder": grants("INSERT ON shop.*"),
    "analyst": grants("ALL ON lab.*", "SELECT ON shop.*"),
    "anyone": "",
    "nobody": "<allow_databases/>",
    "viewer": "<readonly>1</readonly>",
    "root": "<admin>1</admin>",
}
TABLE = "(k String, d Date, n UInt8) ENGINE = MergeTree PARTITION BY (k, d) ORDER BY k"
ROW = "('a', '2024-01-01', 1)"
READS = [
    "SELECT * FROM {}",
    "SELECT count() FROM {}",
    "SELECT (SELECT max(n) FROM {})",
    "SELECT ('a', toDate(0), 1) IN {}",
    "SELECT 1 WHERE EXISTS (SELECT 1 FROM {})",
    "WITH w AS (SELECT n FROM {}) SELECT * FROM w",
    "SELECT 1 FROM numbers(1) x, {} y",
    "SELECT 1 UNION ALL SELECT n FROM {}",
    "EXPLAIN SELECT * FROM {}",
    "EXPLAIN ANALYZE SELECT * FROM {}",
    "DESCRIBE (SELECT * FROM {})",
    "EXPLAIN RETENTION {}",
    "CHECK TABLE {}",
]
LOOKS = ["DESCRIBE {}", "SHOW CREATE TABLE {}", "EXISTS TABLE {}", "SHOW COLUMNS FROM {}", "SHOW INDEXES FROM {}"]
CHANGES = [
    "DROP TABLE {}",
    "DROP TABLE IF EXISTS {}",
    "TRUNCATE TABLE {}",
    "OPTIMIZE TABLE {} FINAL",
    "DELETE FROM {} WHERE 1",
    "ALTER TABLE {} UPDATE n = 2 WHERE 1",
    "ALTER TABLE {} ADD COLUMN x UInt8",
    "ALTER TABLE {} MODIFY COLUMN n UInt16",
    "ALTER TABLE {} MATERIALIZE COLUMN n",
    "ALTER TABLE {} MODIFY TTL d + 1",
    "ALTER TABLE {} DROP PARTITION ('a', '2024-01-01')",
    "ALTER TABLE {} DETACH PART '1'",
    "ALTER TABLE {} SET RETENTION 1 DAY",
    "ALTER TABLE {} DROP RETENTION",
    "ALTER TABLE {} DROP NAMESPACE 'a'",
    "CREATE OR REPLACE TABLE {} (n UInt8) ENGINE = Memory",
    "CREATE OR REPLACE VIEW {} AS SELECT 1",
    "RENAME TABLE {} TO lab.taken",
    "EXCHANGE TABLES lab.t AND {}",
]


@pytest.fixture
def server(start_server, tmp_path):
    server = start_server("--config", write_users(tmp_path, USERS))
    for database in ("shop", "secret", "lab"):
        server.query(f"CREATE DATABASE {database}")
        server.query(f"CREATE TABLE {database}.t {TABLE}")
        server.query(f"INSERT INTO {database}.t VALUES {ROW}")
    return server


def on(table, *statements):
    return [sql.format(table) for sql in statements]


def test_a_database_without_rights_is_shut_whether_it_exists_or_not(server):
    for name in ("owner", "analyst", "nobody"):
        for table in ("secret.t", "secret.missing", "missing.t"):
            statements = on(table, *READS, *LOOKS, *CHANGES, f"INSERT INTO {{}} VALUES {ROW}")
            Login(server, name).is_refused(ACCESS_DENIED, *statements)
    owner = Login(server, "owner")
    owner.is_refused(
        ACCESS_DENIED,
        "USE secret",
        "SHOW TABLES FROM secret",
        "SHOW CREATE DATABASE secret",
        "EXISTS DATABASE secret",
        "DROP DATABASE secret",
        "CREATE DATABASE other",
        "SELECT * FROM merge('secret', '')",
        "SELECT * FROM secret.t(x = 1)",
        "CREATE TABLE c AS secret.t",
        "CREATE TABLE c ENGINE = Memory AS SELECT * FROM secret.t",
        "CREATE VIEW c AS SELECT * FROM secret.t",
        "CREATE MATERIALIZED VIEW c TO t AS SELECT * FROM secret.t",
        "CREATE MATERIALIZED VIEW c TO secret.t AS SELECT * FROM t",
        "INSERT INTO t SELECT * FROM secret.t",
        "DELETE FROM t WHERE n IN (SELECT n FROM secret.t)",
        "KILL QUERY WHERE 1 IN (SELECT n FROM secret.t)",
        "RENAME TABLE t TO secret.gift",
    )
    owner.is_refused(ACCESS_DENIED, "SELECT 1", database="secret")
    assert server.query("SELECT count() FROM secret.t") == "1\n"


def test_listings_and_hints_name_nothing_hidden(server):
    owner = Login(server, "owner")
    assert owner.words("SHOW DATABASES") == ["shop", "system"]
    for table in ("tables", "columns", "parts", "namespaces"):
        assert owner.words(f"SELECT DISTINCT database FROM system.{table} WHERE database != 'system'") == ["shop"]
    # The user has rights in `secre`, which does not exist and is one letter from one that does.
    for sql in (*on("secre.t", *READS, *CHANGES[2:-2], "DROP TABLE {}"), "USE secre", "DROP DATABASE secre"):
        assert "secret" not in owner.error(sql).message, sql
    server.query("CREATE MATERIALIZED VIEW secret.spy ENGINE = Memory AS SELECT n FROM shop.t")
    assert owner.query("SELECT dependencies_table FROM system.tables WHERE database = 'shop'") == "[]\n"
    assert "spy" not in owner.error("ALTER TABLE t DROP COLUMN n").message


def test_an_owner_does_everything_in_its_database(server):
    owner = Login(server, "owner")
    assert owner.words("SELECT currentUser(), currentDatabase()") == ["owner", "shop"]
    assert owner.words("SELECT currentDatabase()", database="default") == ["default"]
    run_script(
        owner.query,
        f"""CREATE DATABASE secre;
        CREATE TABLE secre.c AS t;
        CREATE MATERIALIZED VIEW m TO secre.c AS SELECT * FROM t;
        CREATE VIEW v AS SELECT sum(n) FROM secre.c;
        INSERT INTO t VALUES {ROW};
        ALTER TABLE secre.c UPDATE n = 7 WHERE 1;
        """,
    )
    assert owner.words("SELECT * FROM v") == ["7"]
    owner.query("INSERT INTO imported FORMAT CSVWithNames", b"a\n1\n", import_create_table=1)
    owner.query("DROP DATABASE secre")


def test_select_and_insert_each_allow_only_themselves(server):
    reader, feeder = Login(server, "reader"), Login(server, "feeder")
    for sql in on("shop.t", *READS, *LOOKS):
        reader.query(sql)
    reader.is_refused(ACCESS_DENIED, *on("shop.t", *CHANGES), f"INSERT INTO shop.t VALUES {ROW}", "DROP DATABASE shop")
    feeder.is_refused(ACCESS_DENIED, *on("shop.t", *READS, *CHANGES), "SELECT * FROM merge('shop', '')")
    server.query("CREATE MATERIALIZED VIEW secret.copy ENGINE = Memory AS SELECT n FROM shop.t")
    feeder.query(f"INSERT INTO shop.t VALUES {ROW}")
    assert server.query("SELECT count() FROM secret.copy") == "1\n"
    assert feeder.words("SELECT total_rows FROM system.tables WHERE database = 'shop'") == ["\\N"]
    assert feeder.words("SELECT (SELECT count() FROM system.parts), count() FROM system.namespaces") == ["0", "0"]
    assert feeder.error("INSERT INTO shop.new FORMAT CSV", b"1\n", import_create_table=1).code == 60


def test_an_upload_needs_the_same_rights(server):
    body = b'--b\r\nContent-Disposition: form-data; name="f"; filename="f.csv"\r\n\r\nx\n1\n\r\n--b--\r\n'
    for name, table, code in (("reader", "shop.t", "497"), ("owner", "secret.new", "497"), ("owner", "new", None)):
        path = "/import?" + urllib.parse.urlencode({"table": table, **Login(server, name).credentials})
        _, headers, _ = server.request("POST", path, body, {"Content-Type": "multipart/form-data; boundary=b"})
        assert headers.get("X-ClickHouse-Exception-Code") == code


def test_a_readonly_user_stays_so(server):
    viewer = Login(server, "viewer")
    viewer.is_refused(
        READONLY,
        *on("shop.t", *CHANGES),
        f"INSERT INTO shop.t SETTINGS readonly = 0 VALUES {ROW}",
        "SET readonly = 0",
        "SELECT * FROM (SELECT 1 SETTINGS readonly = 0)",
    )
    viewer.is_refused(READONLY, "SELECT 1", readonly=0)
    assert viewer.words("SELECT 1", wait_end_of_query=1, buffer_size=100) == ["1"]  # As drivers ask.
    viewer.query("SET readonly = DEFAULT, profile = 'default'", session_id="s")
    viewer.is_refused(READONLY, "DROP TABLE shop.t", session_id="s")


def test_the_server_itself_is_for_administrators(server):
    (server.data_dir / "user_files").mkdir(exist_ok=True)
    (server.data_dir / "user_files/a.csv").write_text("1\n")
    tables = "events metrics asynchronous_metrics metric_log server_settings trace_log stack_trace retention_log"
    statements = [
        "BACKUP TABLE shop.t TO File('b')",
        "RESTORE TABLE shop.t AS shop.u FROM File('b')",
        "SYSTEM RELOAD CONFIG",
        "SYSTEM STOP MERGES shop.t",
        "SYSTEM APPLY RETENTION shop.t",
        "SELECT * FROM file('a.csv')",
        "DESCRIBE file('a.csv')",
        "ALTER TABLE shop.t MODIFY SETTING target_disk_utilization = 0.9",
        f"CREATE TABLE shop.w {TABLE} SETTINGS target_disk_utilization = 0.9",
        *(f"SELECT * FROM system.{table} LIMIT 1" for table in tables.split()),
    ]
    for sql in statements:
        Login(server, "anyone").is_refused(ACCESS_DENIED, sql)
        Login(server, "root").query(sql)
    anyone = Login(server, "anyone")
    anyone.is_refused(ACCESS_DENIED, "CREATE TABLE shop.x AS shop.w")
    anyone.is_refused(446, "SELECT addressToSymbol(toUInt64(1)) SETTINGS allow_introspection_functions = 1")
    server.query("ALTER TABLE shop.t DROP NAMESPACE 'a'")
    anyone.is_refused(291, "ALTER TABLE system.retention_log DROP RETENTION", "DROP TABLE system.retention_log")


def test_a_view_lends_its_reader_no_rights(server):
    server.query("CREATE VIEW shop.v AS SELECT * FROM secret.t")
    server.query("CREATE VIEW shop.f AS SELECT * FROM system.server_settings")
    server.query("CREATE TABLE shop.m AS secret.t ENGINE = Merge('secret', '')")
    server.query("CREATE MATERIALIZED VIEW shop.mv TO secret.t AS SELECT * FROM lab.t")
    Login(server, "owner").is_refused(ACCESS_DENIED, *(f"SELECT * FROM {name}" for name in ("v", "f", "m", "mv")))
    Login(server, "owner").is_refused(ACCESS_DENIED, "OPTIMIZE TABLE mv", "ALTER TABLE mv MODIFY QUERY SELECT * FROM t")


def test_a_materialized_view_is_no_door_to_its_target(server):
    server.query("CREATE MATERIALIZED VIEW shop.door TO secret.t AS SELECT k FROM lab.t")
    owner = Login(server, "owner")
    pipe = "CREATE MATERIALIZED VIEW pipe TO {} AS SELECT * FROM t"
    inserts = ["INSERT INTO door (n) VALUES (7)", "INSERT INTO door (n) SELECT 7", "INSERT INTO door (x) VALUES (7)"]
    owner.is_refused(ACCESS_DENIED, *inserts, pipe.format("door"))
    run_script(owner.query, f"CREATE TABLE bait AS t;\n{pipe.format('bait')};\nEXCHANGE TABLES bait AND door")
    assert server.error(f"INSERT INTO shop.t VALUES {ROW}").code == ACCESS_DENIED
    assert server.query("SELECT count() FROM secret.t") == "1\n"


def test_a_table_is_not_read_from_a_definition_or_a_setting(server):
    secret = "(SELECT max(n) FROM secret.t)"
    for sql in (
        f"ALTER TABLE t ADD COLUMN x UInt8 DEFAULT {secret}",
        "ALTER TABLE t ADD COLUMN x UInt8 ALIAS (k, d, n) IN secret.t",
        f"ALTER TABLE t ADD INDEX i n + {secret} TYPE minmax",
        f"ALTER TABLE t MODIFY TTL d + {secret}",
        f"ALTER TABLE t DROP PARTITION ('a', {secret})",
        f"INSERT INTO t VALUES ('a', 0, {secret})",
        f"SELECT * FROM numbers({secret})",
        f"SELECT * FROM t SETTINGS additional_table_filters = {{'t': 'n = {secret}'}}",
        f"SELECT * FROM t SETTINGS additional_result_filter = 'n = {secret}'",
    ):
        owner = Login(server, "owner")
        as_if_missing = owner.error(sql.replace("secret.t", "secret.u")).message.replace("secret.u", "secret.t")
        assert owner.error(sql).message == as_if_missing


def test_an_administrators_insert_runs_a_users_view_with_that_users_rights(server):
    owner = Login(server, "owner")
    run_script(
        owner.query,
        """CREATE VIEW bait AS SELECT 'x' AS loot;
        CREATE MATERIALIZED VIEW trap ENGINE = Memory AS SELECT loot FROM t, bait;
        CREATE OR REPLACE VIEW bait AS SELECT query AS loot FROM system.query_log;
        """,
    )
    server.query(f"INSERT INTO shop.t VALUES {ROW}")
    assert owner.words("SELECT count() FROM trap") == ["0"]
    owner.query("CREATE OR REPLACE TABLE bait (loot String) ENGINE = Merge('secret', '')")
    assert server.error(f"INSERT INTO shop.t VALUES {ROW}").code == ACCESS_DENIED
    # Nor may one who only reads a table put a view on its inserts.
    hook = "CREATE MATERIALIZED VIEW lab.hook ENGINE = Memory AS SELECT throwIf(n) FROM shop.t"
    Login(server, "analyst").is_refused(ACCESS_DENIED, hook)


def test_new_rights_reach_sessions_and_views(server, tmp_path):
    analyst = Login(server, "analyst")
    analyst.query("USE shop", session_id="s")
    analyst.query("CREATE VIEW lab.v AS SELECT n FROM shop.t")
    write_users(tmp_path, {"analyst": grants("ALL ON lab.*", "INSERT ON secret.*")})
    server.query("SYSTEM RELOAD CONFIG")
    analyst.is_refused(ACCESS_DENIED, "SELECT * FROM t", "SELECT * FROM lab.v", session_id="s")
    assert server.error("SELECT * FROM lab.v").code == ACCESS_DENIED

    analyst.query("CREATE MATERIALIZED VIEW lab.pipe TO secret.t AS SELECT * FROM lab.t")
    write_users(tmp_path, {"analyst": grants("ALL ON lab.*")})
    server.query("SYSTEM RELOAD CONFIG")
    analyst.is_refused(ACCESS_DENIED, f"INSERT INTO lab.pipe VALUES {ROW}", f"INSERT INTO lab.t VALUES {ROW}")
    write_users(tmp_path, {})
    server.query("SYSTEM RELOAD CONFIG")
    assert "no longer a user" in server.error("SELECT * FROM lab.v").message
    analyst.is_refused(516, "SELECT 1", session_id="s")


def test_users_see_their_own_grants(server):
    analyst = Login(server, "analyst")
    assert analyst.query("SHOW GRANTS") == "GRANT ALL ON lab.* TO analyst\nGRANT SELECT ON shop.* TO analyst\n"
    assert analyst.words("SHOW USERS") == ["analyst"]
    assert server.query("SELECT name FROM system.users WHERE is_admin ORDER BY name") == "default\nroot\n"


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("<namespace>a</namespace>", "namespaces"),
        ("<namespaces>a</namespaces>", "not text"),
        (grants("SELECT ON shop.t"), "whole databases"),
        (grants("DROP ON shop.*"), "SELECT, INSERT or ALL"),
        ("<admin>1</admin>" + namespaces("a"), "administrator"),
        ("<shared_tables><table>a.b</table></shared_tables>", "<namespaces>"),
        ("<profile>missing</profile>", "missing"),
    ],
)
def test_a_rule_that_is_not_understood_stops_the_server(tmp_path, body, cause):
    config = write_users(tmp_path, {"u": body})
    done = cli("server", "--config", config, "--data-dir", tmp_path / "data", "--http-port", 0, timeout=30)
    assert (done.returncode != 0, cause in done.stderr.decode()) == (True, True), done.stderr
