"""The differences from ClickHouse that are meant. docs/sql.md gives users those that they may meet."""

import re

# What is meant, and a pattern for it. The text searched has three lines: the query, ClickHouse's types, the difference.
INTENDED = {
    "Numbers without a supertype share Float64 or Int64, and not a Variant": r"expected Code: 386\..*got rows",
    "More calls fold to constants, which decides whether a result is LowCardinality": (
        r"(rightPad\(|coalesce\(|ifNull\(|IS NOT NULL|IS NULL).*\n.*\nexpected the types .*LowCardinality"
    ),
    "greatest and least do not keep LowCardinality": r"(greatest|least)\(.*\n.*LowCardinality.*\nexpected the types",
    "Constant conditions are settled at another stage, which may change the type": (
        r"(if\(0,|coalesce\(toNullable\(-?\d).*\n.*\nexpected the types|got .*Array\(Decimal\(38, 0"
        r"|\bif\(.*toTimeZone.*\n.*\nexpected the types"
    ),
    "Broken UTF-8 in one row does not hide a match in the next from ILIKE": r"rightPad\(.* ILIKE ",
    "There are no 128-bit integers": r"\n.*Int128.*\n",
    "dateDiff counts the hours that pass, whatever the zones' offsets": r"dateDiff\('hour'.*(local|toTimeZone)",
    "ClickHouse loses a computed join key under join_use_nulls": r"expected Code: 10\..*Not found column",
    "The key of an ASOF join may be a constant": r"expected Code: 48\..*ASOF join",
    "Conditionals take Decimals of different scales": r"expected Code: 48\..* different Decimal scales",
    "Weeks before 1970 are counted like later ones": r"dateDiff\('week'.*day32",
    "A Date32 starts at midnight in the zone of the DateTime that it is compared with": (
        r"(local|toTimeZone).{0,120}day32|day32.{0,120}(local|toTimeZone)"
    ),
    "A correlated subquery also runs for NULL outer columns": (
        r"EXISTS .*(ifNull|coalesce|greatest|least|CASE|if\().*a\.(n[isf]|d18)"
    ),
    "An Enum without a match in an outer join is its first value": (
        r"expected Code: 691\.|(LEFT|RIGHT|FULL) JOIN .* WHERE .*\.level "
    ),
}


def intended_difference(sql: str, types: list[str], difference: str) -> bool:
    text = f"{sql}\n{types}\n{difference}"
    return any(re.search(pattern, text) for pattern in INTENDED.values())
