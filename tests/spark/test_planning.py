"""The parts of the Spark recipe that need no JVM: the shard map, quoting, types and statements."""

import datetime
import uuid
from decimal import Decimal

import pytest

from spark.aggregates import Min
from spark.column_types import column_type
from spark.connection import Connection, ShardError
from spark.quoting import identifier, literal
from spark.shard_map import Shard, ShardMap
from tests.harness.server import free_port

A = '[shards.a]\nurl = "http://127.0.0.1:8124"\n'
B = '[shards.b]\nurl = "http://127.0.0.1:8125"\n'
AWKWARD = ("it's", "back\\slash\\", "`tick`", '"quoted"', "żółw 🐢", "a\nb\t\0", "what? {d '2020-01-01'} -- /*", "")


def read_map(tmp_path, text):
    (tmp_path / "shards.toml").write_text(text)
    return ShardMap.read(tmp_path / "shards.toml")


def test_a_map_names_the_owner_of_each_namespace(tmp_path):
    shard_map = read_map(tmp_path, f'column = "tenant"\n{A}namespaces = [1, 2]\n{B}')
    a, b = shard_map.shards
    assert shard_map.owner(2) == a
    assert shard_map.conditions([2]) == {a: "(`tenant` IN (2))"}
    assert shard_map.conditions() == {a: "true", b: "(NOT (`tenant` IN (1, 2)) OR `tenant` IS NULL)"}
    for wrong in ([3], ["1"], [], "1"):
        with pytest.raises(ValueError, match="namespace"):
            shard_map.conditions(wrong)


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("", "has no `shards`"),
        ("[shards]", "has no shards"),
        ("[shards", "Expected"),
        ("[shards.a]", "shard a has no `url`"),
        (A + 'namespace = ["x"]', "unknown key `namespace`"),
        (A + 'namespaces = "xyz"', "must be a list"),
        (A + 'namespaces = ["x", 1]', "all strings or all integers"),
        (A + 'namespaces = [["x"]]', "all strings or all integers"),
        (f'{A}namespaces = ["x"]\n{B}namespaces = ["x"]', "'x' is on both a and b"),
        (A + A.replace(".a", ".b"), "same url"),
        (A.replace("//", "//me:secret@"), "must be http://HOST:PORT"),
    ],
)
def test_a_wrong_map_is_refused_with_its_cause(tmp_path, text, complaint):
    with pytest.raises(ValueError, match=f"shards.toml: .*{complaint}") as refusal:
        read_map(tmp_path, text)
    assert "secret" not in str(refusal.value)


def test_any_text_stays_text(server):
    shard = Shard("a", server.url)
    for text in AWKWARD:
        sql = f"DESCRIBE (SELECT 1 AS {identifier(text + '.')})"
        assert Connection().execute(shard, sql)[0][0] == text + "."
        assert Connection().execute(shard, f"SELECT {literal(text)}") == [[text]]


def test_other_values_stay_values(server):
    for condition in (
        f"toDate('2026-01-05') = {literal(datetime.date(2026, 1, 5))}",
        f"toDateTime(60) = {literal(datetime.datetime(1970, 1, 1, 0, 1, tzinfo=datetime.UTC))}",
        f"toUUID('00000000-0000-0000-0000-000000000001') = {literal(uuid.UUID(int=1))}",
        f"5-{literal(-5)} = 10",
        f"{literal(Decimal('1.5'))} + {literal(0.5)} + {literal(True)} = 3",
        f"{literal('żółw 🐢')} IN {literal(AWKWARD)}",
        f"length({literal(list(AWKWARD))}) = {len(AWKWARD)}",
    ):
        assert server.query(f"SELECT {condition}") == "1\n", condition
    for value in (None, b"0101", {"a": 1}):
        with pytest.raises(TypeError, match="cannot be quoted"):
            literal(value)


def test_a_namespace_with_two_copies_counts_once(start_server):
    servers = [start_server(), start_server()]
    for server in servers:
        server.query("CREATE TABLE t ENGINE = Memory AS SELECT arrayJoin(['moving', 'unlisted']) AS namespace")
    shard_map = ShardMap([Shard("a", servers[0].url), Shard("b", servers[1].url, ("moving",))])
    answers = [
        Connection().execute(shard, f"SELECT namespace FROM t WHERE {condition}")
        for shard, condition in shard_map.conditions().items()
    ]
    assert answers == [[["unlisted"]], [["moving"], ["unlisted"]]]


def test_rows_without_a_namespace_are_not_lost(server):
    server.query("CREATE TABLE t ENGINE = Memory AS SELECT arrayJoin([NULL, 'own', 'foreign']) AS namespace")
    condition = ShardMap([Shard("a", server.url)]).is_none_of(["foreign"])
    assert server.query(f"SELECT namespace FROM t WHERE {condition}") == "\\N\nown\n"


def test_failures_name_the_shard_and_not_the_password(start_server):
    utc, tokyo = (Shard(zone, start_server(timezone=zone).url) for zone in ("UTC", "Asia/Tokyo"))
    with pytest.raises(ShardError, match="Shards UTC .* and Asia/Tokyo .* differ in zone"):
        Connection().agreed([utc, tokyo], "SELECT timezone()", "zone")
    assert Connection(settings={"session_timezone": "UTC"}).agreed([utc, tokyo], "SELECT timezone()", "zone")
    with pytest.raises(ShardError, match="Shard gone .* does not answer"):
        Connection().execute(Shard("gone", f"http://127.0.0.1:{free_port()}"), "SELECT 1")
    stranger = Connection("stranger", "secret")
    with pytest.raises(ShardError, match="Shard UTC .* refuses: Code: 516") as refusal:
        stranger.execute(utc, "SELECT 1")
    assert "secret" not in f"{refusal.value} {stranger} {stranger.jdbc_options(utc)['url']}"


def test_a_session_zone_does_not_hide_that_the_servers_differ(start_server):
    utc, tokyo = (Shard(zone, start_server(timezone=zone).url) for zone in ("UTC", "Asia/Tokyo"))
    connection = Connection(settings={"session_timezone": "Europe/Lisbon"})
    connection.check_time_zones([utc, utc])
    with pytest.raises(ShardError, match="differ in their time zones"):
        connection.check_time_zones([utc, tokyo])


def test_the_password_is_the_first_line_of_its_file(tmp_path, monkeypatch):
    (tmp_path / "password").write_bytes(b" pass word \r\nchanged in May\r\n")
    monkeypatch.setenv("STOA_PASSWORD_FILE", str(tmp_path / "password"))
    assert Connection().password == " pass word "


def test_what_spark_would_change_is_refused():
    assert column_type("LowCardinality(Nullable(Decimal(9, 2)))", "x").receive == "CAST({} AS DECIMAL(9, 2))"
    for name in ("DateTime64(9, 'UTC')", "Array(Nullable(UInt8))"):
        with pytest.raises(TypeError, match="x has the type .* Convert it"):
            column_type(name, "x")
    with pytest.raises(TypeError, match="sorts Enum8.* as text"):
        Min("x").partials(column_type("Enum8('b' = 1, 'a' = 2)", "x"))
