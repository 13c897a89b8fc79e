"""A Parquet file that is uploaded footer first is parsed as it arrives."""

import io

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.harness.server import cli

CREATE = "CREATE TABLE t (a Int64, b String) ENGINE = MergeTree ORDER BY a"
TOTALS = "SELECT count(), sum(a * length(b)), countIf(b = repeat(toString(a % 7), 200 + a % 100)) FROM t"


def parquet(rows, **options):
    """A file that is far larger than the table that it makes, and the answer to TOTALS."""
    strings = [str(row % 7) * (200 + row % 100) for row in range(rows)]
    file = io.BytesIO()
    pq.write_table(
        pa.table({"a": range(rows), "b": strings}), file, compression="none", use_dictionary=False, **options
    )
    return file.getvalue(), f"{rows}\t{sum(row * len(text) for row, text in enumerate(strings))}\t{rows}\n"


def written_bytes(server):
    return int(server.query("SELECT sum(value) FROM system.events WHERE event LIKE 'WriteBufferFromFile%Bytes'"))


@pytest.fixture
def server(server):
    server.query(CREATE)
    return server


@pytest.mark.parametrize(("row_group_size", "spools"), [(2_000, False), (100_000, True)])
def test_only_what_exceeds_its_share_of_memory_is_spooled(server, tmp_path, row_group_size, spools):
    data, totals = parquet(100_000, row_group_size=row_group_size, write_page_index=True)
    (tmp_path / "f.parquet").write_bytes(data)
    before = written_bytes(server)
    limits = ["--set", "max_memory_usage=320000000", "--set", "max_threads=2"]
    done = cli("import", "--url", server.url, "--table", "t", *limits, tmp_path / "f.parquet")
    assert done.returncode == 0, done.stderr
    assert (written_bytes(server) - before > 1_000_000) == spools
    assert server.query(TOTALS) == totals


def test_a_wrong_announcement_loads_nothing(server):
    data, totals = parquet(1_000, row_group_size=100)
    footer = int.from_bytes(data[-8:-4], "little") + 8

    def upload(size, footer, extra=b""):
        head = f'--B\r\nContent-Disposition: form-data; filename="f.parquet"; size={size}; footer-first={footer}'
        body = head.encode() + b"\r\n\r\n" + data[-footer:] + data[:-footer] + extra + b"\r\n--B--"
        return server.request("POST", "/import?table=t", body, {"Content-Type": "multipart/form-data; boundary=B"})

    for (status, _, answer), cause in [
        (upload(len(data) + 1, footer), b"lacks some"),
        (upload(len(data), footer, b"x"), b"longer than"),
        (upload(len(data) - 500, footer), b"f.parquet"),
    ]:
        assert status >= 400
        assert cause in answer
    assert server.query("SELECT count() FROM t") == "0\n"
    assert upload(len(data), footer)[0] == 200
    assert server.query(TOTALS) == totals
