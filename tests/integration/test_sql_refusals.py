"""Bad, oversized and unsupported SQL gets an error that says what is wrong."""

import pytest

SYNTAX_ERROR, NOT_IMPLEMENTED, READONLY = 62, 48, 164
TOO_LARGE = {162, 167, 168, 306}


def test_a_syntax_error_shows_position_line_and_column(server):
    error = server.error("SELECT 1,\n  (2 ]")
    assert "position 16 (line 2, col 6), at ']': expected ',' or ')'" in error.message
    assert "quote is not closed" in server.error("SELECT 'open").message


def test_an_unknown_name_suggests_the_nearest(server):
    server.query("CREATE TABLE visits (address String) ENGINE = MergeTree ORDER BY address")
    for sql, meant in {
        "SELECT adress FROM visits": "address",
        "SELECT 1 AS total FROM visits WHERE totl": "total",
        "SELECT lenght(address) FROM visits": "length",
        "SELECT uniqExat(address) FROM visits": "uniqExact",
        "SELECT 1 FROM visit": "visits",
    }.items():
        assert f"{meant}'" in server.error(sql).message.partition("Maybe you meant")[2]


def test_a_missing_feature_is_refused_by_name(server):
    for sql, name in {
        "SELECT 1 FROM numbers(1) a PASTE JOIN numbers(1) b": "PASTE JOIN",
        "SELECT 1 LIMIT -1 BY 1": "negative",
        "SELECT arrayMap(x -> (SELECT x), [1])": "correlated",
        "CREATE TEMPORARY TABLE t (n UInt8)": "TEMPORARY",
        "CREATE TABLE t (d Date) ENGINE = CollapsingMergeTree(d) ORDER BY d": "CollapsingMergeTree",
        "ALTER TABLE t FREEZE PARTITION 1": "FREEZE",
        "SHOW ROLES": "SHOW ROLES",
        "WITH 1 AS n INSERT INTO t SELECT n": "WITH before INSERT",
        "CREATE TABLE t (k UInt8, hitMap Nested(a UInt8, b UInt8)) ENGINE = SummingMergeTree ORDER BY k": "hitMap",
    }.items():
        error = server.error(sql)
        assert (error.code, name in error.message) == (NOT_IMPLEMENTED, True), error.message


def test_an_unsupported_write_is_first_of_all_a_write(server):
    for sql in (
        "OPTIMIZE TABLE t",
        "GRANT ALL ON t TO u",
        "INSERT INTO t SELECT 1 ORDER BY 1 COLLATE 'en'",
        "DROP DICTIONARY d",
    ):
        assert server.error(sql, readonly=1).code == READONLY


def chain(count, link):
    return ", ".join(link.format(this=i + 1, last=i) for i in range(count))


EXPLOSIONS = {
    "negations": "SELECT " + "- " * 50_000 + "x",
    "subscripts": "SELECT [1]" + "[1]" * 50_000,
    "casts": "SELECT 1" + "::Int8" * 30_000,
    "null tests": "SELECT 1" + " IS NULL" * 30_000,
    "conditionals": "SELECT " + "1 ? 1 : " * 30_000 + "1",
    "lambdas": "SELECT " + "x -> " * 30_000 + "1",
    "cases": "SELECT " + "CASE WHEN 1 THEN " * 10_000 + "1",
    "bracketed selects": "(" * 50_000 + "SELECT 1",
    "scalar subqueries": "SELECT " + "(SELECT " * 200 + "1" + ")" * 200,
    "doubling betweens": "SELECT dummy" + " BETWEEN 0 AND 1" * 100,
    "chained aliases": "SELECT dummy AS a0, " + chain(5_000, "a{last} + 1 AS a{this}"),
    "doubling aliases": "SELECT dummy AS a0, " + chain(100, "a{last} + a{last} AS a{this}"),
    "doubling strings": "SELECT 'x' AS a0, " + chain(100, "a{last} || a{last} AS a{this}"),
    "cyclic aliases": "SELECT a60 + dummy AS dummy, dummy AS a0, " + chain(60, "a{last} + a{last} AS a{this}"),
    "chained subqueries": "WITH q0 AS (SELECT 1), "
    + chain(500, "q{this} AS (SELECT * FROM q{last})")
    + " FROM q500 SELECT *",
}


@pytest.mark.parametrize("name", EXPLOSIONS)
def test_a_query_that_would_overflow_or_explode_is_refused(server, name):
    assert server.error(EXPLOSIONS[name]).code in TOO_LARGE


def test_large_queries_within_the_limits_run(server):
    assert server.query("SELECT dummy" + " + 1" * 900) == "900\n"
    assert server.query("SELECT " + "abs(" * 900 + "dummy" + ")" * 900) == "0\n"
    assert server.query("SELECT " + " OR ".join(f"dummy = {i}" for i in range(5_000))) == "1\n"
    assert server.query(f"SELECT dummy IN {tuple(range(30_000))}") == "1\n"
    doubling = "SELECT a + a AS a FROM (" * 60 + "SELECT number + 1 AS a FROM numbers(1)" + ")" * 60
    assert server.query(doubling + " WHERE a > 0") == f"{2**60}\n"


def test_a_parameter_is_a_value_or_a_name_and_never_sql(server):
    text = "'); DROP TABLE t; --"
    assert server.query("SELECT {s:String} = $$" + text + "$$", param_s=text) == "1\n"
    assert server.query("SELECT {n:UInt8} + 1, {x:Nullable(Date)}", param_n="41", param_x="\\N") == "42\t\\N\n"
    assert server.query("SELECT 2 IN {set:Array(UInt8)}", param_set="[1,2]") == "1\n"
    assert server.query("SELECT {c:Identifier} FROM system.{t:Identifier}", param_c="dummy", param_t="one") == "0\n"
    assert server.error("SELECT {c:Identifier}", param_c="1 + 1").code == 47
    assert server.error("SELECT {missing:UInt8}").code == 456


def test_a_session_keeps_parameters_up_to_a_limit(server):
    session = {"session_id": "parameters"}
    server.query("SET param_n = 5, param_s = 'it''s'", **session)
    assert server.query("SELECT {n:UInt8} + 1, length({s:String})", **session) == "6\t4\n"
    assert server.query("SELECT {n:UInt8}", param_n=7, **session) == "7\n"
    assert server.error("SELECT {n:UInt8}").code == 456
    for name in "abcde":
        server.query(f"SET param_{name} = '{'x' * 200_000}'", **session)
    assert "at most" in server.error(f"SET param_f = '{'x' * 200_000}'", **session).message
