"""The differences from ClickHouse that are meant. docs/sql.md gives users those that they may meet.

Each excuses one kind of difference, and none excuses an error of Stoa's.
"""

import re
from collections.abc import Iterator

NUMBER = r"(U?Int\d+|Float\d+|Decimal\w*(\(\d+, \d+\))?)"
ZONED = "local|toTimeZone"

# Queries that only Stoa answers, by ClickHouse's error.
ACCEPTED = {
    "Numbers without a supertype share Float64 or Int64, and not a Variant": (
        rf"Code: 386\..* no supertype for types {NUMBER}(, {NUMBER})* because"
    ),
    "ClickHouse loses a computed join key under join_use_nulls": r"Code: 10\..*Not found column",
    "The key of an ASOF join may be a constant": r"Code: 48\..*ASOF join",
    "Conditionals take Decimals of different scales": r"Code: 48\..* different Decimal scales",
    "An Enum without a match in an outer join is its first value, and so has a name": r"Code: 691\..* value 0 ",
}

# Columns of another type, by a pattern for the query or ClickHouse's type, and one for the part that may differ.
RETYPED = {
    "More calls fold to constants, which decides whether a result is LowCardinality": (
        r"rightPad\(|coalesce\(|ifNull\(|IS (NOT )?NULL",
        r"LowCardinality|[()]",
    ),
    "greatest and least do not keep LowCardinality": (r"(greatest|least)\(", r"LowCardinality|[()]"),
    "Constant conditions are settled at another stage, which may change the type of a number": (
        r"if\(0,|coalesce\(toNullable\(-?\d",
        rf"{NUMBER}|Bool|Nullable|LowCardinality|[()]",
    ),
    "The same may change a time's zone": (r"\bif\(.*toTimeZone|if\(0,", r"(, )?\\'[\w/]+\\'|[()]"),
    "There are no 128-bit integers": ("Int128", r"Int128|U?Int64|Decimal\(38, 0\)"),
}

# Other values in columns of the same types. The first pattern is for the outline of a call or of an expression in
# brackets, whose inner brackets are left empty. All others must be found within it.
REVALUED = {
    "Broken UTF-8 in one row does not hide a match in the next from ILIKE": (r"\(.* ILIKE ", r"rightPad\("),
    "dateDiff counts the hours that pass, whatever the zones' offsets": (r"dateDiff\('hour'", ZONED),
    "Weeks before 1970 are counted like later ones": (r"dateDiff\('week'", "day32"),
    "A Date32 starts at midnight in the zone of the DateTime that it is compared with": (
        r"\((?!SELECT).* (=|!=|<=?|>=?) ",
        "day32|toDate32",
        ZONED,
    ),
    "A correlated subquery also runs for NULL outer columns": (
        r"EXISTS \(",
        r"(ifNull|coalesce|greatest|least|CASE|if\().*a\.(n[isf]|d18)",
    ),
    "An Enum without a match in an outer join is its first value": (
        r"\(SELECT .* (LEFT|RIGHT|FULL) JOIN ",
        r" WHERE .*\.level (IN|=|!=|<|>)",
    ),
}


def bracketed(sql: str) -> Iterator[tuple[str, str]]:
    """The outline and the text of each pair of brackets, with the name before it. The last is the query itself."""
    text = f"({sql})"
    opened = [(0, "")]
    for token in re.finditer(r"'(\\.|[^'\\])*'|(EXISTS |\w*)\(|.", text):
        if token[0].endswith("("):
            opened.append((token.start(), token[0]))
            continue
        if closes := token[0] == ")":
            start, outline = opened.pop()
            yield outline + ")", text[start : token.end()]
        opened[-1] = (opened[-1][0], opened[-1][1] + ("()" if closes else token[0]))


def may_accept(clickhouse_error: str) -> bool:
    return any(re.match(pattern, clickhouse_error) for pattern in ACCEPTED.values())


def may_retype(sql: str, expected: str, actual: str) -> bool:
    return any(
        re.search(query, f"{sql} {expected}") and re.sub(part, "", expected) == re.sub(part, "", actual)
        for query, part in RETYPED.values()
    )


def may_revalue(sql: str) -> bool:
    return any(
        re.match(shape, outline) and all(re.search(part, text) for part in parts)
        for outline, text in bracketed(sql)
        for shape, *parts in REVALUED.values()
    )
