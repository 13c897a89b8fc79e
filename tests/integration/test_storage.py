"""What is stored survives restarts, kills, damage and full disks, and what failed leaves nothing behind."""

import itertools
import resource
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.harness.raw_http import post, send
from tests.harness.server import DISCONNECTED
from tests.harness.waiting import wait_until

CREATE = "CREATE TABLE {} (batch UInt32, n UInt32, noise UInt32) ENGINE = MergeTree PARTITION BY n % 2 ORDER BY n"
SMALL, LARGE = 10, 100_000  # Rows whose parts ride in the log, and rows whose parts get files at once.
LAST_ROW = b"1000000000,1000000000,1000000000\n"


def insert(batch, rows, table="t"):
    return f"INSERT INTO {table} SELECT {batch}, number, rand() FROM numbers({rows})"


def batches(server, table="t"):
    rows = server.rows(f"SELECT batch, count() FROM {table} GROUP BY batch")
    return {int(batch): int(count) for batch, count in rows}


def unfinished_upload(server):
    """Sends all but LAST_ROW. That is more than the sockets can buffer, so the insert has begun when it returns."""
    rows = LAST_ROW * 1_000_000
    return send(server, post(f"Content-Length: {len(rows) + len(LAST_ROW)}", rows, "INSERT INTO t FORMAT CSV"))


def part_files(server):
    return sorted(server.data_dir.glob("tables/*/*.part"))


@pytest.fixture
def server(server):
    server.query(CREATE.format("t"))
    return server


@pytest.mark.parametrize("kill", [False, True])
def test_the_catalog_and_the_rows_survive_a_restart(server, kill):
    for sql in (
        "CREATE DATABASE `../kept`",
        "CREATE DATABASE gone",
        "CREATE TABLE `../kept`.`a/b` ENGINE = MergeTree PARTITION BY s ORDER BY s AS SELECT '../x' AS s",
        CREATE.format("gone.t"),
        "DROP DATABASE gone",
        insert(1, LARGE),
        "TRUNCATE t",
        insert(2, SMALL),
        insert(3, LARGE),
    ):
        server.query(sql)
    for _ in range(2):
        server.restart(kill=kill)
        assert server.query("SHOW DATABASES") == "../kept\ndefault\nsystem\n"
        assert server.query("SELECT * FROM `../kept`.`a/b`") == "../x\n"
        assert batches(server) == {2: SMALL, 3: LARGE}


def test_show_create_table_gives_a_statement_that_makes_the_same_table(server):
    statement = """CREATE TABLE default.`odd name`
(
    `a` UInt8,
    `b c` Nullable(String) DEFAULT toString(a + 1) COMMENT 'it\\'s' CODEC(ZSTD(1))
)
ENGINE = MergeTree
PARTITION BY a % 2
PRIMARY KEY a
ORDER BY (a, `b c`)
SETTINGS allow_nullable_key = 1, index_granularity = 8192
COMMENT 'a table'
"""
    server.query(statement)
    server.restart()
    assert server.query("SHOW CREATE TABLE `odd name` FORMAT TabSeparatedRaw") == statement


@pytest.mark.parametrize(
    ("sql", "code", "words"),
    [
        ("CREATE TABLE u (a UInt8) ENGINE = CollapsingMergeTree ORDER BY a", 48, "CollapsingMergeTree"),
        ("CREATE TABLE u (a UInt8 CODEC(AES_128_GCM_SIV)) ORDER BY a", 48, "AES_128_GCM_SIV"),
        ("CREATE TABLE system.u (a UInt8) ORDER BY a", 291, "system"),
        ("CREATE TABLE u AS nowhere", 60, "nowhere"),
        ("INSERT INTO system.one VALUES (1)", 291, "system"),
        ("DROP DATABASE system", 291, "system"),
        ("DROP DATABASE default", 36, "default"),
        ("INSERT INTO defualt.t VALUES (1, 1, 1)", 81, "'default'"),
        ("INSERT INTO t (nosie) VALUES (1)", 16, "'noise'"),
    ],
)
def test_a_refusal_names_its_cause(server, sql, code, words):
    error = server.error(sql)
    assert error.code == code
    assert words in error.message


def test_after_a_kill_each_insert_is_whole_or_absent_and_whole_if_acknowledged(server):
    numbers, acknowledged = itertools.count(), set()

    def size_of(batch):
        return LARGE if batch % 5 == 0 else SMALL

    def keep_inserting(killed):
        try:
            for batch in numbers:
                server.query(insert(batch, size_of(batch)))
                acknowledged.add(batch)
        except DISCONNECTED:
            assert killed.is_set()

    for round_number in range(1, 4):
        killed = threading.Event()
        with ThreadPoolExecutor(3) as pool:
            writers = [pool.submit(keep_inserting, killed) for _ in range(3)]
            try:
                wait_until(lambda wanted=20 * round_number: len(acknowledged) >= wanted)
            finally:
                killed.set()
                server.kill()
        for writer in writers:
            writer.result()
        server.start()
        found = batches(server)
        assert acknowledged <= found.keys()
        assert found == {batch: size_of(batch) for batch in found}


def test_keys_keep_their_time_zone_when_the_servers_changes(start_server):
    server = start_server(timezone="Asia/Tokyo")
    server.query("CREATE TABLE days (at DateTime) ENGINE = MergeTree PARTITION BY toDate(at) ORDER BY toHour(at)")
    server.query("INSERT INTO days SELECT number * 3600 FROM numbers(72)")
    server.stop()
    moved = start_server(data_dir=server.data_dir, timezone="UTC")
    assert (
        moved.query("SELECT count(), min(at) FROM days WHERE toDate(at) = '1970-01-02'") == "24\t1970-01-02 00:00:00\n"
    )
    assert moved.query("SELECT count() FROM days WHERE toHour(at) = 20") == "3\n"


def test_a_large_insert_keeps_its_order_in_few_parts_under_a_small_memory_limit(server):
    server.query("CREATE TABLE log (n UInt64, text String) ENGINE = MergeTree ORDER BY tuple()")
    server.query("INSERT INTO log SELECT number, toString(number) FROM numbers(5000000)", max_memory_usage=150_000_000)
    assert 1 < int(server.query("SELECT count() FROM system.parts WHERE table = 'log'")) < 50
    expected = "".join(f"{n}\n" for n in range(0, 5_000_000, 10_000))
    assert server.query("SELECT n FROM log WHERE n % 10000 = 0", max_threads=1) == expected


@pytest.mark.parametrize("statement", ["INSERT INTO t", CREATE.format("u") + " AS"])
def test_a_statement_that_fails_late_leaves_no_file_and_no_table(server, statement):
    select = "SELECT intDiv(1, 2999999 - number), number, rand() FROM numbers(3000000)"
    assert server.error(f"{statement} {select}", max_memory_usage=100_000_000).code == 153
    wait_until(lambda: not part_files(server), "the files to go")
    assert server.query("SHOW TABLES") == "t\n"


@pytest.mark.parametrize("statement", ["TRUNCATE t", "DROP TABLE t"])
def test_dropped_parts_lose_their_files(server, statement):
    server.query(insert(1, LARGE))
    assert batches(server) == {1: LARGE}
    assert part_files(server)
    server.query(statement)
    wait_until(lambda: not part_files(server), "the files to go")


def test_an_insert_into_a_table_that_is_replaced_meanwhile_fails(server):
    with unfinished_upload(server) as upload:
        server.query(CREATE.format("t").replace("CREATE", "CREATE OR REPLACE"))
        upload.sendall(LAST_ROW)
        assert b"X-ClickHouse-Exception-Code: 218" in upload.recv(4096)
    assert batches(server) == {}


def test_a_damaged_manifest_disables_only_its_table_which_can_be_dropped(server):
    server.query(insert(1, SMALL))
    server.stop()
    (manifest,) = server.data_dir.glob("tables/*/manifest")
    manifest.write_bytes(manifest.read_bytes()[:-1])
    server.start()
    server.query(CREATE.format("other"))
    server.query(insert(2, SMALL, "other"))
    for sql in ("SELECT count() FROM t", insert(3, SMALL)):
        assert str(manifest) in server.error(sql).message
    assert server.query("SHOW TABLES") == "other\nt\n"
    assert server.query("SELECT sum(rows) FROM system.parts") == f"{SMALL}\n"
    server.query("DROP TABLE t")
    wait_until(lambda: not manifest.parent.exists(), "the folder to go")


def test_a_missing_part_file_gives_an_error_that_names_it(server):
    server.query(insert(1, LARGE))
    missing = part_files(server)[0]
    missing.unlink()
    message = server.error("SELECT sum(noise) FROM t").message
    assert str(missing) in message
    assert "default.t" in message


def test_an_insert_that_does_not_fit_fails_whole_and_the_next_one_works(server):
    server.query(insert(1, SMALL))
    usual = resource.prlimit(server.pid, resource.RLIMIT_FSIZE)
    resource.prlimit(server.pid, resource.RLIMIT_FSIZE, (20_000, usual[1]))
    assert ".part: File too large" in server.error(insert(2, LARGE)).message
    assert "commit.log: File too large" in server.error(insert(3, 10_000)).message
    resource.prlimit(server.pid, resource.RLIMIT_FSIZE, usual)
    server.query(insert(4, LARGE))
    server.restart(kill=True)
    assert batches(server) == {1: SMALL, 4: LARGE}


@pytest.mark.parametrize("kill", [False, True])
def test_alterations_renames_and_tokens_survive_a_restart(server, kill):
    server.query(insert(1, SMALL), insert_deduplication_token="once")
    server.query("ALTER TABLE t ADD COLUMN added DateTime DEFAULT now() + batch, RENAME COLUMN batch TO number")
    server.query("ALTER TABLE t DROP PARTITION 1")
    server.query("CREATE DATABASE other")
    server.query("RENAME TABLE t TO other.u")
    before = server.query("SELECT * FROM other.u")
    assert server.query("SELECT count() FROM other.u WHERE added BETWEEN now() - 600 AND now() + 1") == "5\n"
    server.restart(kill=kill)
    server.query("INSERT INTO other.u (n) VALUES (0)", insert_deduplication_token="once")
    assert server.query("SELECT * FROM other.u") == before
    assert server.query("SHOW TABLES") == ""


def test_a_rename_that_fails_halfway_renames_nothing(server):
    assert server.error("RENAME TABLE t TO u, nowhere TO v").code == 60
    assert server.query("SHOW TABLES") == "t\n"


@pytest.mark.parametrize("partition", ["256", "'256'", "0.5", "'zero'", "NULL"])
def test_a_partition_value_that_does_not_fit_the_key_drops_nothing(server, partition):
    server.query(insert(1, SMALL))
    server.error(f"ALTER TABLE t DROP PARTITION {partition}")
    assert batches(server) == {1: SMALL}


def test_an_insert_under_way_follows_its_table_through_an_alter_and_a_rename(server):
    with unfinished_upload(server) as upload:
        server.query("ALTER TABLE t DROP COLUMN noise, ADD COLUMN noise String DEFAULT 'new'")
        server.query("RENAME TABLE t TO u")
        upload.sendall(LAST_ROW)
        assert upload.recv(4096).startswith(b"HTTP/1.1 200")
    assert server.query("SELECT noise, count() FROM u GROUP BY noise") == "new\t1000001\n"


def test_moving_a_column_of_the_partition_key_changes_no_answer(server):
    columns = "a UInt32, b UInt32, s String"
    server.query(
        f"CREATE TABLE m ({columns}) ENGINE = MergeTree PARTITION BY (intDiv(a, 10), b % 2, s < 'z') ORDER BY a"
    )
    for rows, move in enumerate(["b UInt32 FIRST", "s String FIRST", "a UInt32 AFTER s"], 1):
        server.query("INSERT INTO m (a, b, s) VALUES (1, 1000, 'x')")
        server.query(f"ALTER TABLE m MODIFY COLUMN {move}")
        for step in (lambda: None, lambda: server.query("OPTIMIZE TABLE m FINAL"), server.restart):
            step()
            assert server.query("SELECT count() FROM m WHERE a = 1 AND b = 1000 AND s = 'x'") == f"{rows}\n"
