"""file() reads what `stoa import` does, and a server's stays inside user_files_path."""

import gzip

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.harness.server import cli


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "files/deep/er").mkdir(parents=True)
    (tmp_path / "files/a1.csv").write_text("id;kg\n1;2,5\n")
    (tmp_path / "files/deep/er/a2.csv").write_bytes(gzip.compress(b"kg;id\n4;2\n"))
    (tmp_path / "files-too").mkdir()
    (tmp_path / "files-too/secret.csv").write_text("hidden\n")
    return tmp_path / "files"


def test_globs_structures_and_file_names(start_server, folder):
    server = start_server(user_files_path=folder)
    assert [row[:2] for row in server.rows("DESCRIBE file('a1.csv')")] == [["id", "Int64"], ["kg", "Float64"]]
    assert server.query("SELECT kg, _file FROM file('**/a{1..2}.csv')") == "2.5\ta1.csv\n4\ta2.csv\n"
    assert server.query(f"SELECT * FROM file('{folder}/a1.csv', 'CSV', 'kg Decimal(9, 2), id UInt8')") == "2.5\t1\n"
    assert server.query("SELECT count() FROM file('none*', CSV, 's String')") == "0\n"
    assert server.query("SELECT kg FROM 'a1.csv'") == "2.5\n"
    assert server.query("SELECT (SELECT count() FROM file('a1.csv', 'LineAsString')) FROM file('a1.csv')") == "2\n"
    server.query("CREATE TABLE t ENGINE = MergeTree ORDER BY id AS SELECT * FROM file('**.csv')")
    assert server.query("SELECT sum(kg) FROM t") == "6.5\n"
    assert [server.error(f"SELECT * FROM file('{path}')").code for path in ("none", "none*", "deep")] == [107, 636, 79]


def test_a_server_reads_nothing_outside_its_folder(start_server, folder):
    outside = folder.with_name("files-too")
    (folder / "link.csv").symlink_to(outside / "secret.csv")
    (folder / "door").symlink_to(outside)
    server = start_server(user_files_path=folder)
    paths = [
        f"{outside}/secret.csv",
        "../files-too/secret.csv",
        "../files-too/none.csv",
        "link.csv",
        "l*.csv",
        "door/*",
    ]
    for path in [*paths, "{..,x}/files-too/*", "none/../door/secret.csv", "d*/secret.csv"]:
        assert server.error(f"SELECT * FROM file('{path}', 'CSV', 's String')").code == 291, path
    assert cli("local", "--query", f"SELECT * FROM file('{folder}/link.csv', 'CSV', 's String')").stdout == b"hidden\n"


def test_parquet_row_groups_are_skipped(start_server, folder):
    pq.write_table(pa.table({"n": range(1000), "s": ["abc"] * 1000}), folder / "p", row_group_size=100)
    server = start_server(user_files_path=folder)
    query = "SELECT sum(length(s)) FROM file('p') WHERE n >= 950"
    assert server.query(query, max_rows_to_read=100) == "150\n"
    assert server.query("SELECT count() FROM file('p')") == "1000\n"
