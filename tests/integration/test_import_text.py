"""The text formats read what people and programs write, and say where a file goes wrong."""

import csv
import gzip
import io
import json
import random

import pyarrow as pa
import pytest

from tests.harness.server import QueryError

COLUMNS = "a Int32, b String"


def create(server, columns=COLUMNS):
    server.query("DROP TABLE IF EXISTS t")
    server.query(f"CREATE TABLE t ({columns}) ENGINE = MergeTree ORDER BY a")


def load(server, form, data, columns=COLUMNS, **settings):
    """The table's rows after one insert."""
    create(server, columns)
    server.query(f"INSERT INTO t FORMAT {form}", data.encode() if isinstance(data, str) else data, **settings)
    rows = server.query("SELECT * FROM t ORDER BY a FORMAT JSONEachRow").split("\n")[:-1]
    return [list(json.loads(row).values()) for row in rows]


def refusal(server, form, data, columns=COLUMNS, **settings):
    with pytest.raises(QueryError) as caught:
        load(server, form, data, columns, **settings)
    assert server.query("SELECT count() FROM t") == "0\n"
    return caught.value.message


ACCEPTED = [
    ("CSV", "", []),
    ("CSV", "\ufeffa,b\r\n1,x\r\n\r\n2,y", [[1, "x"], [2, "y"]]),
    ("CSV", ' 1 , x y \n"2", " a""b,\n" \n', [[1, "x y"], [2, ' a"b,\n']]),
    ("CSV", '1,6" wide\n2,2" long\n', [[1, '6" wide'], [2, '2" long']]),
    ("CSV", ',\n1,\\N\n2,"\\N"\n3,x,\n', [[0, ""], [1, ""], [2, "\\N"], [3, "x"]]),
    ("CSV", "B,A\nx,1\n", [[1, "x"]]),
    ("CSV", "a\n1\n", [[1, ""]]),
    ("CSV", "a,b\nInt32,String\n1,x\n", [[1, "x"]]),
    ("CSV", "a,extra,b\n1,2,x\n", [[1, "x"]]),
    ("CSV", "1,a\n", [[1, "a"]]),
    ("CSVWithNames", "c,a\nx,1\n", [[1, ""]]),
    ("CSVWithNamesAndTypes", '"b","a"\n"String","Int32"\n"x",1\n', [[1, "x"]]),
    ("TSV", "1\ta\\\nb\\t\\\\\r\n2\t\\N\n\t\n", [[0, ""], [1, "a\nb\t\\"], [2, ""]]),
    ("tsvwithnames", "b\ta\nx\t1\n", [[1, "x"]]),
    ("JSONEachRow", '{"b":2.50,"a":"1","c":[{}]} {"a":2}\n{}', [[0, ""], [1, "2.50"], [2, ""]]),
    (
        "JSONEachRow",
        '[\n {"a": true,\n "b": {"x": [1, "}"]} },\n{"a":null,"b":"\\u00e9"}]\n',
        [[0, "é"], [1, '{"x": [1, "}"]}']],
    ),
    ("JSONEachRow", '{"a":1}{"a":2}\n{"\\u0061":3};', [[1, ""], [2, ""], [3, ""]]),
    ("JSONEachRow", "[]", []),
    ("Values", "(1,'a''b\\n') (2, 'x',), ('3', 4);", [[1, "a'b\n"], [2, "x"], [3, "4"]]),
    ("Values", "(1 + 2, if(1, 'a,)', '(')), -- it's\n(/* ) */ NULL, DEFAULT)", [[0, ""], [3, "a,)"]]),
]

REFUSED = [
    ("CSV", "1,x\n3000000000,y\n", "line 2, column 'a': '3000000000' is not a valid Int32"),
    ("CSV", '1,"x\n\ny"\noops,y\n', "line 4, column 'a': 'oops'"),
    ("CSV", "1,x\noops,y\n3\n", "line 2, column 'a': 'oops'"),
    ("CSV", "1,x\n2\n", "line 2, column 'b': the row ends after 1 of 2 fields"),
    ("CSV", "1,x\n2,y,z\n", "line 2: the row should end after 2 fields, but goes on with 'z'"),
    ("CSV", '1,x\n2,"y\n3,z\n', "line 2, column 'b': the quote that opens"),
    ("CSV", '1,x\n2,"y\n3,"z"\n', "line 2, column 'b': text follows the closing quote"),
    ("CSV", "1,x\r2,y\r", "lone carriage return"),
    ("CSV", "1,x\n".encode("utf-16"), "UTF-16"),
    ("CSV", b"\xfd7zXZ\0" + bytes(20), "the xz data is damaged"),
    ("CSVWithNames", "x,y\n1,2\n", "none of its columns is in the table"),
    ("CSVWithNames", "a,a\n1,2\n", "'a' comes twice"),
    ("CSVWithNamesAndTypes", "a,b\nInt64,String\n", "line 2: the type of column 'a' is Int32"),
    ("TSV", "1\tx\n2\ty\\", "line 2, column 'b'"),
    ("JSONEachRow", '{"a":1}\n{\n"a":1.5}\n', "line 3, column 'a': '1.5'"),
    ("JSONEachRow", '{"a":1,"a":2}', "comes twice"),
    ("JSONEachRow", '{"a":1}\n{"a":2', "line 2: the object is never closed"),
    ("JSONEachRow", '{"a":1}\n{"b":"x}\n{"a":2}\n', "line 2: bad JSON"),
    ("JSONEachRow", '{"c":{"a":1}\n{"a":2}\n', "line 1: bad JSON"),
    ("JSONEachRow", '{"b":nul}', "'nul' is not a JSON value"),
    ("JSONEachRow", '[{"a":1},', "does not end with ]"),
    ("JSONEachRow", '{"a":1}\n7\n', "line 2: a row must be a JSON object"),
    ("JSONEachRow", '{"c":' + "[" * 100_000 + "]" * 100_000 + "}", "nested deeper"),
    ("Values", "(1,'x'),\n(3000000000,'y')", "line 2, column 'a': '3000000000'"),
    ("Values", "(1500000000 * 2,'y')", "column 'a'"),
    ("Values", "(1)", "only 1 of 2 values"),
    ("Values", "(1,'x',2)", "should end after 2 values"),
    ("Values", "(1,'x)", "left open"),
    ("Values", "(1,'x'); SELECT 1", "must start with ("),
    ("Values", "(nothing(),'x')", "line 1, column 'a': cannot compute 'nothing()'"),
]


@pytest.mark.parametrize("piece_bytes", [1, 1 << 20])
def test_accepted_text_gives_its_rows(server, piece_bytes):
    for form, data, rows in ACCEPTED:
        assert load(server, form, data, min_chunk_bytes_for_parallel_parsing=piece_bytes) == rows, data


@pytest.mark.parametrize("piece_bytes", [1, 1 << 20])
def test_refused_text_names_the_cause(server, piece_bytes):
    for form, data, cause in REFUSED:
        assert cause in refusal(server, form, data, min_chunk_bytes_for_parallel_parsing=piece_bytes), data[:80]


def test_omitted_values_take_defaults_and_nulls_stay(server):
    columns = "a Int32, b Int32 DEFAULT a + 10, c Nullable(Int32) DEFAULT 7, d Nullable(String)"
    for form, data in {
        "CSV": "1,,,\n2,\\N,\\N,\\N\n3,0,0,x\n",
        "JSONEachRow": '{"a":1}{"a":2,"b":null,"c":null}{"a":3,"b":0,"c":0,"d":"x"}',
        "Values": "(1,DEFAULT,DEFAULT,DEFAULT),(2,NULL,NULL,NULL),(3,0,0,'x')",
    }.items():
        assert load(server, form, data, columns) == [[1, 11, 7, None], [2, 12, None, None], [3, 0, 0, "x"]], form


def test_unknown_columns_can_be_refused(server):
    for form, data in {"CSV": "a,b,bb\n1,x,y\n", "JSONEachRow": '{"a":1,"bb":2}'}.items():
        assert "no column 'bb'" in refusal(server, form, data, input_format_skip_unknown_fields=0)


def test_a_misspelled_header_is_not_loaded_as_a_row(server):
    columns, data = "a String, b String, c String", "a,b,see\n"
    assert "looks like a header" in refusal(server, "CSV", data, columns)
    assert load(server, "CSV", data, columns, input_format_csv_detect_header=0) == [["a", "b", "see"]]


def spell(form, rows, rng):
    ending = rng.choice(["\n", "\r\n"])
    if form == "CSV":
        text = io.StringIO()
        csv.writer(text, quoting=csv.QUOTE_NONNUMERIC, lineterminator=ending).writerows([["a", "b"], *rows])
        return text.getvalue()
    if form == "TSV":
        escapes = str.maketrans({"\\": "\\\\", "\t": "\\t", "\r": "\\r", "\n": rng.choice(["\\n", "\\\n"])})
        return ending.join(f"{a}\t{b.translate(escapes)}" for a, b in rows)
    if form == "Values":
        escapes = str.maketrans({"\\": "\\\\", "'": rng.choice(["''", "\\'"])})
        return rng.choice([",", ", -- ')\n", " /* ' */ "]).join(f"({a},'{b.translate(escapes)}')" for a, b in rows)
    objects = [json.dumps({"a": a, "c": [{}, {}], "b": b}, indent=rng.choice([None, 0])) for a, b in rows]
    return rng.choice([ending.join(objects), "".join(objects), "[" + f",{ending}".join(objects) + "]"])


@pytest.mark.parametrize("form", ["CSV", "TSV", "JSONEachRow", "Values"])
def test_rows_do_not_depend_on_where_the_text_is_cut(server, form):
    for seed in range(12):
        rng = random.Random(seed)
        letters = [*"\"'\\,\t\n\r {}()[]xé", "}\n{", "--", "/*", "y" * 70]
        rows = [[a, "".join(rng.choices(letters, k=rng.randrange(8)))] for a in range(200)]
        piece_bytes = rng.randrange(1, 200)
        assert load(server, form, spell(form, rows, rng), min_chunk_bytes_for_parallel_parsing=piece_bytes) == rows, (
            seed
        )


def test_the_first_bad_row_is_reported_though_later_ones_are_met_sooner(server):
    data = "1,x\n" * 250_000 + "oops,x\n" * 500_000
    assert "line 250001," in refusal(server, "CSV", data, min_chunk_bytes_for_parallel_parsing=1_000_010)


@pytest.mark.parametrize("compress", [gzip.compress, lambda data: pa.compress(data, "zstd", asbytes=True)])
def test_compressed_members_are_one_stream_that_must_be_whole(server, compress):
    text = "".join(f"{a},{'x' * 40}\n" for a in range(30_000)).encode()
    data = compress(text[:500_001]) + compress(b"") + compress(text[500_001:])
    assert len(load(server, "CSV", data)) == 30_000
    for missing in (1, 100):
        assert "truncated" in refusal(server, "CSV", data[:-missing])
    refusal(server, "CSV", data + b"junk after the end")


def test_an_endless_row_meets_the_limit(server):
    data = gzip.compress(b'1,x\n2,"') + gzip.compress(b"y\n" * (1 << 19)) * 1000
    assert "line 2: the row that starts" in refusal(server, "CSV", data)
