"""Arrow and Parquet data from pyarrow gets the right types and values, and pyarrow reads what Stoa writes."""

import datetime as dt
import io
import json
import struct
import uuid
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

FORMATS = ["Arrow", "ArrowStream", "Parquet"]
ID = uuid.UUID("00112233-4455-6677-8899-aabbccddeeff")
WIDE = "-" + "9" * 45 + ".5"


def write(table, format_name, **options):
    file = io.BytesIO()
    if format_name == "Parquet":
        pq.write_table(table, file, **options)
    else:
        with (pa.ipc.new_file if format_name == "Arrow" else pa.ipc.new_stream)(file, table.schema) as writer:
            writer.write(table)
    return file.getvalue()


def read(data, format_name):
    if format_name == "Parquet":
        return pq.read_table(io.BytesIO(data))
    return (pa.ipc.open_file if format_name == "Arrow" else pa.ipc.open_stream)(data).read_all()


@pytest.fixture
def files(start_server, tmp_path):
    """Runs a query in which `{}` stands for a file with these bytes and a name that tells nothing."""
    server = start_server(user_files_path=tmp_path)

    def query(sql, data, **settings):
        (tmp_path / "data").write_bytes(data)
        return server.query(sql.format("file('data')"), **settings)

    return query


TYPES = [
    (pa.array([-1, None], pa.int8()), "Nullable(Int8)", ["-1", "\\N"]),
    (pa.array([True, None, False]), "Nullable(Bool)", ["true", "\\N", "false"]),
    (pa.array([1.5], pa.float16()), "Nullable(Float32)", ["1.5"]),
    (pa.array(["a", None], pa.large_string()), "Nullable(String)", ["a", "\\N"]),
    (pa.array(["short", "longer than twelve"], pa.string_view()), "Nullable(String)", ["short", "longer than twelve"]),
    (pa.array([b"ab", None], pa.binary(2)), "Nullable(FixedString(2))", ["ab", "\\N"]),
    (pa.array([ID.bytes, None], pa.uuid()), "Nullable(UUID)", [str(ID), "\\N"]),
    (pa.array([dt.date(1931, 2, 1)], pa.date64()), "Nullable(Date32)", ["1931-02-01"]),
    (pa.array([-1], pa.timestamp("ns", "UTC")), "Nullable(DateTime64(9, 'UTC'))", ["1969-12-31 23:59:59.999999999"]),
    (pa.array([3723004], pa.time32("ms")), "Nullable(String)", ["01:02:03.004"]),
    (pa.array([Decimal("-1.25")], pa.decimal32(5, 2)), "Nullable(Decimal(5, 2))", ["-1.25"]),
    (pa.array([Decimal("-1.25"), None], pa.decimal256(30, 2)), "Nullable(Decimal(30, 2))", ["-1.25", "\\N"]),
    (pa.array([Decimal(WIDE)], pa.decimal256(50, 2)), "Nullable(String)", [WIDE]),
    (pa.array([[1, None], None, []]), "Array(Nullable(Int64))", ["[1,NULL]", "[]", "[]"]),
    (pa.array([[1, 2], [3, 4]], pa.list_(pa.int8(), 2)), "Array(Nullable(Int8))", ["[1,2]", "[3,4]"]),
    (pa.array([[["a"], []]], pa.large_list(pa.list_(pa.string()))), "Array(Array(Nullable(String)))", ["[['a'],[]]"]),
    (
        pa.array([{"a": 1, "b": [2]}, None]),
        "Tuple(a Nullable(Int64), b Array(Nullable(Int64)))",
        ["(1,[2])", "(NULL,[])"],
    ),
    (pa.array([[("k", 1)], None], pa.map_(pa.string(), pa.int8())), "Map(String, Nullable(Int8))", ["{'k':1}", "{}"]),
]


@pytest.mark.parametrize("format_name", FORMATS)
def test_types_and_values(files, format_name):
    for values, type_name, expected in TYPES:
        data = write(pa.table({"v": values}), format_name)
        assert files("SELECT v FROM {} FORMAT RawWithNamesAndTypes", data).split("\n")[1:-1] == [type_name, *expected]


def test_arrow_dictionaries(files):
    data = write(pa.table({"v": pa.array(["b", None, "b"]).dictionary_encode()}), "ArrowStream")
    assert (
        files("SELECT v FROM {} FORMAT RawWithNamesAndTypes", data)
        == "v\nLowCardinality(Nullable(String))\nb\n\\N\nb\n"
    )


def test_parquet_decimals_as_integers_and_int96_times(files):
    table = pa.table(
        {"a": pa.array([Decimal("-1.5")], pa.decimal128(4, 1)), "b": pa.array([Decimal(7)], pa.decimal128(12, 3))}
    )
    assert files("SELECT * FROM {}", write(table, "Parquet", store_decimal_as_integer=True)) == "-1.5\t7\n"
    for values, text in [
        (pa.array([1], pa.timestamp("ns")), "1970-01-01 00:00:00.000000001"),
        (pa.array([dt.datetime(9999, 12, 31, tzinfo=dt.UTC)]), "9999-12-31 00:00:00.000000"),
    ]:
        data = write(pa.table({"v": values}), "Parquet", use_deprecated_int96_timestamps=True)
        assert files("SELECT v FROM {}", data) == text + "\n"


def test_statistics_skip_row_groups_and_change_no_answer(files):
    numbers = range(-500, 500)
    columns = {
        "n": pa.array(numbers, pa.int16()),
        "u": pa.array([2**63 + n for n in numbers], pa.uint64()),
        "f": [float("nan") if n == 7 else n / 2 for n in numbers],
        "s": [None if n < -400 else f"k{n + 500:04}" for n in numbers],
        "d": pa.array(numbers, pa.date32()),
        "t": pa.array(numbers, pa.timestamp("ms")),
        "m": [Decimal(n) / 100 for n in numbers],
    }
    data = write(pa.table(columns), "Parquet", row_group_size=100)
    filters = [
        "n = -3",
        f"u > {2**63 + 450}",
        "f < -240",
        "NOT (f > -240)",
        "s = 'k0777'",
        "s IS NULL",
        "d = '1969-12-01'",
    ]
    for condition in [*filters, "t >= '1970-01-01 00:00:00.450'", "m < toDecimal32('-4.5', 1)"]:
        sql = f"SELECT count(), sum(n) FROM {{}} WHERE {condition} FORMAT JSONCompact"
        pruned, plain = (json.loads(files(sql, data, input_format_parquet_filter_push_down=on)) for on in (1, 0))
        assert pruned["data"] == plain["data"], condition
        assert plain["statistics"]["rows_read"] == 1000
        assert pruned["statistics"]["rows_read"] == 100 or "NOT" in condition, condition


@pytest.mark.parametrize("format_name", FORMATS)
def test_pyarrow_reads_our_output(server, format_name):
    sql = f"SELECT NULL AS a, [] AS b, map() AS c, toUUID('{ID}') AS d, toDateTime64(1.5, 1, 'UTC') AS e, (1, 'x') AS f"
    moment = dt.datetime(1970, 1, 1, 0, 0, 1, 500000, tzinfo=dt.UTC)
    row = {"a": None, "b": [], "c": [], "d": ID, "e": moment, "f": {"1": 1, "2": "x"}}
    assert read(server.query_bytes(f"{sql} FORMAT {format_name}"), format_name).to_pylist() == [row]
    assert read(server.query_bytes(f"{sql} WHERE 0 FORMAT {format_name}"), format_name).column_names == list(row)


def test_settings_of_arrow_output(server):
    sql = "SELECT toLowCardinality(nullIf(toString(intDiv(number, 3)), '1')) AS s FROM numbers(9) FORMAT "
    settings = {"output_format_arrow_low_cardinality_as_dictionary": 1, "output_format_arrow_string_as_string": 0}
    for format_name, codec in (("Arrow", "zstd"), ("ArrowStream", "none")):
        data = server.query_bytes(
            sql + format_name, max_block_size=2, output_format_arrow_compression_method=codec, **settings
        )
        column = read(data, format_name)["s"]
        assert column.type == pa.dictionary(pa.int32(), pa.binary())
        assert column.to_pylist() == [b"0"] * 3 + [None] * 3 + [b"2"] * 3


def test_settings_of_parquet_output(server):
    sql = "SELECT number FROM numbers(5000) FORMAT Parquet"
    for codec in ("zstd", "snappy", "lz4", "gzip", "brotli"):
        data = server.query_bytes(
            sql, output_format_parquet_compression_method=codec, output_format_parquet_row_group_size=3000
        )
        footer = pq.read_metadata(io.BytesIO(data))
        assert (footer.num_row_groups, footer.row_group(0).column(0).compression) == (2, codec.upper())
        assert read(data, "Parquet")["number"].to_pylist() == list(range(5000))
    assert "choose from" in server.error(sql, output_format_parquet_compression_method="rar").message


def test_bad_arrow_is_named(server):
    server.query("CREATE TABLE t (v String) ENGINE = MergeTree ORDER BY v")
    strings = write(pa.table({"v": ["a", "bb", "ccc"]}), "ArrowStream")
    coded = write(pa.table({"v": pa.DictionaryArray.from_arrays([0, 5], ["a"], safe=False)}), "ArrowStream")
    for body, problem in [
        (strings.replace(struct.pack("<4i", 0, 1, 3, 6), struct.pack("<4i", 0, 99, 3, 6)), "offsets 0 and 99"),
        (strings[: -8 - 24], "ends too early"),
        (strings + b"more", "after the end"),
        (coded, "outside a dictionary"),
    ]:
        assert problem in server.error("INSERT INTO t FORMAT ArrowStream", body).message
