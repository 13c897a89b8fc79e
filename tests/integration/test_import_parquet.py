"""Parquet files load with their values intact, however they were written, or are refused with the cause."""

import datetime as dt
import gzip
import io
import json
import random
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.harness.server import QueryError

INSERT = "INSERT INTO t FORMAT Parquet"
MOMENT = dt.datetime(2023, 11, 14, 22, 13, 20, 999000, tzinfo=dt.UTC)


def parquet(columns, **options):
    file = io.BytesIO()
    pq.write_table(pa.table(columns), file, **options)
    return file.getvalue()


def create(server, columns):
    server.query("DROP TABLE IF EXISTS t")
    server.query(f"CREATE TABLE t (id Int64, {columns}) ENGINE = MergeTree ORDER BY id")


def read(server):
    lines = server.query("SELECT * FROM t ORDER BY id FORMAT JSONEachRow").split("\n")[:-1]
    return [json.loads(line) for line in lines]


CONVERTED = [
    (pa.array([-128, 127, None]), "Int8", [-128, 127, 0]),
    (pa.array([2**32 - 1, None], pa.uint32()), "Nullable(Int64)", [2**32 - 1, None]),
    (pa.array([2**64 - 1], pa.uint64()), "UInt64", [2**64 - 1]),
    (pa.array([2**64 - 1], pa.uint64()), "String", [str(2**64 - 1)]),
    (pa.array([-2.0, 3.0]), "Int16", [-2, 3]),
    (pa.array([0.5], pa.float32()), "Float64", [0.5]),
    (pa.array([True, False, None]), "Nullable(Bool)", [True, False, None]),
    (pa.array([15901], pa.uint16()), "Date", ["2013-07-15"]),
    (pa.array([1700000000]), "DateTime", ["2023-11-14 22:13:20"]),
    (pa.array([dt.date(2024, 2, 29)]), "Date", ["2024-02-29"]),
    (pa.array([dt.date(1931, 2, 1)]), "String", ["1931-02-01"]),
    (pa.array([dt.date(2024, 2, 29), None]), "Nullable(DateTime('Asia/Tokyo'))", ["2024-02-29 00:00:00", None]),
    *((pa.array([MOMENT], pa.timestamp(unit)), "DateTime", ["2023-11-14 22:13:20"]) for unit in ("ms", "us", "ns")),
    (pa.array([MOMENT], pa.timestamp("ms")), "Date", ["2023-11-14"]),
    (pa.array([MOMENT], pa.timestamp("ms")), "String", ["2023-11-14 22:13:20.999"]),
    (pa.array([b"raw", b""]), "LowCardinality(String)", ["raw", ""]),
    (pa.array([b"ab", None], pa.binary(2)), "Nullable(String)", ["ab", None]),
    (pa.array(["12", None]), "UInt8", [12, 0]),
    (pa.array([Decimal("-0.05"), Decimal(0), Decimal("812.40")]), "Float64", [-0.05, 0, 812.4]),
    (pa.array([Decimal("-12345678901234567890123.50")]), "String", ["-12345678901234567890123.5"]),
    (pa.array([None, None]), "Nullable(String)", [None, None]),
    (pa.array([1, None]), "Int64 DEFAULT id + 5", [1, 6]),
]

MISFITS = [
    (pa.array([1, 128]), "Int8", "128"),
    (pa.array([1, -1], pa.int32()), "UInt64", "-1"),
    (pa.array([1, 2**63], pa.uint64()), "Int64", str(2**63)),
    (pa.array([1, 1.5]), "Int32", "1.5"),
    (pa.array([1, 2.0**63]), "Int64", "9223372036854776000"),
    (pa.array([1, float("nan")]), "UInt8", "nan"),
    (pa.array([1, 1e300]), "Float32", "1e300"),
    (pa.array([1, 2]), "Bool", "2"),
    (pa.array([0, -1], pa.date32()), "Date", "1969-12-31"),
    (pa.array([0, -1], pa.timestamp("ms")), "DateTime", "1969-12-31 23:59:59.999"),
    (pa.array(["1", "x"]), "Int32", "x"),
]


def test_values_convert_to_the_columns_type(server):
    for values, column_type, expected in CONVERTED:
        create(server, f"v {column_type}")
        server.query(INSERT, parquet({"v": values, "id": range(len(values))}))
        assert [row["v"] for row in read(server)] == expected, (values.type, column_type)


def test_a_value_that_does_not_fit_is_named(server):
    for values, column_type, text in MISFITS:
        create(server, f"v {column_type}")
        error = server.error(INSERT, parquet({"v": values}, row_group_size=1))
        assert f"row 2, column 'v': '{text}' is not a valid {column_type}" in error.message


def test_int96_timestamps(server):
    create(server, "v DateTime")
    server.query(INSERT, parquet({"id": [0, 1], "v": [MOMENT, None]}, use_deprecated_int96_timestamps=True))
    assert [row["v"] for row in read(server)] == ["2023-11-14 22:13:20", "1970-01-01 00:00:00"]


def test_columns_match_by_name(server):
    create(server, "v Int64 DEFAULT id * 2, w String")
    server.query(INSERT, parquet({"extra": [{"p": 1, "q": [2]}], "ID": [4]}))
    assert read(server) == [{"id": 4, "v": 8, "w": ""}]
    assert "none of its columns" in server.error(INSERT, parquet({"other": [1]})).message
    assert "cannot be converted to Int64" in server.error(INSERT, parquet({"v": [[1]]})).message


def random_columns(rng, rows):
    def some(make):
        share_of_nulls = rng.choice([0, 0.2])
        return [None if rng.random() < share_of_nulls else make() for _ in range(rows)]

    words = rng.choice([5, 100_000])
    return {
        "id": list(range(rows)),
        "n": some(lambda: rng.randrange(-words, words)),
        "s": some(lambda: "w" * rng.randrange(4) + str(rng.randrange(words))),
    }


def random_options(rng):
    options = {
        "compression": rng.choice(["none", "snappy", "gzip", "brotli", "lz4", "zstd"]),
        "data_page_version": rng.choice(["1.0", "2.0"]),
        "data_page_size": rng.choice([100, 1 << 20]),
        "dictionary_pagesize_limit": rng.choice([100, 1 << 20]),
        "write_batch_size": 50,
        "row_group_size": rng.choice([300, 100_000]),
    }
    if rng.random() < 0.4:
        strings = rng.choice(["PLAIN", "DELTA_BYTE_ARRAY", "DELTA_LENGTH_BYTE_ARRAY"])
        numbers = rng.choice(["PLAIN", "DELTA_BINARY_PACKED", "BYTE_STREAM_SPLIT"])
        options |= {"use_dictionary": False, "column_encoding": {"s": strings, "n": numbers}}
    return options


def test_rows_do_not_depend_on_encodings_codecs_or_page_sizes(server):
    for seed in range(30):
        rng = random.Random(seed)
        columns = random_columns(rng, 70_000 if seed < 3 else rng.randrange(1000))
        create(server, "n Nullable(Int32), s Nullable(String)")
        data = parquet(columns, **random_options(rng))
        server.query(INSERT, gzip.compress(data) if seed % 7 == 6 else data)
        assert read(server) == pa.table(columns).to_pylist(), seed


def test_damaged_files_are_refused_or_read_and_leave_no_spool(server):
    create(server, "n Nullable(Int32), s Nullable(String)")
    for seed in range(300):
        rng = random.Random(seed)
        data = bytearray(parquet(random_columns(rng, 60), **random_options(rng)))
        for _ in range(rng.randrange(1, 4)):
            data[rng.randrange(len(data))] = rng.choice([0, 1, 127, 255, rng.randrange(256)])
        try:
            server.query(INSERT, bytes(data), max_memory_usage=500_000_000)
        except QueryError as error:
            assert "Cannot read the data" in error.message, seed
    assert not list(server.data_dir.rglob("spool*"))


@pytest.mark.parametrize("data", [b"PAR1", b"id,v\n1,2\n", parquet({"id": [1]})[:-3]])
def test_what_is_not_parquet_is_refused(server, data):
    create(server, "v Int64")
    assert "not valid Parquet" in server.error(INSERT, data).message
