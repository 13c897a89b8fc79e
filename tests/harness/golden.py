"""Reads SQL golden files and compares a server's answers with them.

In a golden file, SQL runs up to a line that ends in `;`. What follows it says what is expected:

    (nothing)            a statement that must succeed
    ----                 the TabSeparated rows below, up to a blank line; an empty field is written (empty)
    ---- rowsort         the same, in any order
    ---- floats=2,3      numbers in these columns may be off by a relative 1e-9; all else must match exactly
    ---- error 47 NAME   a failure with this ClickHouse error code; the name is for the reader

Each file runs in a new, empty database named `test`.
"""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from tests.harness.server import QueryError, Server

DATABASE = "test"
FRESH_DATABASE = (f"DROP DATABASE IF EXISTS {DATABASE}", f"CREATE DATABASE {DATABASE}")
NUMBER = re.compile(r"(-?\d+(?:\.\d+)?(?:e-?\d+)?)")
SHOWN_ROWS = 8


@dataclass
class Case:
    line: int
    source: list[str]  # The SQL as written, with the comments and blank lines above it.
    sql: str
    options: list[str] | None = None  # The words after `----`; None for a statement.
    rows: list[str] = field(default_factory=list)


def parse(path: Path) -> list[Case]:
    lines = path.read_text(encoding="utf-8").split("\n")
    cases: list[Case] = []
    start = at = 0
    while at < len(lines):
        first = at
        at += 1
        if not lines[first] or lines[first].startswith("-- "):
            continue
        while at < len(lines) and not lines[at - 1].endswith(";") and not lines[at - 1].startswith("----"):
            at += 1
        if not lines[at - 1].endswith(";"):
            raise ValueError(f"{path}:{first + 1}: expected SQL that ends in ;")
        case = Case(first + 1, lines[start:at], "\n".join(lines[first:at])[:-1])
        if at < len(lines) and lines[at].startswith("----"):
            end = [*lines, ""].index("", at)
            case.options, case.rows, at = lines[at].split()[1:], lines[at + 1 : end], end
        cases.append(case)
        start = at
    if not cases or cases[-1].options is None:
        raise ValueError(f"{path}: the last SQL of a golden file must have an expected answer")
    return cases


def golden_rows(tsv: str) -> list[str]:
    """TabSeparated text as a golden file holds it."""
    lines = tsv.removesuffix("\n").split("\n") if tsv else []
    return ["\t".join(value or "(empty)" for value in line.split("\t")) for line in lines]


def close(expected: str, actual: str) -> bool:
    """Equal but for rounding. The same value spelled another way, such as 1.0 for 1, is not close."""
    want, got = NUMBER.split(expected), NUMBER.split(actual)
    return want[::2] == got[::2] and all(
        a == b or (float(a) != float(b) and math.isclose(float(a), float(b), rel_tol=1e-9))
        for a, b in zip(want[1::2], got[1::2], strict=True)
    )


def same_row(expected: str, actual: str, floats: list[str]) -> bool:
    want, got = expected.split("\t"), actual.split("\t")
    return len(want) == len(got) and all(
        a == b or (str(column) in floats and close(a, b))
        for column, (a, b) in enumerate(zip(want, got, strict=True), 1)
    )


def excerpt(title: str, rows: list[str], skipped: int) -> str:
    heading = f"\n  {title} ({len(rows)} lines{f', from line {skipped + 1}' if skipped else ''}):"
    return heading + "".join(f"\n    {row[:300]}" for row in rows[skipped : skipped + SHOWN_ROWS])


def difference(case: Case, actual: list[str] | QueryError) -> str | None:
    options, expected, skipped = case.options or [], case.rows, 0
    if options[:1] == ["error"]:
        if isinstance(actual, QueryError) and [str(actual.code)] == options[1:2]:
            return None
        expected = [" ".join(options)]
    elif isinstance(actual, QueryError):
        expected = ["success"] if case.options is None else expected
    elif case.options is None:
        return None
    else:
        if "rowsort" in options:
            expected, actual = sorted(expected), sorted(actual)
        floats = [n for word in options if word.startswith("floats=") for n in word.removeprefix("floats=").split(",")]
        matches = [same_row(a, b, floats) for a, b in zip(expected, actual, strict=False)]
        if all(matches) and len(expected) == len(actual):
            return None
        skipped = max(0, [*matches, False].index(False) - SHOWN_ROWS // 2)
    got = [f"error {actual.code}: {actual}"] if isinstance(actual, QueryError) else actual
    return excerpt("expected", expected, skipped) + excerpt("actual", got, skipped)


def failures(server: Server, path: Path) -> Iterator[str]:
    """Runs a golden file, and describes each case that the server gets wrong."""
    for sql in FRESH_DATABASE:
        server.query(sql)
    for case in parse(path):
        where = f"{path}:{case.line}: {' '.join(case.sql.split())[:300]}"
        actual: list[str] | QueryError
        try:
            actual = golden_rows(server.query_bytes(case.sql, database=DATABASE).decode(errors="backslashreplace"))
        except QueryError as error:
            actual = error
        except BaseException as error:
            error.add_note(f"while running {where}")
            raise
        if problem := difference(case, actual):
            yield where + problem
