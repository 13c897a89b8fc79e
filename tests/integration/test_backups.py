"""CHECK TABLE finds damage, DETACH PART sets it aside, and a backup brings a table back."""

import fcntl
import threading

import pytest

from tests.harness.waiting import wait_until

CREATE = "CREATE TABLE {} (p UInt8, n UInt64, s String) ENGINE = MergeTree PARTITION BY p ORDER BY n"
LARGE = "INSERT INTO {} SELECT 1, number, toString(rand64()) FROM numbers(20000)"


@pytest.fixture
def parts(server):
    """The names of table t's parts: one that has a file, and one that is still only in the log."""
    server.query(CREATE.format("t"))
    server.query(LARGE.format("t"))
    server.query("INSERT INTO t VALUES (2, 0, 'small')")
    return server.query("SELECT name FROM system.parts WHERE table = 't' ORDER BY partition").split()


def flip(path):
    content = bytearray(path.read_bytes())
    content[len(content) // 2] ^= 1
    path.write_bytes(content)


def file_of(server, part):
    return next(server.data_dir.glob(f"tables/*/{part}.part"))


@pytest.mark.parametrize("damage", [flip, lambda path: path.write_bytes(b"STOA"), lambda path: path.unlink()])
def test_a_damaged_part_is_found_set_aside_and_repaired(server, parts, damage):
    large, small = parts
    assert server.rows("CHECK TABLE t") == [[large, "1", ""], [small, "1", ""]]
    rows = server.query("SELECT * FROM t ORDER BY p, n")
    sound = file_of(server, large).read_bytes()
    damage(file_of(server, large))
    verdicts = server.rows("CHECK TABLE t")
    assert [verdict[1] for verdict in verdicts] == ["0", "1"]
    assert f"part {large}" in verdicts[0][2]
    assert server.query("CHECK TABLE t", check_query_single_value_result=1) == "0\n"
    assert f"part {large}" in server.error("BACKUP TABLE t TO File('b')").message
    assert not list(server.data_dir.glob("backups/*"))

    server.query(f"ALTER TABLE t DETACH PART '{large}'")
    assert server.query("SELECT s FROM t") == "small\n"
    assert f"{large}.detached" in server.error(f"ALTER TABLE t ATTACH PART '{large}'").message
    (server.data_dir / server.query("SELECT path FROM system.detached_parts").strip()).write_bytes(sound)
    server.query(f"ALTER TABLE t ATTACH PART '{large}'")
    assert server.query("SELECT * FROM t ORDER BY p, n") == rows


def test_detached_parts_survive_crashes_and_changes_and_attach_once(server, parts):
    for part in parts:
        server.query(f"ALTER TABLE t DETACH PART '{part}'")
    server.query("ALTER TABLE t ADD COLUMN added UInt8 DEFAULT 7")
    server.query("TRUNCATE TABLE t")
    server.query("CREATE TABLE copy AS t")
    server.restart(kill=True)
    server.restart()
    assert server.rows("SELECT table, rows FROM system.detached_parts ORDER BY rows") == [["t", "1"], ["t", "20000"]]
    for part in parts:
        server.query(f"ALTER TABLE t ATTACH PART '{part}'")
        assert server.error(f"ALTER TABLE t ATTACH PART '{part}'").code == 233
    wait_until(lambda: not list(server.data_dir.rglob("*.detached")))
    server.restart(kill=True)
    assert server.query("SELECT count(), min(added) FROM t") == "20001\t7\n"


def test_parts_that_cannot_be_moved_are_refused(server, parts):
    assert server.error("ALTER TABLE t DETACH PART '../1'").code == 233
    assert server.error("ALTER TABLE t DETACH PART '999'").code == 232
    server.query(f"ALTER TABLE t DETACH PART '{parts[0]}'")
    server.query("ALTER TABLE t MODIFY COLUMN s Nullable(String)")
    assert "Column s is Nullable(String)" in server.error(f"ALTER TABLE t ATTACH PART '{parts[0]}'").message
    server.query("DROP TABLE t")
    wait_until(lambda: not list(server.data_dir.rglob("*.detached")))


@pytest.mark.usefixtures("parts")
def test_a_table_comes_back_with_its_rows_and_definition(server):
    server.query("ALTER TABLE t ADD COLUMN added UInt64 DEFAULT n + 1")
    rows, definition = server.query("SELECT * FROM t ORDER BY p, n"), server.query("SHOW CREATE TABLE t")
    assert server.rows("BACKUP TABLE t TO File('first')")[0][1] == "BACKUP_CREATED"
    assert server.error("BACKUP TABLE t TO File('first')").code == 598
    assert server.error("RESTORE TABLE t FROM File('first')").code == 608
    server.query("RESTORE TABLE t AS copy FROM File('first')")
    server.query("DROP TABLE t")
    assert server.rows("RESTORE TABLE t FROM File('first')")[0][1] == "RESTORED"
    server.restart(kill=True)
    assert server.query("SHOW CREATE TABLE t") == definition
    assert server.query("SELECT * FROM t ORDER BY p, n") == server.query("SELECT * FROM copy ORDER BY p, n") == rows
    assert server.query("SELECT s FROM t WHERE p = 2") == "small\n"


def test_a_database_moves_to_another_server_whole_or_not_at_all(start_server, tmp_path):
    source, target = (start_server(backups_allowed_path=tmp_path / "shared") for _ in range(2))
    source.query("CREATE DATABASE d")
    source.query(CREATE.format("d.t"))
    source.query(LARGE.format("d.t"))
    source.query(
        "CREATE TABLE d.`a/b` (tenant String, day Date) ENGINE = MergeTree PARTITION BY (tenant, day) ORDER BY day"
    )
    source.query("ALTER TABLE d.`a/b` SET RETENTION 3 DAY FOR NAMESPACE 'x'")
    source.query("CREATE TABLE d.whole AS d.t ENGINE = Merge('d', '^t$')")
    source.query("BACKUP DATABASE d TO File('d')")

    (part,) = (tmp_path / "shared/d").glob("*.part")
    for file in (part, tmp_path / "shared/d/manifest"):
        flip(file)
        assert target.error("RESTORE DATABASE d FROM File('d')").code == 601
        assert target.query("EXISTS DATABASE d") == "0\n"
        flip(file)
    target.query("RESTORE DATABASE d FROM File('d')")
    target.query("RESTORE DATABASE d AS e FROM File('d')")
    target.query("RESTORE TABLE d.t AS t FROM File('d')")
    target.restart()
    assert [target.query(f"SELECT count() FROM {name}") for name in ("d.whole", "e.t", "t")] == ["20000\n"] * 3
    assert "RETENTION 3 DAY" in target.query("SHOW CREATE TABLE e.`a/b`")


@pytest.mark.usefixtures("parts")
def test_backups_stay_in_their_folder(server, tmp_path):
    for name in ("", "..", "../out", tmp_path / "out", "a\\0b", "x" * 300):
        assert server.error(f"BACKUP TABLE t TO File('{name}')").code == 36
        assert server.error(f"RESTORE TABLE t AS u FROM File('{name}')").code == 36
    assert server.error("BACKUP TABLE t TO File('b.zip')").code == 48
    assert server.error("RESTORE TABLE t AS u FROM File('none')").code == 599
    assert server.error("BACKUP TABLE t TO File('b')", readonly=1).code == 164
    server.query("BACKUP TABLE t TO File('b')")
    assert server.error("RESTORE TABLE other FROM File('b')").code == 60


@pytest.mark.usefixtures("parts")
@pytest.mark.parametrize("occasion", ["start", "backup"])
def test_what_a_crashed_backup_left_is_deleted_unless_another_server_writes_it(server, occasion):
    root = server.data_dir / "backups"
    for name in (".unfinished-crashed", ".unfinished-busy", "other"):
        (root / name).mkdir(parents=True)
        (root / name / "1.part").write_text("rows")
    with (root / ".unfinished-busy" / "manifest").open("w") as manifest:
        fcntl.flock(manifest, fcntl.LOCK_EX)
        server.restart(kill=True) if occasion == "start" else server.query("BACKUP TABLE t TO File('b')")
    assert {path.name for path in root.iterdir()} - {"b"} == {".unfinished-busy", "other"}


def test_a_backup_under_inserts_and_merges_holds_whole_inserts(server):
    server.query(CREATE.format("t"))
    stop = threading.Event()

    def write():
        while not stop.is_set():
            server.query("INSERT INTO t SELECT number % 2, number, '' FROM numbers(10)")
            server.query("OPTIMIZE TABLE t")

    writer = threading.Thread(target=write)
    writer.start()
    try:
        for index in range(10):
            server.query(f"BACKUP TABLE t TO File('{index}')")
            server.query(f"RESTORE TABLE t AS t{index} FROM File('{index}')")
            assert server.query(f"SELECT sum(p) * 2 = count() AND count() % 10 = 0 FROM t{index}") == "1\n"
    finally:
        stop.set()
        writer.join()
