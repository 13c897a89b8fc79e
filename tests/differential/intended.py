"""The differences from ClickHouse that are meant. docs/sql.md gives the same list for users."""

import re

# What is meant, and a pattern that finds it in the query, ClickHouse's result types and the difference, in that order.
INTENDED = {
    "Stoa has no Variant, and no integers of over 64 bits: it asks for a cast": r"got Code: 386\.",
}


def intended_difference(sql: str, types: list[str], difference: str) -> bool:
    text = f"{sql}\n{types}\n{difference}"
    return any(re.search(pattern, text, re.DOTALL) for pattern in INTENDED.values())
