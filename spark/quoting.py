"""Puts names and values into Stoa's SQL."""

import datetime
import numbers
import re
import uuid
from decimal import Decimal


def escaped(text: str) -> str:
    """Spells punctuation in hexadecimal: the JDBC driver reads a query too, and gives `?` and `{` meanings."""
    return re.sub(r"[^\w .:/@-]", lambda found: "".join(f"\\x{byte:02x}" for byte in found[0].encode()), text)


def literal(value: object) -> str:
    """One value, whatever stands beside it. Dates, times and UUIDs are strings, which a comparison converts."""
    if isinstance(value, str):
        return f"'{escaped(value)}'"
    if isinstance(value, datetime.date | uuid.UUID):
        return literal(str(value))
    if isinstance(value, numbers.Real | Decimal):
        return f"({value!s})" if str(value).startswith("-") else str(value)  # Two minus signs would start a comment.
    if isinstance(value, list | tuple):
        elements = ", ".join(map(literal, value))
        return f"[{elements}]" if isinstance(value, list) else f"({elements})"
    raise TypeError(f"A {type(value).__name__} cannot be quoted. Give a string, number, date, UUID, list or tuple")


def identifier(name: str) -> str:
    return f"`{escaped(name)}`"
