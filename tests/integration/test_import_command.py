"""`stoa import` does the same through a server and into a data directory."""

import gzip
import os
import pty
import subprocess

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.harness.server import binary, cli

CREATE = "CREATE TABLE t (a Int32, b String) ENGINE = MergeTree ORDER BY a"


class Destination:
    """A server or a data directory."""

    def __init__(self, client, *place):
        self.client, self.place = client, place

    def sql(self, text):
        done = cli(self.client, *self.place, "--query", text)
        assert done.returncode == 0, done.stderr
        return done.stdout.decode()

    def load(self, *args, table="t", stdin=b""):
        done = cli("import", *self.place, "--table", table, *args, stdin=stdin)
        assert done.returncode == 0, done.stderr
        return done.stderr.decode()

    def refusal(self, *args, table="t"):
        done = cli("import", *self.place, "--table", table, *args)
        assert done.returncode == 1
        assert self.sql("SELECT count() FROM t") == "0\n"
        return done.stderr.decode()


@pytest.fixture(params=["--url", "--data-dir"])
def into(request, start_server, tmp_path):
    if request.param == "--url":
        destination = Destination("client", "--url", start_server().url)
    else:
        destination = Destination("local", "--data-dir", tmp_path / "data")
    destination.sql(CREATE)
    return destination


def test_files_of_several_formats_are_one_insert(into, tmp_path):
    (tmp_path / "in-1.csv").write_text("b,a\nx,1")
    (tmp_path / 'in-2 "\\;é.TSV.gz').write_bytes(gzip.compress(b"2\ty\n"))
    (tmp_path / "in-3.jsonl.zst").write_bytes(pa.compress(b'{"a":3,"b":"z"}', "zstd", asbytes=True))
    (tmp_path / "in-4.csv").write_text("")
    pq.write_table(pa.table({"a": [4], "b": ["p"]}), tmp_path / "in-5.parquet")
    assert "Imported 4 rows" in into.load(tmp_path / "in-*")
    into.load("--format", "csv", "--set", "format_csv_delimiter=;", "-", stdin=b"5;s\n")
    into.load("--format", "Parquet", "-", stdin=(tmp_path / "in-5.parquet").read_bytes())
    assert into.sql("SELECT * FROM t ORDER BY a") == "1\tx\n2\ty\n3\tz\n4\tp\n4\tp\n5\ts\n"


def test_an_early_bad_row_in_a_long_upload_is_reported(into, tmp_path):
    good, bad = tmp_path / "good.csv", tmp_path / 'b"ad.csv'
    good.write_text("1,x\n")
    bad.write_bytes(b"1,x\noops,y\n" + b"1,x\n" * 10_000_000)
    assert f"file '{bad}' at line 2, column 'a': 'oops'" in into.refusal(good, bad)


def test_mistakes_are_named(into, tmp_path):
    file = tmp_path / "f.csv"
    file.write_text("a,b,c\n1,x,y\n")
    assert "no column 'c'" in into.refusal(file)
    assert "No such file" in into.refusal(file, tmp_path / "none*.csv")
    assert "is a directory" in into.refusal(tmp_path)
    assert "would overwrite" in into.refusal("--skip-bad-rows", file, file)
    assert "Maybe you meant 'CSV'" in into.refusal("--format", "CSVV", file)
    assert "Imported 1 row " in into.load("--set", "input_format_skip_unknown_fields=1", file)


def test_a_missing_table_is_created_and_bad_rows_are_saved(into, tmp_path):
    bad, data = tmp_path / "bad.tsv", b"day;kg\n2024-01-02;1,5\n2024-02-03;2;9\n;3\n"
    said = into.load(
        "--order-by", "day, kg", "--partition-by", "toYear(day)", "--skip-bad-rows", bad, "-", table="n", stdin=data
    )
    assert "-: CSV, UTF-8, separator ';', header on line 1" in said
    assert "Skipped 1 bad row" in said
    assert into.sql("SELECT * FROM n ORDER BY kg") == "2024-01-02\t1.5\n\\N\t3\n"
    assert into.sql("SELECT sorting_key FROM system.tables WHERE name = 'n'") == "day, kg\n"
    assert bad.read_text().splitlines()[1].split("\t")[1::2] == ["3", "2024-02-03;2;9"]


def test_a_new_table_takes_the_columns_of_parquet(into, tmp_path):
    pq.write_table(pa.table({"a": [4], "b": ["p"]}), tmp_path / "p.parquet")
    (tmp_path / "p.dat").write_bytes(gzip.compress((tmp_path / "p.parquet").read_bytes()))
    into.load(tmp_path / "p.*", table="n")
    assert into.sql("SELECT a, b FROM n") == "4\tp\n4\tp\n"


def test_names_are_text_and_not_sql(into, tmp_path):
    into.sql("CREATE DATABASE `d b`")
    into.sql(CREATE.replace(" t ", " `d b`.`x.\\`y` "))
    into.load("--format", "CSV", "-", table="d b.x.`y", stdin=b"1,x")
    into.load("--format", "CSV", "--database", "d b", "-", table="x.`y", stdin=b"2,y")
    assert into.sql("SELECT count() FROM `d b`.`x.\\`y`") == "2\n"


def test_a_terminal_shows_rows_while_the_import_runs(into):
    try:
        screen, terminal = pty.openpty()
    except OSError:
        pytest.skip("there are no terminals here, as in a chroot without /dev/pts")
    command = [binary(), "import", *into.place, "--table", "t", "--format", "CSV", "-"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=terminal) as process:
        os.close(terminal)
        process.stdin.write(b"1,x\n" * 2_000_000)
        shown = b""
        while b"1048576 rows" not in shown:
            shown += os.read(screen, 4096)
    os.close(screen)
    assert process.returncode == 0
    assert b"MB/s" in shown


def test_malformed_multipart_bodies_load_nothing(server):
    server.query(CREATE)
    part = b'--B\r\nContent-Disposition: form-data; name="f"; filename="f.csv"\r\n\r\n1,x\n\r\n'
    multipart = "multipart/form-data; boundary=B"
    for content_type, body, cause in [
        ("text/csv", b"1,x\n", b"must be multipart"),
        (multipart, part, b"closing boundary"),
        (multipart, part + b'--B\r\nContent-Disposition: form-data; name="f"\r\n\r\n\r\n--B--', b"no filename"),
        (multipart, part + b"--B\r\n" + b"x" * 20_000, b"longer than"),
        (multipart, part.replace(b'.csv"', b'.csv"; size=4; footer-first=5') + b"--B--", b"no smaller"),
        (multipart, part.replace(b'.csv"', b'.csv"; size=4; footer-first=2') + b"--B--", b"cannot be sent footer"),
    ]:
        status, _, answer = server.request("POST", "/import?table=t", body, {"Content-Type": content_type})
        assert status >= 400
        assert cause in answer
    assert server.query("SELECT count() FROM t") == "0\n"
