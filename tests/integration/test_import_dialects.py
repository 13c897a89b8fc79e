"""Files as people save them give the values of their clean twins, or a message that names the cause."""

import bz2
import gzip
import json
import lzma
import urllib.parse

import pyarrow as pa
import pyarrow.feather
import pytest

from tests.harness.server import QueryError

COLUMNS = "id Int64, town String, kg Float64, day Date"
CLEAN = "id,town,kg,day\n1,Köln,1234.5,2024-03-15\n2,Bad Ems,-2,2024-01-02\n3,Ulm,0.25,2023-12-31\n"
ROWS = "1\tKöln\t1234.5\t2024-03-15\n2\tBad Ems\t-2\t2024-01-02\n3\tUlm\t0.25\t2023-12-31\n"
HEADER, BODY = CLEAN.split("\n", 1)
CELLS = [line.split(",") for line in CLEAN.splitlines()]
ARRAYS = [[int(a), b, float(c), d] for a, b, c, d in CELLS[1:]]
OBJECTS = [dict(zip(CELLS[0], row, strict=True)) for row in ARRAYS]
META = [dict(zip(["name", "type"], column.split(), strict=True)) for column in COLUMNS.split(", ")]
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")


def joined(separator, quote=""):
    return "".join(separator.join(quote + cell + quote for cell in row) + "\n" for row in CELLS)


def dated(*days):
    return CLEAN.replace("2024-03-15", days[0]).replace("2024-01-02", days[1]).replace("2023-12-31", days[2])


def arrow(values, kind=None):
    sink = pa.BufferOutputStream()
    pyarrow.feather.write_feather(pa.table({"v": pa.array(values, kind)}), sink)
    return sink.getvalue().to_pybytes()


def lines(values):
    return "".join(json.dumps(value) + "\n" for value in values)


TWINS = {
    "mark and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "UTF-16": CLEAN.encode("utf-16"),
    "UTF-16 without a mark": CLEAN.encode("utf-16-be"),
    "Windows-1252": CLEAN.encode("cp1252"),
    "gzip members": gzip.compress(CLEAN.encode()[:30]) + gzip.compress(CLEAN.encode()[30:]),
    "xz": lzma.compress(CLEAN.encode()),
    "bzip2": bz2.compress(CLEAN.encode()),
    "lz4": pa.compress(CLEAN.encode(), "lz4", asbytes=True),
    "tabs": joined("\t"),
    "quoted tabs": joined("\t", '"'),
    "bars": joined("|"),
    "single quotes": joined(",", "'"),
    "spaces after commas": joined(", "),
    "decimal comma": EUROPEAN,
    "thousands points": EUROPEAN.replace("1234,5", "1.234,5"),
    "thousands commas": CLEAN.replace("1234.5", '"1,234.5"').replace("-2,", "\u22122,"),
    "separator line": "sep=;\n" + EUROPEAN,
    "day first": dated("15/03/2024", "02/01/2024", "31/12/2023"),
    "month first": dated("3/15/2024", "1/2/2024", "12/31/2023"),
    "dotted dates": dated("15.03.2024", "02.01.2024", "31.12.2023"),
    "named months": dated("15 Mar 2024", '"January 2, 2024"', "31-Dec-2023"),
    "titles": "Weights, by town\nExported,2024-05-01\n\n" + CLEAN,
    "padded titles": "Weights,,,\n,,,\n" + CLEAN,
    "blank lines": HEADER + "\n\n" + BODY.replace("\n", "\n  \n"),
    "empty cells around": CLEAN.replace("\n", ",,\n") + ",,,,,\n,,,,,\n",
    "header twice": CLEAN.replace("3,Ulm", HEADER + "\n3,Ulm"),
    "joined files with marks": "\ufeff" + CLEAN.replace("3,Ulm", "\ufeff" + HEADER + "\n3,Ulm"),
    "comments": "# towns, by weight, in kg, by day\n" + CLEAN,
    "psql": joined(" | ").replace("day\n", "day\n---+------+----+----\n") + "(3 rows)\n\n",
    "sqlcmd": HEADER + "\n--,----,--,---\n" + BODY + "\n(3 rows affected)\n",
    "end mark of COPY": joined("\t") + "\\.\n",
    "spaces": joined(" ").replace("Bad Ems", '"Bad Ems"'),
    "row of types": HEADER + "\nInt64,String,Float64,Date\n" + BODY,
    "JSON lines": lines(OBJECTS),
    "JSON sequence": "".join(f"\x1e{json.dumps(row)}\n" for row in OBJECTS),
    "JSON sequence of arrays": "".join(f"\x1e{json.dumps(row)}" for row in [CELLS[0], *ARRAYS]),
    "JSON array": json.dumps(OBJECTS, indent=2),
    "JSON arrays": lines([CELLS[0], *ARRAYS]),
    "JSON array of arrays": json.dumps([CELLS[0], *ARRAYS]),
    "JSON data": json.dumps({"ok": True, "data": OBJECTS, "next": {"data": []}}),
    "JSON compact": json.dumps({"meta": META, "data": ARRAYS, "rows": 3}, indent=1),
}

# A column's values, its type, and the values that come back.
TYPES = [
    (["40210", "01067"], "String", None),
    (["9007199254740993", "-1"], "Int64", None),
    (["18446744073709551615", "1"], "UInt64", None),
    (["340434161094042557013", "-1"], "Decimal(38, 0)", None),
    (["0.30000000000000004", "1"], "Float64", None),
    (["9007199254740993", "0.5"], "Decimal(18, 1)", None),
    (["1e999", "1"], "String", None),
    (["+4930123456", "+4930123457"], "String", None),
    (["1", "NA", ""], "Nullable(Int64)", ["1", "\\N", "\\N"]),
    (["NA", "DE"], "String", None),
    (['"1,234"', "5"], "String", ["1,234", "5"]),
    (["TRUE", "false"], "Bool", ["true", "false"]),
    (["1998-06-01", "1931-10-24"], "Date32", None),
    (["03/04/2024", "05/06/2024"], "String", None),
    (["2024-02-30", "2024-02-28"], "String", None),
    (["2024-05-06T01:00:00+05:30", "2024-05-07"], "DateTime", ["2024-05-05 19:30:00", "2024-05-07 00:00:00"]),
    (["1969-12-31 23:59:58.5"], "DateTime64(3)", ["1969-12-31 23:59:58.500"]),
    (["1/31/2024 12:05 AM"], "DateTime", ["2024-01-31 00:05:00"]),
    (["10/Oct/2000:13:55:36 -0700"], "DateTime", ["2000-10-10 20:55:36"]),
    (['"Tue, 15 Nov 1994 08:12:31 GMT"'], "DateTime", ["1994-11-15 08:12:31"]),
    (["0000-00-00", "2024-01-02"], "Nullable(Date)", ["\\N", "2024-01-02"]),
    (["'tis", "x", "dogs'"], "String", ["\\'tis", "x", "dogs\\'"]),
    (['6" wide', '2" long'], "String", None),
    (['"say \\"hi\\", twice"'], "String", ['say "hi", twice']),
]

# The text, the columns of the table if it exists, and the message.
REFUSED = [
    ("id,n\n1,40\n2,300\n", "id UInt8, n UInt8", "line 3, column 'n': '300'"),
    (
        "id,day\n1,03/04/2024\n",
        "id UInt8, day Date",
        "line 2, column 'day': '03/04/2024' is not a valid Date: it is amb",
    ),
    ("id,n\n1,1.000\n", "id UInt8, n UInt32", "is ambiguous"),
    ("id,fee\n1,2.499\n", "id UInt8, fee Decimal(9, 2)", "would be rounded"),
    ("id,n\n1,NA\n", "id UInt8, n UInt8", "must be Nullable"),
    ("id,day\n1,0000-00-00\n", "id UInt8, day Date", "must be Nullable"),
    ("id,at\n1,45366.5\n", "id UInt8, at DateTime", "spreadsheet"),
    ("id,at\n1,1710500000123456\n", "id UInt8, at DateTime64(3)", "would be rounded"),
    (
        "id,x\n1,0.123456789\n2,1e50\n",
        "id UInt8, x Float32",
        "line 3, column 'x': '1e50' is not a valid Float32: it is",
    ),
    ('{"id": 1, "fees": [1, 2.499]}', "id UInt8, fees Array(Decimal(9, 2))", "would be rounded"),
    ('{"id": 1, "fees": {"a": 1, "b": 2.499}}', "id UInt8, fees Map(String, Decimal(9, 2))", "would be rounded"),
    (
        "id,t\n1,\"('1.239',1.25)\"\n2,\"('',1.255)\"\n",
        "id UInt8, t Tuple(String, Decimal(9, 2))",
        "line 3, column 't'",
    ),
    ("Harbour,town\nEastquay,Ulm\n", "name String, town String", "no column 'Harbour'"),
    (arrow([1.5, 1.005]), "v Decimal(9, 2)", "row 2, column 'v': '1.005' is not a valid Decimal(9, 2): it would be"),
    (arrow([None, ["1.005"]]), "v Array(Decimal(9, 2))", "row 2, column 'v'"),
    (arrow([1000, None, 1001], pa.timestamp("us")), "v DateTime64(3)", "row 3, column 'v'"),
    (arrow([86400, 86401], pa.timestamp("s", "UTC")), "v Date", "row 2, column 'v'"),
    (
        "2024-03-31 01:30:00\n2024-03-31 02:30:00+01:00\n2024-03-31 02:30:00\n",
        "at DateTime('Europe/Berlin')",
        "line 3, column 'at'",
    ),
    ("Harbour,Moorings\nEastquay,40\n", "name String, berths UInt32", "'Moorings'"),
    ("id,shop,n\n1,a,4\n2,b, c,1\n3,d,5\n", None, "line 3"),
    ('id,remark\n1,"a, b"\n2,"worn\n3,fine\n', None, "line 3"),
    ("id,kg,cm\n,kg,cm\n1,2,3\n2,3,4\n", None, "line 2: the row"),
    ("id,kg\n1,2\n2,3\nTotal,5\n", None, "line 4, column 'id': 'Total'"),
    ("id,city\n1,Москва\n".encode("cp1251"), None, "line 2: its text is neither"),
    ("id,name\n1,山田\n2,テスト\n".encode("shift_jis"), None, "line 2: its text is neither"),
    ("id,city\n1,台北\n".encode("big5"), None, "line 2: its text is neither"),
    (CLEAN.encode("utf-16")[:-1], None, "cut short"),
    (gzip.compress(CLEAN.encode())[:-9], None, "truncated"),
    ('{"data": [{"a": 1}, {"a": 2}', None, "never closed"),
    ("", None, "it is empty"),
    (bytes(range(256)), None, "it is binary"),
]


def upload(server, *files, columns=None, **settings):
    """Imports into the table t, which is new unless it has `columns`, and returns the report."""
    server.query("DROP TABLE IF EXISTS t")
    if columns:
        server.query(f"CREATE TABLE t ({columns}) ENGINE = MergeTree ORDER BY tuple()")
    head = b'--B\r\nContent-Disposition: form-data; name="f"; filename="f.csv"\r\n\r\n'
    body = b"".join(head + (data.encode() if isinstance(data, str) else data) + b"\r\n" for data in files) + b"--B--"
    query = urllib.parse.urlencode({"table": "t", "import_report": 1, "session_timezone": "UTC", **settings})
    status, _, answer = server.request(
        "POST", "/import?" + query, body, {"Content-Type": "multipart/form-data; boundary=B"}
    )
    if status != 200:
        raise QueryError(status, 0, answer.decode(errors="replace"))
    return answer.decode().replace("\\'", "'")


def described(server):
    return ", ".join(f"{name} {kind}" for name, kind, *_ in server.rows("DESCRIBE t")).replace("\\n", "")


@pytest.mark.parametrize("columns", [None, COLUMNS])
@pytest.mark.parametrize("twin", TWINS)
def test_a_twin_gives_the_clean_rows(server, twin, columns):
    for piece_bytes in (7, 1 << 20):
        report = upload(server, TWINS[twin], columns=columns, min_chunk_bytes_for_parallel_parsing=piece_bytes)
        assert "read as data" not in report
        assert described(server) == COLUMNS
        assert server.query("SELECT * FROM t ORDER BY id") == ROWS


@pytest.mark.parametrize(("values", "kind", "expected"), TYPES)
def test_the_inferred_type_keeps_every_value(server, values, kind, expected):
    upload(server, "id,v\n" + "".join(f"{number},{value}\n" for number, value in enumerate(values)))
    assert described(server) == f"id Int64, v {kind}"
    assert server.query("SELECT v FROM t ORDER BY id", session_timezone="UTC").splitlines() == (expected or values)


@pytest.mark.parametrize(("data", "columns", "cause"), REFUSED)
def test_a_refusal_names_the_cause_and_leaves_nothing(server, data, columns, cause):
    with pytest.raises(QueryError) as caught:
        upload(server, data, columns=columns)
    assert cause in caught.value.message
    assert server.query("SELECT count() FROM t" if columns else "EXISTS TABLE t") == "0\n"


@pytest.mark.parametrize(
    ("data", "columns", "rows"),
    [
        ("room,colour\nHall,Grey\nStudy,Green\n", "room String, colour String", 2),
        ("Rooms of the house\n\nroom,colour\nHall,Grey\n", "room String, colour String", 1),
        ("phone no\n555 1234\n556 7788\n", "phone no String", 2),
        ("a,b\n---,\nx,y\n", "a String, b Nullable(String)", 2),
        ("1,a\n2,b\n", "c1 Int64, c2 String", 2),
        ("Hall,Grey\nStudy,Grey\n", "c1 String, c2 String", 2),
        ("land,2020,2021\nChad,1,2\nMali,3,4\n", "land String, 2020 Int64, 2021 Int64", 2),
        (",n,n, m \n0,1,2,3\n", "c1 Int64, n Int64, n_2 Int64, m Int64", 1),
        ("a,b\n", "a Nullable(String), b Nullable(String)", 0),
    ],
)
def test_headers(server, data, columns, rows):
    upload(server, data)
    assert (described(server), server.query("SELECT count() FROM t")) == (columns, f"{rows}\n")


def test_the_last_row_counts_like_the_first(server):
    body = "".join(f'{number},4,"a\n7,""b"",7",x\n' for number in range(80_000))
    report = upload(
        server, ("id,kg,note,s\n" + body + "?,4.75,,é\n").encode("cp1252"), min_chunk_bytes_for_parallel_parsing=99_999
    )
    assert described(server) == "id String, kg Float64, note Nullable(String), s String"
    assert server.rows("SELECT count(), sum(kg), uniqExact(note), max(s) FROM t") == [["80001", "320004.75", "1", "é"]]
    assert "Column 'id' is kept as text, because of values such as '?'" in report


def test_files_and_rows_may_lack_columns_and_nest_values(server):
    rows = [
        {"id": 1, "tags": [], "at": {"x": 1}, "any": 1},
        {"id": 2, "tags": ["a'"], "at": {"x": 2.5, "y": [[1]]}, "any": [2]},
    ]
    upload(server, lines(rows), "id,late\n3,15\n")
    assert server.query("SELECT * FROM t ORDER BY id").splitlines() == [
        "1\t[]\t(1,[])\t1\t\\N",
        "2\t['a\\'']\t(2.5,[[1]])\t[2]\t\\N",
        "3\t[]\t(NULL,[])\t\\N\t15",
    ]
    upload(
        server, '{"m": {"a": [1, null]}, "p": [1, "x"]}', columns="m Map(String, Array(UInt8)), p Tuple(UInt8, String)"
    )
    assert server.query("SELECT * FROM t") == "{'a':[1,0]}\t(1,'x')\n"


def test_hints_override_what_would_be_found(server):
    hints = {"encoding": "cp1251", "separator": ":", "quote": "$", "decimal_separator": ",", "date_order": "mdy"}
    hints |= {"header": 2, "title_rows": 1}
    data = "1:2:3:4\nn:day:s:zip\nkg:::\n1.234:03/04/2024:$Я:$:5\n".encode("cp1251")
    upload(server, data, schema_inference_hints="zip String", **{f"input_format_{k}": v for k, v in hints.items()})
    assert described(server) == "n Int64, day Date, s String, zip String"
    assert server.query("SELECT * FROM t") == "1234\t2024-03-04\tЯ:\t5\n"


def test_backslashes_between_tabs_are_escapes_only_if_all_can_be(server):
    for text, length in (("C:\\Users\\new", 12), ("C:\\new\\table", 12), ("a\\nb", 3), ("a\\nb\n\\.", 3)):
        upload(server, f"id\ts\n1\t{text}\n")
        assert server.query("SELECT length(s) FROM t") == f"{length}\n"


def test_a_file_without_a_header_continues_the_one_before(server):
    assert "columns as in the file before" in upload(server, "a,b\n1,2\n", "3,4\n")
    assert server.query("SELECT * FROM t ORDER BY a") == "1\t2\n3\t4\n"


def test_doubtful_points_between_semicolons_are_reported(server):
    assert "The points in column 'n' were read as decimal marks" in upload(server, "id;n\n1;1.234\n")


@pytest.mark.parametrize("text", ["Žižek", "“I’m in”", "¡Más!", "l’été", "m²·K", "5 °C"])  # noqa: RUF001
def test_western_symbols_are_not_taken_for_double_bytes(server, text):
    upload(server, f"id,s\n1,{text}\n".encode("cp1252"))
    assert server.query("SELECT s FROM t") == text + "\n"


@pytest.mark.parametrize(
    ("data", "columns", "hint"),
    [
        ("Raum,Farbe\nHall,Grey\nStudy,Green\n", "room String, colour String", {"input_format_title_rows": 1}),
        ("id,s,ratio,n\n,,-,\n1,a,0.5,2\n2,b,0.7,3\n", None, {"input_format_header": 2}),
        ("id,kg,ratio\n-,kg,-\n1,2,0.5\n2,3,0.7\n", None, {"input_format_header": 2}),
        ("id,ratio\n,-\n1,0.5\n2,0.7\n", "id Nullable(UInt8), ratio Nullable(Float64)", {"input_format_header": 2}),
    ],
)
def test_a_row_that_may_be_a_header_is_reported(server, data, columns, hint):
    assert "was read as data" in upload(server, data, columns=columns)
    assert server.query("SELECT count() FROM t") == "3\n"
    assert "was read as data" not in upload(server, data, columns=columns, **hint)
    assert server.query("SELECT count() FROM t") == "2\n"


def test_truth_values_go_into_integers(server):
    upload(server, "id,ok\n1,TRUE\n2,false\n", columns="id UInt8, ok UInt8")
    assert server.query("SELECT ok FROM t ORDER BY id") == "1\n0\n"


def test_an_import_reaches_a_materialized_view_or_neither(server):
    upload(server, "n\n1\n")
    server.query("CREATE MATERIALIZED VIEW fed ORDER BY n AS SELECT n, throwIf(n = 9) AS bad FROM t")
    for data, status_is_ok in (("n\n2\n3\n", True), ("n\n4\n9\n", False)):
        body = f'--B\r\nContent-Disposition: form-data; name="f"; filename="f.csv"\r\n\r\n{data}\r\n--B--'.encode()
        status, _, _ = server.request(
            "POST", "/import?table=t", body, {"Content-Type": "multipart/form-data; boundary=B"}
        )
        assert (status == 200) == status_is_ok
        assert server.query("SELECT sum(n), (SELECT sum(n) FROM fed) FROM t") == "6\t5\n"
    server.query("DROP TABLE fed")


def test_dropped_digits_are_reported(server):
    assert "more digits than a DateTime keeps" in upload(server, "2024-01-02 03:04:05.5\n", columns="t DateTime")
    assert "more digits than a DateTime keeps" in upload(
        server, arrow([1500], pa.timestamp("ms")), columns="v DateTime"
    )
    assert "more digits than a Float64 keeps" in upload(server, arrow([2**53 + 1]), columns="v Float64")


def test_a_binary_column_of_nulls_becomes_text(server):
    for values, kind in (([None], "Nullable(String)"), ([[]], "Array(Nullable(String))")):
        upload(server, arrow(values))
        assert described(server) == f"v {kind}"


@pytest.mark.parametrize("form", ["CSV", "JSON"])
def test_skipped_rows_are_reported_and_leave_no_trace(server, form):
    rows = [(number, 300 if number % 50 == 7 else 1) for number in range(1, 201)]
    data = "".join(f"{a},{b}\n" if form == "CSV" else f'{{"a":{a},"b":{b}}}\n' for a, b in rows) + "junk\n"
    columns = "a Int64, b UInt8, c UInt8 DEFAULT 2" if form == "JSON" else "a Int64, b UInt8"
    report = upload(server, data, columns=columns, input_format_allow_errors_num=5)
    assert [line.split("\t")[2] for line in report.splitlines()[1:]] == ["7", "57", "107", "157", "201"]
    assert server.rows("SELECT count(), sum(a), sum(b) FROM t") == [["196", str(20100 - 328), "196"]]
    with pytest.raises(QueryError, match="More than 4 rows are bad"):
        upload(server, data, columns=columns, input_format_allow_errors_num=4)
