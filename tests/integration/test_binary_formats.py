"""The binary formats agree with ClickHouse's for every type, and damaged bodies are refused without harm."""

import random
import struct

import pytest
from chdb import session

from tests.harness.server import QueryError

OWN_FORMATS = ["Native", "RowBinary", "RowBinaryWithNames", "RowBinaryWithNamesAndTypes"]
FORMATS = [*OWN_FORMATS, "Arrow", "ArrowStream", "Parquet"]
UUID = "toUUID('00112233-4455-6677-8899-aabbccddeeff')"
COLUMNS = {
    "UInt8": "n % 256",
    "Int16": "-n",
    "UInt32": "4294967295 - n",
    "UInt64": "18446744073709551615",
    "Float32": "n / 4",
    "Nullable(Float64)": "[NULL, n / 8][n % 2 + 1]",
    "Bool": "n % 2",
    "String": "repeat('a\\xFF', n % 90)",
    "Nullable(String)": "[NULL, toString(n)][n % 2 + 1]",
    "FixedString(3)": "toString(n % 99)",
    "Nullable(FixedString(2))": "[NULL, 'ab'][n % 2 + 1]",
    "Date": "toDate('2024-02-29') + n",
    "Date32": "toDate32('1931-02-01') + n",
    "DateTime('Asia/Tokyo')": "1700000000 + n",
    "DateTime64(2, 'UTC')": "'1969-12-31 23:59:58.25'",
    "Nullable(DateTime64(9, 'Europe/Berlin'))": "[NULL, '2024-02-29 01:02:03.123456789'][n % 2 + 1]",
    "Decimal(5, 2)": "'-123.45'",
    "Decimal(18, 4)": "n",
    "Decimal(38, 10)": "'-1234567890123456789012345678.0123456789'",
    "Enum8('a' = -5, 'b' = 7)": "if(n % 2 = 1, 'a', 'b')",
    "Enum16('far' = 30000)": "'far'",
    "UUID": UUID,
    "Nullable(UUID)": f"[NULL, {UUID}][n % 2 + 1]",
    "IPv4": "'1.2.3.4'",
    "IPv6": "'2001:db8::3'",
    "LowCardinality(String)": "toString(n % 300)",
    "LowCardinality(Nullable(String))": "[NULL, '', 'x'][n % 3 + 1]",
    "LowCardinality(FixedString(2))": "'ab'",
    "Array(Array(Nullable(Int32)))": "arrayMap(i -> [i, NULL], range(n % 3))",
    "Array(LowCardinality(String))": "arrayMap(i -> toString(i), range(n % 4))",
    "Array(UUID)": f"[{UUID}]",
    "Tuple(UInt8, Array(String))": "(1, ['a', toString(n)])",
    "Tuple(day Date, price Decimal(9, 2))": "('2024-02-29', '1.5')",
    "Map(LowCardinality(String), Tuple(Bool, Enum8('a' = 1)))": "map(toString(n), (true, 'a'))",
}
STRUCTURE = "id UInt32, " + ", ".join(f"c{index} {name}" for index, name in enumerate(COLUMNS))


def select(rows):
    values = ", ".join(f"CAST({value} AS {name}) AS c{index}" for index, (name, value) in enumerate(COLUMNS.items()))
    return f"SELECT toUInt32(n) AS id, {values} FROM (SELECT toInt32(number) AS n FROM numbers({rows}))"


def create(server, columns):
    server.query("DROP TABLE IF EXISTS t")
    server.query(f"CREATE TABLE t ({columns}) ENGINE = MergeTree ORDER BY tuple()")


@pytest.fixture(scope="module")
def clickhouse():
    with session.Session() as connection:
        yield lambda sql, format_name="TabSeparated": connection.query(sql, format_name).bytes()


def test_output_has_the_bytes_of_clickhouse(server, clickhouse):
    unstorable = "SELECT NULL, [], [NULL], tuple() AS t, INTERVAL 1 DAY AS i, []::Array(LowCardinality(String)) AS a"
    for format_name in OWN_FORMATS:
        for sql in (select(400), select(0), unstorable):
            assert server.query_bytes(f"{sql} FORMAT {format_name}") == clickhouse(sql, format_name), format_name


@pytest.mark.parametrize("format_name", FORMATS)
def test_each_reads_what_the_other_wrote(server, clickhouse, tmp_path, format_name):
    expected = clickhouse(select(3000))
    ours = server.query_bytes(f"{select(3000)} FORMAT {format_name}", max_block_size=700)
    for body in (clickhouse(select(3000), format_name), ours):
        create(server, STRUCTURE)
        server.query(f"INSERT INTO t FORMAT {format_name}", body, min_chunk_bytes_for_parallel_parsing=1000)
        assert server.query_bytes("SELECT * FROM t ORDER BY id") == expected
    (tmp_path / "ours").write_bytes(ours)
    assert clickhouse(f"SELECT * FROM file('{tmp_path}/ours', {format_name}, $${STRUCTURE}$$) ORDER BY id") == expected


def test_native_has_three_layouts(server):
    sql, info = "SELECT toDateTime(1, 'UTC') AS t FORMAT Native", bytes.fromhex("010002ffffffff00")
    zoned, value = b"\1\1\1t\x0fDateTime('UTC')", b"\1\0\0\0"
    assert server.query_bytes(sql) == b"\1\1\1t\x08DateTime" + value
    assert server.query_bytes(sql, client_protocol_version=54405) == info + zoned + value
    assert server.query_bytes(sql, client_protocol_version=54460) == info + zoned + b"\0" + value


def test_a_block_may_be_larger_than_ours(server, clickhouse):
    sql = "SELECT number AS n, range(n % 3) AS a, toLowCardinality(toString(n)) AS s FROM numbers(150000)"
    for format_name in FORMATS:
        create(server, "n UInt64, a Array(UInt8), s LowCardinality(String)")
        server.query(
            f"INSERT INTO t FORMAT {format_name}", clickhouse(f"{sql} SETTINGS max_block_size = 150000", format_name)
        )
        assert server.query("SELECT count() FROM t WHERE a = range(n % 3) AND s = toString(n)") == "150000\n"


def native(type_name, data, rows=1):
    return bytes([1, rows, 1]) + b"v" + bytes([len(type_name)]) + type_name.encode() + data


def words(*numbers):
    return struct.pack(f"<{len(numbers)}Q", *numbers)


FITTED = [
    ("toInt64(5)", "UInt8", "5"),
    ("'b'", "Enum8('a' = 1, 'b' = 2)", "b"),
    ("'b'::Enum8('b' = 9)", "Enum8('a' = 1, 'b' = 2)", "b"),
    (f"toString({UUID})", "UUID", UUID[8:-2]),
    ("toIPv4('1.2.3.4')", "IPv6", "::ffff:1.2.3.4"),
    ("0.29", "Decimal(9, 2)", "0.29"),
    ("toDecimal64('1.50', 2)", "Decimal(38, 1)", "1.5"),
    ("toDateTime64('2024-02-29 23:00:00.75', 2, 'Asia/Tokyo')", "Date", "2024-02-29"),
    ("toDate('2024-02-29')", "DateTime64(3, 'Asia/Tokyo')", "2024-02-29 00:00:00.000"),
    ("[1, NULL]", "Array(String)", "['1','']"),
    ("[('k', 1)]", "Map(String, Float32)", "{'k':1}"),
    ("(1, 2)::Tuple(b UInt8, a UInt8)", "Tuple(a String, b Int64)", "('2',1)"),
    ("NULL", "UInt8 DEFAULT 7", "7"),
    ("NULL::Nullable(UInt8)", "Enum8('a' = 1)", "a"),
]


def test_sent_values_are_fitted_to_the_table(server):
    for value, column_type, expected in FITTED:
        create(server, f"v {column_type}")
        server.query(
            "INSERT INTO t FORMAT Native", server.query_bytes(f"SELECT {value} AS v, 1 AS extra FORMAT Native")
        )
        assert server.query("SELECT * FROM t") == expected + "\n", (value, column_type)


REFUSED = [
    ("UInt8", native("Int16", b"\1\0\0\1", 2), "row 2, column 'v': '256' is not a valid UInt8"),
    ("Array(UInt8)", native("Array(Int8)", words(0, 2) + b"\1\xff", 2), "row 2, column 'v': '-1'"),
    ("Decimal(9, 1)", native("Decimal(9, 2)", b"\1\0\0\0"), "'0.01' is not a valid"),
    ("String", native("Enum8('a' = 1)", b"\2"), "'2' is not a valid Enum8"),
    ("Date32", native("Date32", b"\xff\xff\xff\x7f"), "'2147483647' is not a valid Date32"),
    ("UInt8", native("Array(UInt8)", words(0)), "cannot be converted"),
    ("String", native("String", b"\xff\xff\xff\xff\xff\xff\x7f"), "ends too early"),
    ("Array(UInt8)", native("Array(UInt8)", words(2, 1) + b"ab", 2), "ends at 1 but starts at 2"),
    ("Array(UInt8)", native("Array(UInt8)", words(2**60)), "claim"),
    ("String", native("LowCardinality(String)", words(1, 0x600, 1) + b"\0" + words(1) + b"\1"), "outside a dictionary"),
    ("String", native("LowCardinality(String)", words(1, 0x600, 2**60)), "ends too early"),
    ("UInt8", b"\0\xff\xff\xff\xff\x7f", "rows but no columns"),
]


def test_bad_native_is_named(server):
    for column_type, body, problem in REFUSED:
        create(server, f"v {column_type}")
        assert problem in server.error("INSERT INTO t FORMAT Native", body, max_memory_usage=50_000_000).message


def test_row_binary_with_defaults(server):
    create(server, "a UInt8, b Nullable(UInt8) DEFAULT a + 1, c Tuple(String, Array(UInt8))")
    server.query("INSERT INTO t FORMAT RowBinaryWithDefaults", b"\0\5\1\1" + b"\1\0\1\0\1x\1\7")
    assert server.query("SELECT * FROM t") == "5\t6\t('',[])\n0\t\\N\t('x',[7])\n"


def test_raw_blob(server):
    create(server, "v String")
    server.query("INSERT INTO t FORMAT RawBLOB", b"a\n\0\xff")
    assert server.query_bytes("SELECT v, 1 FROM t FORMAT RawBLOB") == b"a\n\0\xff\1"


def mutate(rng, body):
    data = bytearray(body)
    for _ in range(rng.randrange(1, 4)):
        at = rng.randrange(len(data))
        patch = rng.choice([b"\0", b"\1", b"\xff", b"\xff\xff\xff\x7f", b"\xff" * 8, rng.randbytes(1)])
        data[at : at + len(patch)] = patch
    return bytes(data[: rng.randrange(1, len(data))] if rng.random() < 0.1 else data)


@pytest.mark.parametrize("format_name", FORMATS)
def test_damaged_bodies_are_refused_or_give_readable_rows(server, format_name):
    create(server, STRUCTURE)
    plain = {"output_format_arrow_compression_method": "none", "output_format_parquet_compression_method": "none"}
    body = server.query_bytes(f"{select(6)} FORMAT {format_name}", **plain)
    refused = 0
    for seed in range(300):
        try:
            server.query(
                f"INSERT INTO t FORMAT {format_name}", mutate(random.Random(seed), body), max_memory_usage=2**28
            )
        except QueryError as error:
            assert "Cannot read the data" in error.message, seed
            assert "LOGICAL_ERROR" not in error.message, seed
            refused += 1
    assert refused > 0
    assert server.query("SELECT * FROM t").count("\n") == int(server.query("SELECT count() FROM t"))
