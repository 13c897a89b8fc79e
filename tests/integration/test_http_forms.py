"""Queries that come as multipart/form-data."""

import gzip

FORM = {"Content-Type": "multipart/form-data; boundary=cut"}


def form(**fields):
    parts = (
        f'--cut\r\nContent-Disposition: form-data; name="{name}"\r\n\r\n{text}\r\n' for name, text in fields.items()
    )
    return ("".join(parts) + "--cut--\r\n").encode()


def code_of(server, body, path="/", **headers):
    return int(server.request("POST", path, body, {**FORM, **headers})[1]["X-ClickHouse-Exception-Code"])


def test_fields_are_the_statement_its_parameters_and_its_settings(server):
    sql = "SELECT length({ids:Array(UInt32)}), {text:String}, {empty:String}, {n:UInt8}, getSetting('max_block_size')"
    body = form(
        query=sql, param_ids=list(range(200_000)), param_text="a+b%20\\t--cut", param_empty="", max_block_size=5
    )
    for sent, headers in ((body, FORM), (gzip.compress(body), {**FORM, "Content-Encoding": "gzip"})):
        assert server.request("POST", "/?param_n=3", sent, headers)[2] == b"200000\ta+b%20\\t--cut\t\t3\t5\n"


def test_a_form_is_limited_by_its_decompressed_size(server):
    body = gzip.compress(form(query="SELECT 1", param_unused="x" * 2_000_000))
    assert code_of(server, body, "/?http_max_multipart_form_data_size=1M", **{"Content-Encoding": "gzip"}) == 290


def test_faulty_forms_are_refused(server):
    whole = form(query="SELECT 1")
    assert code_of(server, whole[:-9]) == 36
    assert code_of(server, whole.replace(b'; name="query"', b"")) == 36
    assert code_of(server, whole.replace(b'"query"', b'"rows"; filename="rows.tsv"')) == 48
    assert code_of(server, form(query="SELECT 1", password="guess")) == 516
    assert code_of(server, form(**{f"param_{n}": n for n in range(1001)})) == 408
