"""Says how two answers to a query differ, and whether that is meant."""

import contextlib
import math
import re
from dataclasses import dataclass

from tests.differential.intended import may_accept, may_retype, may_revalue
from tests.differential.queries import Query

SHOWN_ROWS = 3


@dataclass
class Answer:
    types: list[str]
    rows: list[list[str]]
    error: str = ""

    @staticmethod
    def of(text: bytes, query: Query) -> "Answer":
        _, types, *rows = [line.split("\t") for line in text.decode(errors="backslashreplace").split("\n")[:-1]]
        return Answer.of_rows(types, rows, query)

    @staticmethod
    def of_rows(types: list[str], rows: list[list[str]], query: Query) -> "Answer":
        floats = [index for index, name in enumerate(types) if "Float" in name]
        for row in rows:
            for index in floats:
                row[index] = "nan" if row[index] == "-nan" else row[index]
        return Answer(types, rows if query.ordered else sorted(rows, key=lambda row: coarse(row, floats)))


def coarse(row: list[str], floats: list[int]) -> list[str]:
    """Sorts by the exact columns first, so that rounding does not change the order."""
    return [value for index, value in enumerate(row) if index not in floats] + [row[index] for index in floats]


def same_value(kind: str, left: str, right: str) -> bool:
    if left == right or "Float" not in kind or "\\N" in (left, right):
        return left == right
    with contextlib.suppress(ValueError):
        return math.isclose(float(left), float(right), rel_tol=1e-5 if "Float32" in kind else 1e-9, abs_tol=1e-9)
    return False


def difference(expected: Answer, actual: Answer) -> str | None:
    if expected.error or actual.error:
        return (
            None
            if expected.error and actual.error
            else f"expected {expected.error or 'rows'}, got {actual.error or 'rows'}"
        )
    if expected.types != actual.types:
        return f"expected the types {expected.types}, got {actual.types}"
    for at, (wanted, got) in enumerate(zip([*expected.rows, None], [*actual.rows, None], strict=False)):
        if wanted != got and not (wanted and got and all(map(same_value, expected.types, wanted, got))):
            shown = slice(at, at + SHOWN_ROWS)
            counts = f"{len(expected.rows)} rows, got {len(actual.rows)}"
            return f"expected {counts}; from row {at}: {expected.rows[shown]}, got {actual.rows[shown]}"
    return None


def unintended_difference(query: Query, expected: Answer, actual: Answer) -> str | None:
    found = difference(expected, actual)
    if found is None or actual.error:
        return found
    if expected.error:
        return None if may_accept(expected.error) else found
    pairs = list(zip(expected.types, actual.types, strict=True))
    if any(one != other and not may_retype(query.sql, one, other) for one, other in pairs):
        return found
    # A time in another zone, or a Bool as a number, is written in another way. All other columns must still agree.
    kept = [at for at, pair in enumerate(pairs) if pair[0] == pair[1] or not re.search("Bool|/|UTC", "".join(pair))]
    types = [expected.types[at] for at in kept]
    wanted, got = (
        Answer.of_rows(types, [[row[at] for at in kept] for row in answer.rows], query) for answer in (expected, actual)
    )
    return None if may_revalue(query.sql) else difference(wanted, got)
