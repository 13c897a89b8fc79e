"""Puts names and values into Stoa's SQL."""

import re


def escaped(text: str) -> str:
    """Spells punctuation in hexadecimal: the JDBC driver reads a query too, and gives `?` and `{` meanings."""
    return re.sub(r"[^\w .:/@-]", lambda found: "".join(f"\\x{byte:02x}" for byte in found[0].encode()), text)


def literal(value: str | int) -> str:
    return f"'{escaped(value)}'" if isinstance(value, str) else str(value)


def identifier(name: str) -> str:
    return f"`{escaped(name)}`"
