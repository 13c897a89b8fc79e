"""The output that golden files cannot hold: blank lines, and bytes that are not UTF-8."""

import json


def test_json_document_is_laid_out_as_in_clickhouse(server):
    text = server.query("SELECT [(1, 'a')] AS x FORMAT JSON", output_format_write_statistics=0)
    assert text.replace("\t", " ") == (
        '{\n "meta":\n [\n  {\n   "name": "x",\n   "type": "Array(Tuple(UInt8, String))"\n  }\n ],\n\n'
        ' "data":\n [\n  {\n   "x": [\n    [\n     1,\n     "a"\n    ]\n   ]\n  }\n ],\n\n "rows": 1\n}\n'
    )


def test_json_documents_stay_whole_over_many_blocks_or_none(server):
    for rows in (0, 1, 70000):
        document = json.loads(server.query(f"SELECT number FROM numbers({rows}) FORMAT JSONCompact"))
        assert document["data"] == [[number] for number in range(rows)]
        assert document["rows"] == document["statistics"]["rows_read"] == rows


def test_json_documents_replace_each_run_of_invalid_bytes(server):
    document = json.loads(server.query(r"SELECT 'a\xFF\xFEb\xE6\x97' AS s FORMAT JSON"))
    assert document["data"] == [{"s": "a\ufffdb\ufffd"}]


def test_vertical_stops_at_the_row_limit(server):
    text = server.query(
        "SELECT number AS n, 'x' AS word FROM numbers(5) FORMAT Vertical", output_format_pretty_max_rows=2
    )
    assert text == "Row 1:\n──────\nn:    0\nword: x\n\nRow 2:\n──────\nn:    1\nword: x\n\nShowed first 2.\n"


def test_pretty_shows_the_same_rows_whatever_the_blocks(server):
    query = "SELECT number FROM numbers(100) FORMAT PrettySpace"
    texts = {server.query(query, output_format_pretty_max_rows=20, max_block_size=size) for size in (1, 7, 100)}
    assert len(texts) == 1
    assert texts.pop().endswith("Showed 20 out of 100 rows.\n")
