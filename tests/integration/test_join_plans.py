"""The optimizer reorders and simplifies joins, and that changes no answer."""

import random

import pytest

SIZES = {"tiny": 6, "small": 60, "medium": 1100, "large": 2500}
KINDS = ["INNER"] * 5 + ["LEFT", "LEFT", "RIGHT", "FULL", "LEFT ANTI", "RIGHT ANTI"]


@pytest.fixture
def tables(server):
    for salt, (name, rows) in enumerate(SIZES.items()):
        server.query(
            f"CREATE OR REPLACE TABLE {name} ENGINE = MergeTree ORDER BY id AS SELECT number AS id, "
            f"toUInt32((number * 7 + {salt}) % 1300) AS k, nullIf(number * 11 % 900, {salt} * 11) AS n, "
            f"toString(number % 800) AS s, toInt8(number % 5) AS g FROM numbers({rows})"
        )


def on_one(rng, table):
    tests = ["{}.id < 40", "{}.id > 3", "{}.k IN (0, 7, 8, 15)", "{}.n IS NULL", "{}.n > 50", "{}.s != ''", "{}.g = 0"]
    return rng.choice(tests).format(table)


def equality(rng, one, other):
    left, right = rng.choice([("id", "id"), ("id", "k"), ("k", "k"), ("n", "id"), ("s", "s"), ("id + 1", "id")])
    return f"{one}.{left} = {other}.{right}"


def condition(rng, names):
    one, other = rng.sample(names, 2)
    inner = f"FROM {rng.choice(list(SIZES))} AS q WHERE {equality(rng, 'q', one)}"
    return rng.choice(
        [
            on_one(rng, one),
            on_one(rng, one),
            f"{one}.g <= {other}.g",
            f"{one}.g = {other}.g",
            f"({on_one(rng, one)} AND {on_one(rng, other)} OR {on_one(rng, one)} AND {on_one(rng, other)})",
            f"EXISTS (SELECT 1 {inner})",
            f"NOT EXISTS (SELECT 1 {inner} AND q.g != {other}.g)",
            f"{other}.g < (SELECT max(q.g) {inner})",
        ]
    )


def random_query(rng):
    names = [f"t{i}" for i in range(rng.randint(2, 4))]
    source = f"{rng.choice(list(SIZES))} AS t0"
    for i, name in enumerate(names[1:], 1):
        extra = rng.choice(["", "", f" AND {on_one(rng, rng.choice(names[: i + 1]))}"])
        key = equality(rng, rng.choice(names[:i]), name)
        source += f" {rng.choice(KINDS)} JOIN {rng.choice(list(SIZES))} AS {name} ON {key}{extra}"
    where = " AND ".join(["1"] + [condition(rng, names) for _ in range(rng.randint(0, 3))])
    sums = ", ".join(f"sum({name}.id), sum({name}.n)" for name in names)
    return f"SELECT count(), {sums} FROM {source} WHERE {where} SETTINGS join_use_nulls = {rng.randint(0, 1)}"


def test_rewritten_joins_give_the_answers_of_plain_ones(server, tables):
    rng = random.Random(1)
    for _ in range(150):
        sql = random_query(rng)
        assert server.query(sql) == server.query(sql, query_plan_enable_optimizations=0), sql


def steps(server, sql):
    """The joins and scans of a plan, without their columns."""
    lines = [line.strip() for line in server.query(f"EXPLAIN {sql} FORMAT TSVRaw").splitlines()]
    return [
        line.split(":")[0].split(" on ")[0].replace("default.", "")
        for line in lines
        if " join" in line or "Scan" in line
    ]


def test_tables_are_joined_on_keys_with_the_smaller_side_built(server, tables):
    sql = "SELECT count() FROM tiny, large, medium WHERE tiny.id = medium.k AND medium.id = large.id"
    assert steps(server, sql) == ["Inner join", "Scan large", "Inner join", "Scan medium", "Scan tiny"]


def test_a_key_in_every_branch_of_an_or_is_used(server, tables):
    sql = "SELECT count() FROM large a, tiny b WHERE (a.id = b.id AND a.g = 1) OR (a.id = b.id AND b.g = 2)"
    assert steps(server, sql) == ["Inner join", "Scan large", "Scan tiny"]


def test_an_outer_join_is_simplified_only_if_its_padding_is_removed(server, tables):
    sql = "SELECT count() FROM large a LEFT JOIN tiny b ON a.id = b.id WHERE b.g {} 2"
    assert steps(server, sql.format(">"))[0] == "Inner join"
    assert steps(server, sql.format("<"))[0] == "Left join"


def test_exists_builds_its_smaller_side(server, tables):
    sql = "SELECT count() FROM tiny WHERE EXISTS (SELECT 1 FROM large WHERE large.id = tiny.id)"
    assert steps(server, sql) == ["Right semi join", "Scan large", "Scan tiny"]


def test_subqueries_may_be_correlated_anywhere_in_a_select(server):
    rows = "FROM numbers(5) AS o"
    below = "(SELECT count() FROM numbers(3) AS i WHERE i.number < o.number)"
    assert server.query(f"SELECT sum({below}) {rows}") == "9\n"
    assert server.query(f"SELECT number {rows} ORDER BY {below} DESC, number LIMIT 1") == "3\n"
    assert server.query(f"SELECT sum(number) {rows} WHERE 4 IN (SELECT number * o.number FROM numbers(3))") == "6\n"
    deep = "SELECT 1 FROM numbers(2) AS m WHERE EXISTS (SELECT 1 FROM numbers(2) WHERE number + m.number = o.number)"
    assert server.query(f"SELECT count() {rows} WHERE EXISTS ({deep})") == "3\n"
    assert server.error(f"SELECT (SELECT number FROM numbers(3) WHERE number < o.number) {rows}").code == 125


def test_a_long_set_is_charged_to_its_query(server):
    sql = "SELECT 1 IN (SELECT number FROM numbers(5000000))"
    assert server.error(sql, max_memory_usage=20_000_000).code == 241


def test_a_query_with_joins_is_formatted_as_it_reads(server):
    sql = (
        "SELECT 1 FROM numbers(1) AS a, (SELECT [1]) AS b (list) LEFT ARRAY JOIN list AS e "
        "ANY LEFT JOIN numbers(1) AS c USING (number) INNER JOIN numbers(1) AS d ON e = d.number"
    )
    assert server.query(f"EXPLAIN SYNTAX {sql}") == sql + "\n"
