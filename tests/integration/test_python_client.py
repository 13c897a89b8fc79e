"""clickhouse-connect and its SQLAlchemy dialect, unmodified. Text on one side checks binary formats on the other."""

import ipaddress
import uuid
from datetime import UTC, date, datetime
from decimal import Decimal

import clickhouse_connect
import clickhouse_connect.common
import pytest
import sqlalchemy
from clickhouse_connect.driver.exceptions import DatabaseError

# A type, a value as Python has it, and the value in TabSeparated.
VALUES = [
    ("UInt64", 2**64 - 1, "18446744073709551615"),
    ("Int8", -128, "-128"),
    ("Float64", 0.1, "0.1"),
    ("Bool", True, "true"),
    ("String", "it's\ta \\ é\n", "it\\'s\\ta \\\\ é\\n"),
    ("Nullable(String)", None, "\\N"),
    ("LowCardinality(Nullable(String))", "DE", "DE"),
    ("Decimal(18, 4)", Decimal("-1234.5678"), "-1234.5678"),
    ("Date", date(2024, 2, 29), "2024-02-29"),
    ("Date32", date(1950, 1, 2), "1950-01-02"),
    ("DateTime('UTC')", datetime(2024, 2, 29, 12, 34, 56), "2024-02-29 12:34:56"),
    ("DateTime64(6, 'UTC')", datetime(2024, 2, 29, 12, 34, 56, 789012), "2024-02-29 12:34:56.789012"),
    ("UUID", uuid.UUID(int=0x0123456789ABCDEF << 8), "00000000-0000-0001-2345-6789abcdef00"),
    ("IPv4", ipaddress.IPv4Address("192.0.2.1"), "192.0.2.1"),
    ("IPv6", ipaddress.IPv6Address("2001:db8::1"), "2001:db8::1"),
    ("Enum8('a' = 1, 'b' = 2)", "b", "b"),
    ("Array(Nullable(String))", ["it's", None], "['it\\'s',NULL]"),
    ("Tuple(UInt8, Array(Date))", (1, [date(2024, 1, 2)]), "(1,['2024-01-02'])"),
    ("Map(String, Float64)", {"x": 1.5}, "{'x':1.5}"),
]
TYPES, ROW, TEXTS = map(list, zip(*VALUES, strict=True))
TABLE = f"CREATE TABLE t ({', '.join(f'c{n} {kind}' for n, kind in enumerate(TYPES))}) ENGINE = MergeTree ORDER BY c0"


@pytest.fixture
def client(server):
    with clickhouse_connect.get_client(dsn=server.url) as connected:
        yield connected


@pytest.mark.parametrize("compression", [False, "lz4", "zstd", "gzip"])
def test_every_type_is_inserted_and_read_back(server, compression):
    with clickhouse_connect.get_client(dsn=server.url, compress=compression) as client:
        client.command(TABLE)
        aware = [value.replace(tzinfo=UTC) if isinstance(value, datetime) else value for value in ROW]
        assert client.insert("t", [aware]).written_rows == 1
        assert server.rows("SELECT * FROM t") == [TEXTS]
        assert client.query("SELECT * FROM t").result_rows == [tuple(ROW)]


def test_every_type_is_a_parameter(client, request):
    clickhouse_connect.common.set_setting("dict_parameter_format", "map")  # Or the client sends a dict as JSON.
    request.addfinalizer(lambda: clickhouse_connect.common.set_setting("dict_parameter_format", "json"))
    sql = "SELECT " + ", ".join(f"{{p{n}: {kind}}}" for n, kind in enumerate(TYPES))
    parameters = {f"p{n}": value for n, value in enumerate(ROW)}
    assert client.raw_query(sql, parameters, fmt="TSV").decode() == "\t".join(TEXTS) + "\n"


def test_long_parameters_go_as_a_form(client):
    assert client.query("SELECT 4999 IN {ids:Array(UInt64)}", {"ids": list(range(5000))}).first_row == (1,)


def test_frames_and_tables_of_many_blocks_make_a_round_trip(server, client):
    client.command("CREATE TABLE t (n UInt64, s LowCardinality(String)) ENGINE = MergeTree ORDER BY n")
    sql = "SELECT number AS n, toString(n % 1000) AS s FROM numbers(300000)"
    client.insert_df("t", client.query_df(sql))
    client.insert_arrow("t", client.query_arrow(sql))
    assert server.rows("SELECT count(), uniqExact(n), countIf(s = toString(n % 1000)) FROM t") == [
        ["600000", "300000", "600000"]
    ]


def test_each_client_has_a_session(server, client):
    client.command("USE system")
    with clickhouse_connect.get_client(dsn=server.url) as other:
        assert [each.command("SELECT currentDatabase()") for each in (client, other)] == ["system", "default"]


def test_errors_keep_their_codes_before_and_after_output(client):
    with pytest.raises(DatabaseError) as early:
        client.query("SELECT * FROM missing")
    assert (early.value.code, early.value.name) == (60, "UNKNOWN_TABLE")
    sql = "SELECT number, intDiv(1, number - 900000) FROM numbers(1000000)"
    with pytest.raises(Exception, match="Code: 153"), client.query_column_block_stream(sql) as blocks:
        list(blocks)
    assert client.command("SELECT 1") == 1


def test_an_error_after_progress_headers_is_noticed(client):
    sql = "SELECT throwIf(sleep(0.1) + number = 1) FROM numbers(2)"
    with pytest.raises(DatabaseError, match="FUNCTION_THROW_IF_VALUE_IS_NON_ZERO"):
        client.query(sql, settings={"http_headers_progress_interval_ms": 10, "max_block_size": 1})


def test_sqlalchemy_reflects_tables_views_and_indexes(server):
    server.query(TABLE.replace(") ENGINE", ", INDEX by_text c4 TYPE bloom_filter GRANULARITY 2) ENGINE"))
    server.query("CREATE VIEW v AS SELECT c0 FROM t")
    engine = sqlalchemy.create_engine(f"clickhousedb://default:@127.0.0.1:{server.port}/default")
    inspector = sqlalchemy.inspect(engine)
    assert [str(column["type"]) for column in inspector.get_columns("t")] == TYPES
    assert inspector.get_view_names() == ["v"]
    with engine.connect() as connection:
        assert [index.name for index in engine.dialect.get_clickhouse_indexes(connection, "t")] == ["by_text"]
        assert engine.dialect.get_clickhouse_projections(connection, "t") == []
    engine.dispose()
