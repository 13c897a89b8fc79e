"""Random queries, each with one right answer whatever the order in which rows are read."""

import random
import re
from collections.abc import Callable
from dataclasses import dataclass

from tests.differential.expressions import KEYS, Expressions, split
from tests.differential.tables import COLUMNS, LARGE_TABLE

AGGREGATES = split("""count(); count({any}); countIf({bool}); sum({int}); sum({decimal}); sum({float}); avg({decimal});
    sumIf({int}, {bool}); sumOrNull({int}); avg(toInt32({int})); min({key_like}); max({key_like});
    uniqExact({key_like});
    minIf({key_like}, {bool}); count(DISTINCT {key_like}); sum(DISTINCT {int}); groupBitOr(toUInt32({int}));
    quantileExact(0.3)({int}); sumArray({ints}); max({ints}); sumMap({map}); avgIf({float}, {bool})""")
COLLECTIONS = split("""arraySort(groupArray({key_like})); arraySort(groupUniqArray({string})); argMax({any}, id);
    argMin({value}, id); varPop(toInt8({int})); median(toInt8({int}))""")
RANKINGS = split("row_number(); rank(); dense_rank(); lagInFrame({int}); leadInFrame({string}, 2); first_value({any})")
FRAMES = split("""ROWS BETWEEN 2 PRECEDING AND CURRENT ROW; ROWS BETWEEN 1 FOLLOWING AND 3 FOLLOWING;
    ROWS BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING; RANGE BETWEEN 5 PRECEDING AND 2 FOLLOWING;
    ROWS UNBOUNDED PRECEDING""")
JOINS = ["JOIN", "JOIN", "LEFT JOIN", "LEFT JOIN", "RIGHT JOIN", "FULL JOIN"]
DIRECTIONS = ["", " DESC", " NULLS FIRST", " DESC NULLS FIRST"]


@dataclass
class Query:
    sql: str
    ordered: bool = False


class Queries:
    def __init__(self, rng: random.Random) -> None:
        self.rng = rng
        self.bare, self.left, self.right = (Expressions(rng, alias) for alias in ("", "a", "b"))
        self.both = Expressions(rng, "a", "b")
        self.shapes: list[Callable[[], Query]] = [
            *[self.rows] * 6,
            *[self.groups, self.join] * 3,
            *[self.top] * 2,
            self.large,
            self.subtotals,
            self.one_sided_join,
            self.joined_groups,
            self.subquery,
            self.set_operation,
            self.window,
            self.array_join,
            self.nested,
        ]

    def make(self) -> Query:
        return self.rng.choice(self.shapes)()

    def table(self) -> str:
        return self.rng.choices(["few", "parted", "dated", "nothing"], [6, 6, 6, 1])[0]

    def some(self, source: Expressions, forms: list[str], most: int = 3) -> str:
        count = self.rng.randint(1, most)
        return ", ".join(source.fill(form, self.rng.randint(0, 3)) for form in self.rng.choices(forms, k=count))

    def maybe(self, source: Expressions, form: str) -> str:
        return source.fill(form, self.rng.randint(1, 3)) if self.rng.random() < 0.6 else ""

    def source(self, table: str = "") -> str:
        return f"FROM {table or self.table()}{self.maybe(self.bare, ' WHERE {bool}')}"

    def varying(self, source: Expressions, kind: str) -> str:
        """Reads a column. A constant key would be a position, or make the query mean something else."""
        while True:
            text = source.make(kind, self.rng.randint(0, 1))
            if any(re.search(rf"(?<![\w']){name}\b", text) for names in source.columns.values() for name in names):
                return text

    def keys(self, source: Expressions) -> tuple[str, str]:
        """The keys with their aliases, and the aliases alone."""
        count = self.rng.randint(1, 2)
        keys = dict.fromkeys(self.varying(source, "key_like") for _ in range(count))
        return ", ".join(f"{key} AS g{i}" for i, key in enumerate(keys)), ", ".join(f"g{i}" for i in range(len(keys)))

    def order(self) -> str:
        return f"{self.varying(self.bare, 'any')}{self.rng.choice(DIRECTIONS)}, id"

    def rows(self) -> Query:
        if self.rng.random() < 0.2:
            return Query(f"SELECT DISTINCT {self.some(self.bare, ['{key_like}'])} {self.source()}")
        return Query(f"SELECT id, {self.some(self.bare, ['{value}'])} {self.source()}")

    def groups(self) -> Query:
        aggregates = self.some(self.bare, AGGREGATES + COLLECTIONS)
        if self.rng.random() < 0.3:
            return Query(f"SELECT {aggregates} {self.source()}")
        keys, names = self.keys(self.bare)
        having = self.maybe(self.bare, " HAVING count() {compare} {small}")
        return Query(f"SELECT {keys}, {aggregates} {self.source()} GROUP BY {names}{having}")

    def subtotals(self) -> Query:
        columns = self.rng.sample([column.name for column in COLUMNS if column.kind in KEYS], self.rng.randint(1, 2))
        keys = ", ".join(f"materialize({name}) AS g{i}" for i, name in enumerate(columns))
        names = ", ".join(f"g{i}" for i in range(len(columns)))
        grouping = self.rng.choice([f"ROLLUP({names})", f"CUBE({names})", f"GROUPING SETS (({names}), ())"])
        aggregates = self.some(self.bare, AGGREGATES)
        return Query(f"SELECT {keys}, grouping({names}), {aggregates} FROM parted GROUP BY {grouping}")

    def top(self, table: str = "") -> Query:
        by = self.rng.choice(["", "", f" LIMIT 2 BY {self.varying(self.bare, 'key_like')}"])
        limit = f"LIMIT {self.rng.choice([0, 1, 3, 20])} OFFSET {self.rng.choice([0, 0, 2])}"
        columns = self.some(self.bare, ["{value}"])
        return Query(f"SELECT id, {columns} {self.source(table)} ORDER BY {self.order()}{by} {limit}", ordered=True)

    def large(self) -> Query:
        if self.rng.random() < 0.3:
            return self.top(LARGE_TABLE.name)
        aggregates = self.some(self.bare, AGGREGATES, 2)
        source = self.source(LARGE_TABLE.name)
        if self.rng.random() < 0.5:
            return Query(f"SELECT {aggregates} {source}")
        keys, names = self.keys(self.bare)
        return Query(
            f"SELECT {keys}, {aggregates} {source} GROUP BY {names} ORDER BY count() DESC, {names} LIMIT 5", True
        )

    def matching(self) -> str:
        """An equality between the tables `a` and `b`."""
        if self.rng.random() < 0.5:
            name = self.rng.choice([column.name for column in COLUMNS if column.kind in KEYS])
            return f"a.{name} = b.{name}"
        kind = self.rng.choice(["int", "string", "decimal", "date"])
        return f"{self.varying(self.left, kind)} = {self.varying(self.right, kind)}"

    def joined(self) -> str:
        extra = self.maybe(self.rng.choice([self.left, self.right, self.both]), " AND {bool}")
        text = f"FROM {self.table()} AS a {self.rng.choice(JOINS)} {self.table()} AS b ON {self.matching()}{extra}"
        if self.rng.random() < 0.3:
            text += f" {self.rng.choice(JOINS)} few AS c ON c.k = {self.rng.choice('ab')}.k"
        return text + self.maybe(self.rng.choice([self.left, self.right, self.both]), " WHERE {bool}")

    def join(self) -> Query:
        settings = self.rng.choice(["", "", " SETTINGS join_use_nulls = 1"])
        return Query(f"SELECT a.id, b.id, {self.some(self.both, ['{value}'], 2)} {self.joined()}{settings}")

    def joined_groups(self) -> Query:
        keys, names = self.keys(self.both)
        return Query(f"SELECT {keys}, {self.some(self.both, AGGREGATES)} {self.joined()} GROUP BY {names}")

    def one_sided_join(self) -> Query:
        columns, join, extra = self.rng.choice(
            [
                ("a.id", "LEFT SEMI", ""),
                ("a.id", "LEFT ANTI", ""),
                ("a.id", "LEFT ANY", ""),
                ("b.id", "RIGHT SEMI", ""),
                ("b.id", "RIGHT ANTI", ""),
                ("a.id, b.id", "ASOF", " AND a.id {compare} b.id"),
                ("a.id, b.id", "ASOF LEFT", " AND a.id >= b.id"),
            ]
        )
        on = self.matching() + extra.replace("{compare}", self.rng.choice(["<", "<=", ">", ">="]))
        return Query(f"SELECT {columns} FROM {self.table()} AS a {join} JOIN {self.table()} AS b ON {on}")

    def subquery(self) -> Query:
        kind = self.rng.choice(["int", "string", "date", "uuid"])
        negation = self.rng.choice(["", "NOT "])
        inner = f"FROM {self.table()} AS b WHERE {self.right.make('bool', 2)}"
        condition = self.rng.choice(
            [
                f"{self.varying(self.left, kind)} {negation}IN (SELECT {self.varying(self.right, kind)} {inner})",
                f"{negation}EXISTS (SELECT 1 {inner} AND {self.matching()})",
                f"{self.left.make(kind, 1)} < (SELECT max({self.right.make(kind, 1)}) {inner})",
                f"a.i8 < (SELECT max(b.ni) {inner} AND a.k = b.k)",
            ]
        )
        return Query(f"SELECT a.id FROM {self.table()} AS a WHERE {condition}")

    def set_operation(self) -> Query:
        form = ", ".join(f"{{{kind}}}" for kind in self.rng.choices(KEYS, k=self.rng.randint(1, 2)))
        operation = self.rng.choice(["UNION ALL", "UNION DISTINCT", "INTERSECT DISTINCT", "EXCEPT DISTINCT", "EXCEPT"])
        return Query(f" {operation} ".join(f"SELECT {self.bare.fill(form, 1)} {self.source()}" for _ in range(2)))

    def window(self) -> Query:
        partition = self.rng.choice(["", f"PARTITION BY {self.varying(self.bare, 'key_like')} "])
        aggregate = self.some(self.bare, AGGREGATES, 1)
        call = self.rng.choice(
            [
                f"{self.some(self.bare, RANKINGS, 1)} OVER ({partition}ORDER BY {self.order()})",
                f"{aggregate} OVER ({partition}ORDER BY id {self.rng.choice(FRAMES)})",
                f"{aggregate} OVER ({partition}ORDER BY {self.varying(self.bare, 'key_like')})",
            ]
        )
        return Query(f"SELECT id, {call} {self.source()}")

    def array_join(self) -> Query:
        join = f"{self.rng.choice(['', 'LEFT '])}ARRAY JOIN {self.varying(self.bare, 'ints')} AS element"
        where = self.maybe(self.bare, " WHERE element {compare} {int}")
        return Query(f"SELECT id, element, {self.some(self.bare, ['{value}'], 1)} FROM {self.table()} {join}{where}")

    def nested(self) -> Query:
        inner = self.rng.choice(
            [
                f"SELECT * {self.source()} ORDER BY {self.order()} LIMIT 9",
                f"SELECT * {self.source()} UNION ALL SELECT * {self.source()}",
                f"SELECT * {self.source()} ORDER BY id LIMIT 2 BY k",
                f"SELECT * {self.source()} QUALIFY row_number() OVER (PARTITION BY k ORDER BY id) < 3",
            ]
        )
        return Query(f"SELECT {self.some(self.bare, AGGREGATES)} {self.source(f'({inner})')}")
