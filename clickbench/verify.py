"""Checks an answer to a benchmark query against ClickHouse's, allowing for what SQL leaves open.

Under ORDER BY ... LIMIT, rows that tie may be any of the tied ones, and under a bare LIMIT any rows at all. So where
the answers differ, each row must be a row of the whole result, and have the sort key that its position calls for.
The query is taken apart as text: it must be on one line, with its keywords in capitals.
"""

import math
import re
import tempfile

from clickbench.engines import ClickHouse
from tests.harness.server import rows_of

Row = list[str]


def with_sort_keys(sql: str) -> str:
    """The query with its ORDER BY expressions as further columns."""
    clause = re.search(r" ORDER BY (.*?)(?: LIMIT |$)", sql)
    keys = [re.sub(r" (ASC|DESC)$", "", key) for key in re.split(r",\s*(?![^()]*\))", clause[1])] if clause else []
    columns = "".join(f", {key} AS sort_key_{index}" for index, key in enumerate(keys))
    return sql.replace(" FROM hits", f"{columns} FROM hits", 1)


def same_row(types: list[str], row: Row, other: Row) -> bool:
    return all(
        a == b or (kind.startswith("Float") and math.isclose(float(a), float(b), rel_tol=1e-9))
        for kind, a, b in zip(types, row, other, strict=False)
    )


def rows_like(oracle: ClickHouse, sql: str, width: int, types: list[str], answer: str) -> list[Row]:
    """The rows of the unlimited result of `sql`, `width` columns wide, whose exact columns occur in `answer`."""
    names = [f"c{index}" for index in range(width)]
    exact = ", ".join(name for name, kind in zip(names, types, strict=False) if not kind.startswith("Float")) or "0"
    structure = ", ".join(f"{name} {kind}" for name, kind in zip(names, types, strict=False))  # Types are escaped.
    unlimited = re.sub(r"( ORDER BY .*| LIMIT .*)$", "", sql)
    with tempfile.NamedTemporaryFile("w", encoding="utf-8", errors="surrogateescape", newline="") as file:
        file.write(answer)
        file.flush()
        given = f"SELECT {exact} FROM file('{file.name}', TSV, '{structure}')"
        whole = f"({unlimited}) AS whole({', '.join(names)})"
        return rows_of(oracle.run(f"SELECT * FROM {whole} WHERE ignore({exact}) OR ({exact}) IN ({given})"))


def mismatch(oracle: ClickHouse, sql: str, answer: str) -> str | None:
    """Why the TabSeparated `answer` is wrong, or None."""
    sql = re.sub(r"(?i)avg\(UserID\)", "avg(toFloat64(UserID))", sql)  # ClickHouse's own avg wraps around at 64 bits.
    types = [row[1] for row in rows_of(oracle.run(f"DESCRIBE ({sql})"))]
    keyed = with_sort_keys(sql)
    expected, got = rows_of(oracle.run(keyed)), rows_of(answer)
    if len(got) != len(expected) or any(len(row) != len(types) for row in got):
        return f"{len(got)} rows, expected {len(expected)} of {len(types)} columns"
    if all(same_row(types, row, wanted) for row, wanted in zip(got, expected, strict=True)):
        return None
    try:
        candidates = rows_like(oracle, keyed, len(expected[0]), types, answer)
    except RuntimeError as error:
        return f"it differs, and ClickHouse could not look its rows up: {str(error).splitlines()[0]}"
    for number, (row, wanted) in enumerate(zip(got, expected, strict=True)):
        key = wanted[len(types) :]
        match = next(
            (other for other in candidates if same_row(types, row, other) and other[len(types) :] == key), None
        )
        if match is None:
            return f"row {number} is {row[:4]}, expected {wanted[:4]} or one tied with it"
        candidates.remove(match)
    return None
