"""Decimal floats and front-coded strings take less space, and read back exactly."""

import random
import struct

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.harness.server import cli

ROWS = 70_000
ODD_FLOATS = [float("nan"), -float("nan"), float("inf"), -float("inf"), -0.0, 5e-324, 1.7e308, 2.0**51, 1 / 3]


def load(server, tmp_path, kind, values):
    """Returns the bytes that a row takes on the disk."""
    pq.write_table(pa.table({"id": range(len(values)), "x": values}), tmp_path / "t.parquet")
    server.query(f"CREATE TABLE t (id UInt32, x {kind}) ENGINE = MergeTree ORDER BY id")
    assert cli("import", "--url", server.url, "--table", "t", tmp_path / "t.parquet").returncode == 0
    server.restart()
    return float(server.query("SELECT sum(bytes_on_disk) / sum(rows) FROM system.parts WHERE table = 't' AND active"))


@pytest.mark.parametrize("odd_share", [0, 0.01])
def test_decimal_floats_keep_every_bit(server, tmp_path, odd_share):
    generator = random.Random(1)
    values = [
        generator.choice(ODD_FLOATS) if generator.random() < odd_share else generator.randint(-9_000, 50_000) / 100
        for _ in range(ROWS)
    ]
    assert load(server, tmp_path, "Float64", values) < 2.3
    stored = [struct.pack("<d", value).hex().upper() for value in values]
    assert server.query("SELECT hex(x) FROM t ORDER BY id").split() == stored
    assert server.query("SELECT hex(x) FROM t WHERE id % 97 = 3 ORDER BY id").split() == stored[3::97]


@pytest.mark.parametrize("repeats", [1, 3])
def test_strings_that_share_their_starts(server, tmp_path, repeats):
    generator = random.Random(1)
    starts = sorted(generator.randbytes(40) for _ in range(500))
    values = [
        start[: generator.choice([40, 40, 40, 7])] + generator.randbytes(2) for start in starts for _ in range(20)
    ]
    # One spans several pages, and others are starts of their neighbours.
    values[100:100] = [b"", b"\0", b"\0\0", b"x" * 600_000, b"x" * 600_001, b""]
    values *= repeats
    if repeats > 1:
        generator.shuffle(values)
    assert load(server, tmp_path, "String", values) < 15
    assert server.query("SELECT hex(x) FROM t ORDER BY id").splitlines() == [value.hex().upper() for value in values]
    assert server.query("SELECT count() FROM t WHERE x = ''") == f"{2 * repeats}\n"
    assert server.query(f"SELECT count() FROM t WHERE x = unhex('{max(values).hex()}')") == f"{repeats}\n"
