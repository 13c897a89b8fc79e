"""Each rewrite happens where it should, and none changes an answer."""

import random

import pytest

ROWS = 20_000


@pytest.fixture
def table(server):
    server.query("""CREATE TABLE t (id UInt32, k Int16, s String, n Nullable(Int64), z Nullable(String))
                    ENGINE = MergeTree ORDER BY id""")
    for first in (0, ROWS // 2):
        server.query(f"""INSERT INTO t SELECT number, number * 7919 % 23 - 9, repeat('ab', number % 5),
                           if(number % 7 = 0, NULL, number * 31 % 101),
                           if(number % 3 = 0, NULL, repeat('z', number % 2))
                         FROM numbers({first}, {ROWS // 2})""")
    return server


PLANS = {
    "SELECT d FROM (SELECT *, k + 1 AS d FROM t ORDER BY n) WHERE d > 2 GROUP BY d HAVING d < 9 AND count() > 1": [
        "Project: plus(CAST(k, 'Int32'), 1)",
        "  Filter: greater(count(), 1)",
        "    Aggregate by plus(CAST(k, 'Int32'), 1): count()",
        "      Project: plus(CAST(k, 'Int32'), 1)",
        "        Scan default.t: k",
        "          Where: greater(plus(CAST(k, 'Int32'), 1), 2)",
        "          Where: less(plus(CAST(k, 'Int32'), 1), 9)",
    ],
    "SELECT sum(k + 1), sum(k - 2) FROM t": [
        "Project: plus(sum(k), multiply(CAST(count(), 'Int64'), 1)), "
        "minus(sum(k), multiply(CAST(count(), 'Int64'), 2))",
        "  Aggregate: sum(k), count()",
        "    Scan default.t: k",
    ],
    "SELECT k, k - 1, 'x' FROM t GROUP BY 1, 2, 3": [
        "Project: k, minus(CAST(k, 'Int32'), 1), 'x'",
        "  Aggregate by k",
        "    Scan default.t: k",
    ],
    "SELECT count(id), max(k) FROM t": ["Project: 20000, 13", "  Scan system.one"],
    "SELECT upper(s), n FROM t WHERE z != '' ORDER BY k LIMIT 3 OFFSET 1": [
        "Project: upper(s), n",
        "  Fetch default.t: s, n",
        "    Limit 3 offset 1",
        "      Top 4 by k",
        "        Scan default.t: k, _row_id",
        "          Where: notEquals(z.size, 0)",
    ],
    "SELECT avg(length(s)) FROM t WHERE notEmpty(s)": [
        "Aggregate: avg(s.size)",
        "  Project: s.size",
        "    Scan default.t: s.size",
        "      Where: notEquals(s.size, 0)",
    ],
    "SELECT k + 1 FROM (SELECT * FROM t) LIMIT 3": [
        "Project: plus(CAST(k, 'Int32'), 1)",
        "  Limit 3",
        "    Scan default.t: k",
        "      Rows wanted: 3",
    ],
    "SELECT DISTINCT k FROM t": ["Aggregate by k", "  Scan default.t: k"],
}


def test_plans_are_rewritten(table):
    assert {sql: table.query(f"EXPLAIN {sql} FORMAT TSVRaw").splitlines() for sql in PLANS} == PLANS


def test_a_plan_shortens_long_constants(table):
    plan = table.query("EXPLAIN SELECT k FROM t WHERE id IN (SELECT number FROM numbers(10000))")
    assert "in(id, [0,1,2," in plan
    assert len(plan) < 400


def test_other_explanations_show_the_query(table):
    query = "SELECT s, count() FROM t WHERE k > 0 GROUP BY s"
    assert table.query(f"EXPLAIN SYNTAX {query}").strip() == query
    assert "Identifier k" in table.query(f"EXPLAIN AST {query}")
    assert table.query(f"EXPLAIN PIPELINE {query}").count("Pipeline ") == 2


class Queries:
    """Random nested queries with one right answer. Each has a unique `id`, numbers `k`, `n` and strings `s`, `z`."""

    def __init__(self, seed):
        self.random = random.Random(seed)

    def pick(self, *choices):
        return self.random.choice(choices)

    def number(self):
        return self.pick("q.k", "q.n", "q.k + 3", "5 - q.n", "q.id % 7", "length(q.s)", "length(q.z)", "q.k * q.n", "4")

    def string(self):
        return self.pick("q.s", "q.z", "q.s", "concat(q.s, 'x')", "toString(q.k)", "''")

    def condition(self, depth=2):
        if depth and self.random.random() < 0.4:
            return f"({self.condition(depth - 1)} {self.pick('AND', 'AND', 'OR')} {self.condition(depth - 1)})"
        guarded = "(q.k != 0 AND intDiv(20, q.k) < 9)"
        strings = (f"{self.string()} != ''", f"empty({self.string()})", f"{self.string()} LIKE '%b'")
        return self.pick(
            f"{self.number()} > 2", f"{self.number()} IN (0, 1, 4)", "q.id < 15000", guarded, "1", *strings
        )

    def rows(self, depth):
        source = f"({self.rows(depth - 1)})" if depth else "t"
        rest = f"FROM {source} AS q" + self.pick("", f" WHERE {self.condition()}")
        if self.random.random() < 0.3:
            key, text = self.number(), self.string()
            total = self.pick(f"sum({self.number()} + 1) + sum(q.k - 2)", f"count({self.number()})", "uniqExact(q.s)")
            having = self.pick("", " HAVING k > 1", " HAVING n > 3 AND s != ''")
            select = f"""SELECT min(q.id) AS id, {key} AS k, {total} AS n, {text} AS s, max(q.z) AS z {rest}
                         GROUP BY k, s{self.pick("", ", k + 1", ", 'c'")}{having}"""
        else:
            select = f"""SELECT {self.pick("", "", "DISTINCT")} q.id AS id, {self.number()} AS k, {self.number()} AS n,
                         {self.string()} AS s, {self.string()} AS z {rest}"""
        order = f" ORDER BY {self.pick('k', 'n DESC', 's', '-k', 'length(z)')}, id"
        return select + self.pick("", "", order, order + " LIMIT 50", order + " LIMIT 700 OFFSET 9")

    def query(self):
        source = f"FROM ({self.rows(self.random.randrange(3))}) AS q"
        return self.pick(
            f"SELECT * {source} ORDER BY id LIMIT 20",
            f"SELECT DISTINCT {self.number()} {source} ORDER BY 1",
            f"SELECT count(), min(k), max({self.string()}), sum({self.number()} + 9) {source}",
            f"SELECT count() {source} WHERE {self.condition()}",
        )


def test_rewritten_plans_answer_as_plain_ones_do(table):
    for seed in range(300):
        sql = Queries(seed).query() + " FORMAT TSVWithNamesAndTypes"
        assert table.query(sql) == table.query(sql, query_plan_enable_optimizations=0), sql


@pytest.mark.parametrize("nothing", ["WHERE 1 = 0", "LIMIT 0"])
def test_a_query_that_only_asks_for_its_columns_is_not_run(table, nothing):
    sql = f"SELECT * FROM (SELECT k, sum(id) AS total FROM t JOIN t AS u USING id GROUP BY k ORDER BY k) {nothing}"
    assert table.query(f"{sql} FORMAT TSVWithNamesAndTypes", query_id="probe") == "k\ttotal\nInt16\tUInt64\n"
    assert table.query("SELECT sum(read_rows) FROM system.query_log WHERE query_id = 'probe'") == "0\n"
    assert table.query(f"SELECT count() FROM ({sql} UNION ALL SELECT 1, 2)") == "1\n"
    assert "[rows: 0," in table.query(f"EXPLAIN ANALYZE {sql}")
