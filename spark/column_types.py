"""How each of Stoa's types crosses JDBC.

Only integers, doubles, decimals and ASCII cross it. Java's dates and times depend on the JVM's zone and calendar, and
its strings cannot hold every byte.
"""

import re
from dataclasses import dataclass


@dataclass(frozen=True)
class ColumnType:
    name: str
    """Without Nullable and LowCardinality."""
    send: str
    """Stoa's expression that makes the value `{}` ready for JDBC."""
    receive: str
    """Spark's expression that restores it."""
    sorts_alike: bool = True

    @property
    def is_float(self) -> bool:
        return self.name.startswith("Float")

    @property
    def is_signed(self) -> bool:
        return self.name.startswith("Int")

    @property
    def is_unsigned(self) -> bool:
        return self.name.startswith(("UInt", "Bool"))


# A pattern of names, `send`, `receive` with the pattern's groups, and whether Spark sorts the values as Stoa does.
TYPES = (
    (r"UInt64", "toDecimal128({}, 0)", "CAST({} AS DECIMAL(20, 0))", True),
    (r"U?Int(8|16|32|64)", "toInt64({})", "{}", True),
    (r"Bool", "toInt64({})", "{} != 0", True),
    (r"Float32", "toFloat64({})", "CAST({} AS FLOAT)", True),
    (r"Float64", "{}", "{}", True),
    (r"Decimal\((\d+), (\d+)\)", "{}", r"CAST({} AS DECIMAL(\1, \2))", True),
    (r"String|FixedString\(\d+\)", "base64Encode(toString({}))", "CAST(unbase64({}) AS STRING)", True),
    (r"Date|Date32", "toInt32({})", "date_from_unix_date({})", True),
    (r"DateTime(\(.*\))?", "toInt64({})", "timestamp_seconds({})", True),
    (r"DateTime64\([0-6]\b.*\)", "toUnixTimestamp64Micro({})", "timestamp_micros({})", True),
    (r"Enum(8|16)\(.*\)|UUID|IPv4|IPv6", "base64Encode(toString({}))", "CAST(unbase64({}) AS STRING)", False),
)


def unwrapped(name: str) -> str:
    while wrapper := re.fullmatch(r"(?:Nullable|LowCardinality)\((.*)\)", name):
        name = wrapper[1]
    return name


def column_type(name: str, of: str) -> ColumnType:
    """The type that DESCRIBE calls `name`. `of` is the expression that has it."""
    name = unwrapped(name)
    for pattern, send, receive, sorts_alike in TYPES:
        if found := re.fullmatch(pattern, name):
            return ColumnType(name, send, found.expand(receive), sorts_alike)
    raise TypeError(f"{of} has the type {name}, which cannot be read into Spark. Convert it, as with toString()")
