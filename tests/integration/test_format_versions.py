"""A data directory of every format version that has been released still opens, with the same rows.

For a new version N, run `python -m tests.integration.test_format_versions N` and commit the archive that it writes.
"""

import shutil
import sys
import tarfile
import tempfile
from pathlib import Path

import pytest

from tests.harness.server import ROOT, Server

ARCHIVES = ROOT / "tests/data"
ROWS = """SELECT if(number % 1000 = 0, 'rare', 'common') AS tenant, toDate('2024-02-29') AS day, number AS n,
    toDateTime(1700000000 + intDiv(number, 3), 'UTC') AS at, toInt16(number * number % 251 - 99) AS packed,
    if(number % 500 = 7, -1, 0) AS sparse, intDiv(number, 700) % 3 AS runs, number % 5 * 1000000007 AS coded,
    number % 7 / 4 AS ratio, number % 2 = 0 AS flag, if(number % 3 = 0, NULL, toString(number % 4)) AS label,
    toString(number * 7) AS text FROM numbers({})"""
# Since version 2: wide types, floats as decimals, front-coded strings, skip indexes, engines and views.
LATER_ROWS = """SELECT number AS n, toDecimal128(number, 20) AS wide,
    toUUID('61f0c404-5cb3-11e7-907b-a6006ad3dba0') AS id,
    toDateTime64(1700000000 + number, 3, 'UTC') AS at, intHash32(number) % 100000 / 100 AS price,
    concat('https://example.org/some/long/path/', toString(number % 3000)) AS url, map('k', [number]) AS nested
    FROM numbers(9000)"""


def write_later_features(server: Server) -> None:
    server.query(f"CREATE TABLE d.later ENGINE = ReplacingMergeTree ORDER BY n AS {LATER_ROWS} LIMIT 0")
    server.query("ALTER TABLE d.later ADD INDEX urls url TYPE bloom_filter GRANULARITY 1")
    server.query(
        "CREATE MATERIALIZED VIEW d.total ENGINE = SummingMergeTree ORDER BY k AS SELECT 1 AS k, n FROM d.later"
    )
    server.query(f"INSERT INTO d.later {LATER_ROWS}")


def check_later_features(server: Server) -> None:
    assert server.rows("SELECT * FROM d.later FINAL ORDER BY n") == server.rows(LATER_ROWS)
    assert server.query("SELECT count() FROM d.later WHERE url = 'https://example.org/some/long/path/7'") == "3\n"
    server.query("INSERT INTO d.later (n) VALUES (1)")
    assert server.query("SELECT n FROM d.total FINAL") == f"{sum(range(9000)) + 1}\n"


def write_directory(path: Path) -> None:
    """Leaves manifests, part files, a detached part, a backup, and commits that only the log holds."""
    with Server(path) as server:
        server.query("CREATE DATABASE d")
        server.query(
            f"CREATE TABLE d.t ENGINE = MergeTree PARTITION BY (tenant, day) ORDER BY n AS {ROWS.format(9000)}"
        )
        server.query("ALTER TABLE d.t SET RETENTION 100 YEAR")
        server.query("BACKUP TABLE d.t TO File('b')")
        rare = server.query("SELECT name FROM system.parts WHERE table = 't' AND rows = 9").strip()
        server.query(f"ALTER TABLE d.t DETACH PART '{rare}'")
        write_later_features(server)
        server.restart()
        server.query("ALTER TABLE d.t ADD COLUMN added UInt64 DEFAULT n + 1")
        server.query("CREATE TABLE logged (s String) ENGINE = MergeTree ORDER BY s")
        server.query("INSERT INTO logged VALUES ('in the log')", insert_deduplication_token="once")
        server.kill()


@pytest.mark.parametrize("version", [1, 2])
def test_an_earlier_directory_opens(start_server, tmp_path, version):
    with tarfile.open(ARCHIVES / f"format-{version}.tar.gz") as archive:
        for member in filter(tarfile.TarInfo.isfile, archive):
            (tmp_path / member.name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / member.name).write_bytes(archive.extractfile(member).read())
    server = start_server(data_dir=tmp_path)

    server.query("INSERT INTO logged VALUES ('again')", insert_deduplication_token="once")
    assert server.query("SELECT * FROM logged") == "in the log\n"
    assert "RETENTION 100 YEAR" in server.query("SHOW CREATE TABLE d.t")
    server.query("RESTORE TABLE d.t AS restored FROM File('b')")
    server.query(f"ALTER TABLE d.t ATTACH PART '{server.query('SELECT name FROM system.detached_parts').strip()}'")
    rows = server.rows(ROWS.format(9000))
    assert server.rows("SELECT * FROM restored ORDER BY n") == rows
    assert server.rows("SELECT * FROM d.t ORDER BY n") == [[*row, str(n + 1)] for n, row in enumerate(rows)]
    if version >= 2:
        check_later_features(server)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        write_directory(Path(folder))
        shutil.make_archive(str(ARCHIVES / f"format-{int(sys.argv[1])}"), "gztar", folder)
