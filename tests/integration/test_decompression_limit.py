"""Data that expands out of all proportion is refused wherever it comes in, and very repetitive data still loads."""

import gzip
import io
import random
import urllib.parse

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.harness.server import cli

MIB = 1 << 20
TIGHT = {"max_decompressed_bytes_at_any_ratio": 4 * MIB, "max_decompression_ratio": 100}
TEXT = "x" * 1023
ROWS = 8192
LINES = f"{TEXT}\n".encode() * ROWS
MULTIPART = {"Content-Type": "multipart/form-data; boundary=edge"}


def zstd(data):
    return pa.compress(data, "zstd", asbytes=True)


def parquet(column, compression="zstd"):
    out = io.BytesIO()
    pq.write_table(pa.table({"s": column}), out, compression=compression, use_dictionary=False)
    return out.getvalue()


def arrow(writer):
    out, table = io.BytesIO(), pa.table({"s": [TEXT] * ROWS})
    with writer(out, table.schema, options=pa.ipc.IpcWriteOptions(compression="zstd")) as file:
        file.write_table(table, max_chunksize=1024)
    return out.getvalue()


def form(*files):
    head = b'--edge\r\nContent-Disposition: form-data; name="f"; filename="f"\r\n\r\n'
    return b"".join(head + file + b"\r\n" for file in files) + b"--edge--\r\n"


def insert(format_name):
    return {"query": f"INSERT INTO t FORMAT {format_name}"}


def frames(server):
    sql = f"SELECT '{TEXT}' FROM numbers({ROWS})"
    return server.query_bytes(sql, compress=1, network_compression_method="ZSTD")


# Each gives a path, its parameters, a body of ROWS rows, and header fields.
WAYS = {
    "content-encoding": lambda _: ("/", insert("TSV"), zstd(LINES), {"Content-Encoding": "zstd"}),
    "block-frames": lambda server: ("/", {**insert("TSV"), "decompress": 1}, frames(server), {}),
    "file": lambda _: ("/", insert("TSV"), gzip.compress(LINES), {}),
    "many-files": lambda _: ("/import", {"table": "t"}, form(*[zstd(LINES[:MIB])] * 8), MULTIPART),
    "parquet": lambda _: ("/", insert("Parquet"), parquet([TEXT] * ROWS), {}),
    "nested-parquet": lambda _: ("/", insert("Parquet"), parquet([[TEXT]] * ROWS), {}),
    "arrow": lambda _: ("/", insert("Arrow"), arrow(pa.ipc.new_file), {}),
    "arrow-stream": lambda _: ("/", insert("ArrowStream"), arrow(pa.ipc.new_stream), {}),
}


def post(server, path, parameters, body, fields):
    status, *_, answer = server.request("POST", f"{path}?{urllib.parse.urlencode(parameters)}", body, fields)
    return status, answer.decode()


@pytest.fixture
def server(server):
    server.query("CREATE TABLE t (s String) ENGINE = MergeTree ORDER BY tuple()")
    return server


@pytest.mark.parametrize("way", WAYS)
def test_a_bomb_is_refused_but_only_beyond_both_settings(server, way):
    path, parameters, body, fields = WAYS[way](server)
    status, answer = post(server, path, {**parameters, **TIGHT}, body, fields)
    assert (status, "Code: 39." in answer, "max_decompression_ratio" in answer) == (400, True, True), answer
    assert server.query("SELECT count() FROM t") == "0\n"

    for settings in ({}, {**TIGHT, "max_decompression_ratio": 0}, {**TIGHT, "max_decompression_ratio": 10**6}):
        assert post(server, path, {**parameters, **settings}, body, fields) == (200, "")
    assert server.query("SELECT count() FROM t") == f"{3 * ROWS}\n"


@pytest.mark.parametrize("table", ["t", "inferred"])
def test_the_ratios_of_two_layers_do_not_multiply(server, table):
    noise = random.Random(1).randbytes(2000).hex().encode()
    member = gzip.compress(noise + b"\n" + LINES[: 64 << 10])  # About 30 to 1.
    body, parameters = form(member * 100), {"table": table, "format": "TSV", **TIGHT}
    status, answer = post(server, "/import", parameters, zstd(body), {**MULTIPART, "Content-Encoding": "zstd"})
    assert (status, "Code: 39." in answer) == (400, True), answer
    assert post(server, "/import", parameters, body, MULTIPART) == (200, "")


def test_files_on_the_disk_have_the_limit_too(tmp_path):
    path = tmp_path / "bomb.tsv.zst"
    path.write_bytes(zstd(LINES))
    sql = f"SELECT count() FROM file('{path}') SETTINGS max_decompression_ratio = 100, "
    sql += "max_decompressed_bytes_at_any_ratio = "
    assert b"Code: 39." in cli("local", "--query", sql + str(4 * MIB)).stderr
    assert cli("local", "--query", sql + str(16 * MIB)).stdout == b"%d\n" % ROWS


def test_only_decompressed_bytes_count_toward_the_disk_limit(start_server):
    server = start_server(max_temporary_data_on_disk_size=4 * MIB)
    server.query("CREATE TABLE t (s String) ENGINE = MergeTree ORDER BY tuple()")
    large = parquet([TEXT] * ROWS, compression="none")
    for table in ("t", "inferred"):
        for body, encoding in ((form(zstd(large)), "identity"), (zstd(form(large)), "zstd")):
            _, answer = post(server, "/import", {"table": table}, body, {**MULTIPART, "Content-Encoding": encoding})
            assert "Code: 396." in answer
    server.query("INSERT INTO t FORMAT Parquet", large)
    server.query("INSERT INTO t FORMAT Parquet", zstd(parquet([TEXT] * 3000, compression="none")))
    assert server.query("SELECT count() FROM t") == f"{ROWS + 3000}\n"
