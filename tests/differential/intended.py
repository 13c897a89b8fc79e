"""The differences from ClickHouse that are meant. docs/sql.md gives the same list for users."""

import re

# What is meant, and a pattern that finds it in the query, ClickHouse's result types and the difference, in that order.
INTENDED = {
    "Stoa has no Variant: numbers share Float64 or Int64, and other types need a cast": r"Variant\(",
    "Weeks before 1970 are counted like later ones": r"dateDiff\('week'[^\n]*day32",
    "A Date32 starts at midnight in the zone of the DateTime beside it": r"^[^\n]*(local[^\n]{0,80}day32|day32[^\n]{0,80}local)",
    "Conditionals take Decimals of different scales": r"expected Code: 48\.[^\n]* different Decimal scales",
}


def intended_difference(sql: str, types: list[str], difference: str) -> bool:
    text = f"{sql}\n{types}\n{difference}"
    return any(re.search(pattern, text, re.DOTALL) for pattern in INTENDED.values())
