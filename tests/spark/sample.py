"""Rows that are hard to carry, for Spark and, by another way, for the one server that its answers are held to."""

import datetime
import json
import random
import uuid
from decimal import Decimal

NAMESPACES = ("plain", "it's", "back\\slash\\", '"żółw" 🐢', "what? {d '2020-01-01'} -- ", "")
# Each column's type in Stoa and in Spark.
COLUMNS = {
    "namespace": ("LowCardinality(String)", "string"),
    "id": ("UInt32", "bigint"),
    "huge": ("UInt64", "decimal(20, 0)"),
    "signed": ("Int64", "bigint"),
    "maybe": ("Nullable(Int16)", "int"),
    "nothing": ("Nullable(UInt8)", "int"),
    "price": ("Decimal(30, 10)", "decimal(30, 10)"),
    "ratio": ("Float64", "double"),
    "small": ("Float32", "float"),
    "flag": ("Bool", "boolean"),
    "day": ("Date32", "date"),
    "at": ("DateTime", "timestamp"),
    "exact": ("Nullable(DateTime64(6, 'Asia/Tokyo'))", "timestamp"),
    "odd.name": ("Nullable(String)", "string"),
    "state": ("Enum8('on' = 1, 'it\\'s off' = 2)", "string"),
    "key": ("UUID", "string"),
}
CREATE = f"""CREATE TABLE events ({", ".join(f"`{name}` {types[0]}" for name, types in COLUMNS.items())})
ENGINE = MergeTree PARTITION BY (namespace, toDate(at)) ORDER BY (namespace, id)"""
SPARK_SCHEMA = ", ".join(f"`{name}` {types[1]}" for name, types in COLUMNS.items())
# Three hours before New York's clocks go back, and the hour from 1:00 comes twice.
FIRST_TIME = datetime.datetime(2025, 11, 2, 3, tzinfo=datetime.UTC)


def rows(count: int = 600) -> list[tuple[object, ...]]:
    draw = random.Random(1)
    times = [FIRST_TIME + datetime.timedelta(minutes=17 * step) for step in range(20)]
    return [
        (
            draw.choice(NAMESPACES),
            number + 1,
            Decimal(2**64 - 1 - draw.randrange(50)),
            draw.choice((-(2**63), 2**63 - 1, 2**62, -7)),
            draw.choice((None, -5, -4, -3)),
            None,
            draw.choice((Decimal("1E-10"), Decimal("-0.5"), Decimal("12345678901234567890.0123456789"))),
            draw.choice((0.1, 1e300, 5e-324)) if number > 2 else (float("nan"), float("inf"), -float("inf"))[number],
            draw.choice((0.1, -2.5)),
            draw.random() < 0.3,
            draw.choice((datetime.date(1582, 10, 10), datetime.date(1969, 12, 31), datetime.date(2024, 2, 29))),
            draw.choice(times),
            draw.choice((None, FIRST_TIME.replace(microsecond=123456), FIRST_TIME.replace(1901, microsecond=1))),
            draw.choice((None, "NULL", "\\N", "a\nb\t\0", "x" * 200, *NAMESPACES)),
            draw.choice(("on", "it's off")),
            str(uuid.UUID(int=draw.getrandbits(4) << 124)),
        )
        for number in range(count)
    ]


def as_json(rows: list[tuple[object, ...]]) -> bytes:
    """For the format JSONCompactEachRow."""

    def text(value: object) -> object:
        if isinstance(value, Decimal):
            return f"{value:f}"
        if isinstance(value, datetime.date):
            return value.isoformat()
        return str(value) if isinstance(value, float) else value

    return "".join(json.dumps([text(value) for value in row]) + "\n" for row in rows).encode()
