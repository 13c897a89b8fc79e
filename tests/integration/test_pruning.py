"""Pruning never changes an answer, and it does skip what it should."""

import random
import re

import pytest

COLUMNS = {
    "name": (
        "String",
        ["''", "'a'", "'a%'", "'ab'", "'abc'", "'b'", r"'\xff'", r"'\xff\xff'", f"'{'x' * 200}1'", f"'{'x' * 200}2'"],
    ),
    "note": ("Nullable(String)", ["NULL", "''", "'a'", "'ab'", "'z'"]),
    "small": ("Int8", ["-128", "-3", "-1", "0", "1", "2", "127"]),
    "big": ("UInt64", ["0", "1", "255", "256", "9223372036854775807", "9223372036854775808", "18446744073709551615"]),
    "maybe": ("Nullable(Int32)", ["NULL", "-2147483648", "-1", "0", "3", "300"]),
    "real": ("Float64", ["nan", "-inf", "-1.5", "-0.0", "0.0", "2", "1e19", "inf"]),
    # Around two midnights, the end of a year, and the hour that Sao Paulo's clocks repeated just before a midnight.
    "time": (
        "DateTime",
        ["0", "1518912000", "1518919199", "1518919200", "1518922800", "1546300799", "1546300800", "4294967295"],
    ),
}
NUMBERS = [value for column in ("small", "big", "maybe", "real") for value in COLUMNS[column][1]] + ["0.5", "-129"]
STRINGS = COLUMNS["name"][1] + ["'aa'", "'c'", f"'{'x' * 100}'"]
TIMES = [f"toDateTime({seconds})" for seconds in COLUMNS["time"][1]] + ["'2018-02-18 00:00:00'", "toDate('2019-01-01')"]
DAYS = ["'1970-01-01'", "'2018-02-17'", "'2018-02-18'", "'2018-12-31'", "'2019-01-01'"]
# Each expression with the constants that it is compared with.
OPERANDS = [
    *(
        (text, NUMBERS)
        for text in ("small", "big", "maybe", "real", "-small", "small + 1", "big + 1", "1 - big", "small * -2")
    ),
    *(
        (text, NUMBERS)
        for text in ("abs(small)", "small % 2", "toUInt8(small)", "toInt64(big)", "toFloat32(big)", "-real")
    ),
    *(
        (text, NUMBERS)
        for text in ("intDiv(small, 2)", "real * 0", "1 / real", "round(real)", "maybe + 1", "ifNull(maybe, 1)")
    ),
    *((text, NUMBERS) for text in ("toInt64(maybe)", "length(name)", "length(note)", "toHour(time)", "small + maybe")),
    *((text, STRINGS) for text in ("name", "note", "upper(name)", "substring(name, 1, 1)", "toString(small)")),
    *((text, TIMES) for text in ("time", "toStartOfHour(time)", "toStartOfDay(time)", "time + 3600")),
    *((text, DAYS) for text in ("toDate(time)", "toDate(time, 'America/Sao_Paulo')", "toStartOfMonth(time)")),
    ("toYYYYMM(time)", ["197001", "201802", "201812", "201901"]),
]
PATTERNS = ["'a%'", "'a'", "'a_'", "'%b'", "'%'", "''", r"'a\\%'", "'a%c'", f"'{'x' * 150}%'"]
KEYS = [
    ("(name, toDate(time))", "(small, real)"),
    ("(small, maybe)", "(note, time)"),
    ("toYYYYMM(time)", "(-small, toStartOfHour(time), big)"),
    ("(big % 3, note)", "(real, name)"),
    ("toDate(time, 'America/Sao_Paulo')", "(small + maybe, name)"),
    ("tuple()", "(name, abs(small), maybe)"),
    ("tuple()", "(real, toDate(time))"),
]


def random_predicate(rng):
    operand, constants = rng.choice(OPERANDS)
    column = rng.choice(["name", "note"])
    listed = ", ".join(rng.choices([c for c in constants if not c.startswith("toDate(")], k=3))
    return rng.choices(
        [
            f"{operand} {rng.choice(['=', '!=', '<', '<=', '>', '>='])} {rng.choice(constants)}",
            f"{rng.choice(constants)} < {operand}",
            f"{operand} {rng.choice(['IN', 'NOT IN'])} ({listed})",
            f"{operand} {rng.choice(['IS NULL', 'IS NOT NULL'])}",
            f"{column} {rng.choice(['LIKE', 'NOT LIKE'])} {rng.choice(PATTERNS)}",
            f"startsWith({column}, {rng.choice(STRINGS)})",
            f"{rng.choice(['empty', 'notEmpty'])}({column})",
            rng.choice(["small", "maybe", "real"]),
        ],
        weights=[12, 2, 4, 1, 2, 1, 1, 1],
    )[0]


def random_condition(rng, depth=2):
    if depth == 0 or rng.random() < 0.4:
        return random_predicate(rng)
    left, right = random_condition(rng, depth - 1), random_condition(rng, depth - 1)
    return rng.choice([f"NOT ({left})", f"({left}) AND ({right})", f"({left}) OR ({right})"])


def fill(server, rng, partition_key, sorting_key):
    """Tiny parts of a few values each, which makes bounds tight, and without partitions one of many granules."""
    columns = ", ".join(f"{name} {data_type}" for name, (data_type, _) in COLUMNS.items())
    server.query(
        f"CREATE TABLE t (id UInt64, {columns}) ENGINE = MergeTree PARTITION BY {partition_key} "
        f"ORDER BY {sorting_key} SETTINGS allow_nullable_key = 1"
    )
    for insert in range(12):
        choices = [rng.sample(values, rng.randint(1, 3)) for _, values in COLUMNS.values()]
        rows = (", ".join([str(insert * 8 + row), *map(rng.choice, choices)]) for row in range(8))
        server.query(f"INSERT INTO t VALUES ({'), ('.join(rows)})")
    if partition_key == "tuple()":
        for _ in range(11):
            server.query("INSERT INTO t SELECT * FROM t")


@pytest.mark.parametrize(("partition_key", "sorting_key"), KEYS)
def test_pruning_agrees_with_a_full_scan(server, partition_key, sorting_key):
    rng = random.Random(partition_key + sorting_key)
    fill(server, rng, partition_key, sorting_key)
    for _ in range(150 if partition_key == "tuple()" else 500):
        sql = f"SELECT count(), sum(id) FROM t WHERE {random_condition(rng)}"
        settings = {"session_timezone": rng.choice(["UTC", "America/Sao_Paulo"]), "use_query_condition_cache": 0}
        assert server.query(sql, **settings) == server.query(sql, use_primary_key=0, **settings), (sql, settings)


def left_after_each_step(server, condition):
    """The parts after the search, after their entries' bounds and after their footers, and then the granules."""
    plan = server.query(f"EXPLAIN indexes = 1 SELECT sum(value) FROM events WHERE {condition}")
    return [int(left) for left in re.findall(r"(?:Parts|Granules): (\d+)/", plan)]


def test_the_search_finds_just_the_partitions_asked_for(server):
    server.query(
        "CREATE TABLE events (tenant String, time DateTime, value UInt32) ENGINE = MergeTree "
        "PARTITION BY (tenant, toDate(time)) ORDER BY value"
    )
    server.query(
        "INSERT INTO events SELECT concat('t', toString(10 + intDiv(number, 5))), "
        "toDateTime('2026-01-01 12:00:00') + number % 5 * 86400, number FROM numbers(200)"
    )
    expected = {
        "tenant = 't20'": [5, 5, 5, 5],
        "tenant IN ('t11', 't30', 'none')": [10, 10, 10, 10],
        "tenant = 't11' OR tenant > 't47'": [15, 15, 15, 15],
        "tenant LIKE 't2%'": [50, 50, 50, 50],
        "NOT (tenant < 't49')": [5, 5, 5, 5],
        "tenant LIKE '%9'": [20, 20, 20, 20],
        "toDate(time) = '2026-01-02'": [40, 40, 40, 40],
        "tenant = 't20' AND time >= '2026-01-04 18:00:00'": [2, 1, 1, 1],
        "tenant = 't20' AND toHour(time) = 3": [5, 0, 0, 0],
        "value BETWEEN 7 AND 9": [200, 200, 3, 3],
    }
    assert {condition: left_after_each_step(server, condition) for condition in expected} == expected


def test_granules_are_skipped_by_any_column(server):
    server.query(
        "CREATE TABLE events (id UInt32, value UInt32, note String) ENGINE = MergeTree ORDER BY intDiv(id, 8192)"
    )
    server.query("INSERT INTO events SELECT number, number * 2, if(number = 70000, 'x', '') FROM numbers(163840)")
    expected = {"id = 9000": 1, "value >= 16384 * 18": 2, "note != ''": 1, "id + 1 <= 8192": 1, "id % 2 = 0": 20}
    assert {condition: left_after_each_step(server, condition)[-1] for condition in expected} == expected
