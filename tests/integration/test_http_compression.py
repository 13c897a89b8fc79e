"""Both kinds of compression over HTTP, in both directions: content encodings and block frames."""

import bz2
import gzip
import http.client
import lzma
import struct
import zlib

import pyarrow as pa
import pytest

TABLE = "CREATE TABLE t (n UInt64) ENGINE = MergeTree ORDER BY n"
INSERT = "/?query=INSERT+INTO+t+FORMAT+TSV"
LATE_FAILURE = b"SELECT number, intDiv(1, number - 900000) FROM numbers(1000000) SETTINGS max_threads = 1"
# As ClickHouse writes it: the CityHash128, the method, both sizes, and an LZ4 block that is one run of literals.
SELECT_1_FRAME = bytes.fromhex("818fd1b622dd361a0f77f72bf479bcea 82 12000000 08000000 80") + b"SELECT 1"
ARROW_CODECS = {"zstd": "zstd", "lz4": "lz4", "br": "brotli"}
COMPRESSORS = {
    "gzip": gzip.compress,
    "deflate": zlib.compress,
    "xz": lzma.compress,
    "bz2": bz2.compress,
    **{name: lambda data, codec=codec: pa.compress(data, codec, asbytes=True) for name, codec in ARROW_CODECS.items()},
}
ANSWER_ENCODINGS = ["gzip", "deflate", *ARROW_CODECS]


def lines(count):
    return b"".join(b"%d\n" % n for n in range(count))


def decode(encoding, body):
    if encoding in ARROW_CODECS:
        return pa.CompressedInputStream(pa.BufferReader(body), ARROW_CODECS[encoding]).read()
    return gzip.decompress(body) if encoding == "gzip" else zlib.decompress(body)


def unframe(body):
    """The methods and the content of block frames."""
    methods, plain = set(), b""
    while body:
        method, size, plain_size = struct.unpack_from("<BII", body, 16)
        data, body = body[25 : 16 + size], body[16 + size :]
        codec = {0x82: "lz4_raw", 0x90: "zstd", 0x02: None}[method]
        plain += pa.decompress(data, plain_size, codec, asbytes=True) if codec else data
        methods.add(method)
    return methods, plain


@pytest.mark.parametrize("encoding", COMPRESSORS)
def test_an_upload_of_several_members_arrives_whole_or_not_at_all(server, encoding):
    server.query(TABLE)
    body = b"".join(map(COMPRESSORS[encoding], [lines(1000), b"", b"7\n" * 500_000, b"8\n"]))
    for damaged in (body[:-1], body + b"no member starts like this"):
        assert server.request("POST", INSERT, damaged, {"Content-Encoding": encoding})[0] == 400
    assert server.request("POST", INSERT, body, {"Content-Encoding": encoding})[0] == 200
    assert server.rows("SELECT count(), sum(n) FROM t") == [["501001", str(499_500 + 3_500_000 + 8)]]


@pytest.mark.parametrize("encoding", ANSWER_ENCODINGS)
def test_answers_of_any_size_follow_accept_encoding(server, encoding):
    for count, level in ((1, 1), (900, 9), (20_000, 100), (400_000, 0)):
        path, sql = f"/?http_zlib_compression_level={level}", b"SELECT * FROM numbers(%d)" % count
        _, headers, body = server.request("POST", path, sql, {"Accept-Encoding": encoding})
        assert headers["Content-Encoding"] == encoding
        assert decode(encoding, body) == lines(count)


def test_the_encoding_is_the_one_that_weighs_most(server):
    for accepted, parameters, chosen in (
        ("gzip, deflate, br, zstd", "", "zstd"),
        ("zstd;q=0.2, GZIP ; q=0.5", "", "gzip"),
        ("gzip;q=0", "", None),
        ("gzip;q=0.5, identity", "", None),
        ("snappy", "", None),
        ("gzip", "enable_http_compression=0", None),
    ):
        _, headers, _ = server.request("POST", f"/?{parameters}", b"SELECT 1", {"Accept-Encoding": accepted})
        assert headers["Content-Encoding"] == chosen, accepted


def test_a_late_error_is_told_inside_both_compressions(server):
    with pytest.raises(http.client.IncompleteRead) as cut:
        server.request("POST", "/?compress=1", LATE_FAILURE, {"Accept-Encoding": "deflate"})
    _, plain = unframe(zlib.decompressobj().decompress(cut.value.partial))
    assert plain.startswith(b"0\t0\n1\t0\n")
    assert plain.endswith(b"\r\n__exception__\r\n")
    assert b"Code: 153. DB::Exception" in plain[-1000:]


def test_frames_have_clickhouses_checksum(server):
    assert server.request("POST", "/?decompress=1", SELECT_1_FRAME)[2] == b"1\n"
    assert server.query("", server.query_bytes("SELECT 'SELECT 2'", compress=1), decompress=1) == "2\n"


@pytest.mark.parametrize(("method", "byte"), [("LZ4", 0x82), ("lz4hc", 0x82), ("ZSTD", 0x90), ("NONE", 0x02)])
def test_frames_make_a_round_trip(server, method, byte):
    server.query(TABLE)
    frames = server.query_bytes("SELECT * FROM numbers(400000)", compress=1, network_compression_method=method)
    assert unframe(frames) == ({byte}, lines(400_000))
    assert server.error("INSERT INTO t FORMAT TSV", frames[:-1], decompress=1).code == 33
    assert (
        server.request("POST", INSERT + "&decompress=1", gzip.compress(frames, 1), {"Content-Encoding": "gzip"})[0]
        == 200
    )
    assert server.query_bytes("SELECT * FROM t ORDER BY n") == lines(400_000)


def test_an_early_error_is_framed_too(server):
    status, _, body = server.request("POST", "/?compress=1", b"SELECT * FROM missing")
    assert status == 404
    assert unframe(body)[1].startswith(b"Code: 60.")


def test_damaged_frames_are_refused(server):
    for offset, replacement, code in (
        (26, b"X", 40),
        (16, b"\x83", 89),
        (17, struct.pack("<I", 3), 271),
        (17, struct.pack("<I", 2**31), 39),
        (21, struct.pack("<I", 2**31), 39),
    ):
        frame = SELECT_1_FRAME[:offset] + replacement + SELECT_1_FRAME[offset + len(replacement) :]
        assert server.error("", frame, decompress=1).code == code
