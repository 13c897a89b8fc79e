"""Seeded tables that all have the same columns: empty, tiny, in many parts, and large enough for every encoding."""

import datetime
import random
import uuid
from collections.abc import Callable, Iterator
from dataclasses import dataclass

Draw = Callable[[random.Random], str]
WORDS = ["", "a", "A", "ab", "abc", "b", "a b", " pad ", "a,b,c", "10", "-3", "2.5", "é", "Жук", "50%", "x" * 60]
URLS = ["https://www.example.org/a/b?q=1&r=x%20y#top", "http://shop.example.co.uk:8080/", "example.net/?q=", "/a", ""]
DOCUMENTS = ['{"a":1,"b":"x","c":[1,2]}', '{"a":-2.5,"b":null}', '{"b":{"a":3}}', "[1]", "{", ""]


def integers(bits: int, signed: bool) -> Draw:
    low, high = (-(2 ** (bits - 1)), 2 ** (bits - 1) - 1) if signed else (0, 2**bits - 1)
    return lambda rng: str(rng.choice([low, high, rng.randint(low, high), *[rng.randint(max(low, -4), 9)] * 9]))


def floats(rng: random.Random) -> str:
    """Multiples of a quarter add up exactly in any order."""
    return rng.choice(["nan", "inf", "-inf", "0"]) if rng.random() < 0.06 else str(rng.randint(-400, 400) / 4)


def decimals(digits: int, scale: int) -> Draw:
    def draw(rng: random.Random) -> str:
        whole = rng.choice([0, 1, rng.randint(0, 20), rng.randrange(10**digits)])
        fraction = rng.choice([0, 5 * 10 ** (scale - 1), rng.randrange(10**scale)])
        return f"{rng.choice(['', '', '-'])}{whole}.{fraction:0{scale}}"

    return draw


def moments(first_year: int, last_year: int, form: str) -> Draw:
    def draw(rng: random.Random) -> str:
        start = rng.choice([(rng.randint(first_year, last_year), 1, 1), (2024, 2, 27), (2024, 3, 30), (2023, 12, 29)])
        seconds = rng.choice([0, 86400, rng.randrange(5 * 86400), rng.randrange(365 * 86400)])
        moment = datetime.datetime(*start) + datetime.timedelta(seconds=seconds, milliseconds=rng.randrange(1000))
        return moment.strftime(form)[:23]

    return draw


def one_of(values: list[str]) -> Draw:
    return lambda rng: rng.choice(values)


def nullable(draw: Draw) -> Draw:
    return lambda rng: "\\N" if rng.random() < 0.25 else draw(rng)


def arrays(draw: Draw) -> Draw:
    return lambda rng: f"[{','.join(draw(rng) for _ in range(rng.choice([0, 1, 2, 3, 6])))}]"


def maps(rng: random.Random) -> str:
    return "{" + ",".join(f"'{key}':{rng.randint(-5, 5)}" for key in rng.sample("abc", rng.randint(0, 3))) + "}"


@dataclass
class Column:
    name: str
    type: str
    kind: str  # As expressions.py knows it.
    draw: Draw


COLUMNS = [
    Column("k", "UInt8", "int", lambda rng: str(rng.randint(0, 6))),
    Column("i8", "Int8", "int", integers(8, True)),
    Column("u16", "UInt16", "int", integers(16, False)),
    Column("i32", "Int32", "int", integers(32, True)),
    Column("u32", "UInt32", "int", integers(32, False)),
    Column("ni", "Nullable(Int16)", "int", nullable(integers(16, True))),
    Column("i64", "Int64", "int", integers(64, True)),
    Column("u64", "UInt64", "unsigned", integers(64, False)),
    Column("flag", "Bool", "bool", one_of(["true", "false"])),
    Column("f32", "Float32", "float", floats),
    Column("f64", "Float64", "float", floats),
    Column("nf", "Nullable(Float64)", "float", nullable(floats)),
    Column("d9", "Decimal(9, 2)", "decimal", decimals(3, 2)),
    Column("d18", "Nullable(Decimal(18, 4))", "decimal", nullable(decimals(4, 4))),
    Column("d38", "Decimal(38, 6)", "decimal", decimals(9, 6)),
    Column("s", "String", "string", lambda rng: rng.choice([*WORDS, f"w{rng.getrandbits(24)}"])),
    Column("lc", "LowCardinality(String)", "string", one_of(WORDS[:6])),
    Column("ns", "Nullable(String)", "string", nullable(one_of(WORDS))),
    Column("url", "String", "url", one_of(URLS)),
    Column("doc", "String", "json", one_of(DOCUMENTS)),
    Column("day", "Date", "date", moments(1975, 2090, "%Y-%m-%d")),
    Column("day32", "Date32", "date32", moments(1920, 2250, "%Y-%m-%d")),
    Column("at", "DateTime", "time", moments(1975, 2090, "%Y-%m-%d %H:%M:%S")),
    Column("local", "Nullable(DateTime('Asia/Kolkata'))", "time", nullable(moments(1975, 2090, "%Y-%m-%d %H:%M:%S"))),
    Column("at64", "DateTime64(3)", "time64", moments(1975, 2090, "%Y-%m-%d %H:%M:%S.%f")),
    Column("level", "Enum8('low' = -1, 'mid' = 2, 'high' = 9)", "enum", one_of(["low", "mid", "high"])),
    Column("code", "FixedString(3)", "fixed", one_of(["abc", "ab", "", "zzz"])),
    Column("uid", "UUID", "uuid", lambda rng: str(uuid.UUID(int=rng.getrandbits(2) << 126 | rng.getrandbits(2) << 62))),
    Column("ip", "IPv4", "ip", one_of(["0.0.0.0", "192.0.2.1", "192.0.2.200", "255.255.255.255"])),
    Column("ip6", "IPv6", "ip6", one_of(["::", "::1", "2001:db8::7", "::ffff:192.0.2.1"])),
    Column("ints", "Array(Int32)", "ints", arrays(integers(8, True))),
    Column("tags", "Array(String)", "strings", arrays(one_of(["''", "'a'", "'b'", "'ab'"]))),
    Column("counts", "Map(String, Int32)", "map", maps),
]


@dataclass
class Table:
    name: str
    clauses: str
    inserts: list[int]  # The rows of each.

    def create(self) -> str:
        columns = ", ".join(f"{column.name} {column.type}" for column in COLUMNS)
        return f"CREATE TABLE {self.name} (id UInt32, {columns}) ENGINE = MergeTree {self.clauses}"

    def data(self, rng: random.Random) -> Iterator[bytes]:
        """TabSeparated, for each insert. `id` numbers the table's rows."""
        first = 0
        for rows in self.inserts:
            ids = [str(number) for number in range(first, first + rows)]
            fields = [ids, *(column_values(rng, column.draw, rows) for column in COLUMNS)]
            yield "".join("\t".join(row) + "\n" for row in zip(*fields, strict=True)).encode()
            first += rows


def column_values(rng: random.Random, draw: Draw, rows: int) -> list[str]:
    """Long columns come in stretches that suit different encodings: constant, sparse, runs, sorted and random."""
    if rows < 1000:
        return [draw(rng) for _ in range(rows)]
    pool = [draw(rng) for _ in range(500)]
    values: list[str] = []
    while len(values) < rows:
        shapes = [
            [pool[0]] * 9000,
            [rng.choice(pool) if rng.random() < 0.01 else pool[1] for _ in range(9000)],
            [value for value in rng.choices(pool, k=90) for _ in range(100)],
            sorted(rng.choices(pool, k=9000)),
            rng.choices(pool, k=9000),
        ]
        values += rng.choice(shapes)
    return values[:rows]


SMALL_TABLES = [
    Table("few", "ORDER BY id", [12]),
    Table("parted", "PARTITION BY k ORDER BY (s, i32)", [1, 2, 5, 9, 14, 20]),
    Table("dated", "PARTITION BY toYear(day) > 2023 ORDER BY (at64, d9, uid)", [30, 25]),
    Table("nothing", "ORDER BY tuple()", []),
]
LARGE_TABLE = Table("many", "ORDER BY id", [70000, 9000, 9000, 9000, 300])
