"""Fills in the expected answers of SQL golden files from ClickHouse's engine, the Python package chdb.

To add a case, write its SQL and `----`, `---- rowsort` or `---- error`, then run `scripts/test --record FILE`.
A typo is never recorded: only `---- error` cases may fail, and they must.
"""

import argparse
import os
import re
import sys
import tempfile
from pathlib import Path

from chdb import session

from tests.harness.golden import DATABASE, FRESH_DATABASE, Case, golden_rows, parse


def expectation(engine: session.Session, case: Case) -> list[str]:
    """The lines that follow the case's SQL."""
    options = case.options or []
    try:
        rows = golden_rows(engine.query(case.sql, "TabSeparatedWithNamesAndTypes").bytes().decode())
    except RuntimeError as failure:
        error = re.search(r"Code: (\d+).*\(([A-Z][A-Z_0-9]+)\)", str(failure), re.DOTALL)
        if error is None or "error" not in options:
            raise
        return [f"---- error {error[1]} {error[2]}"]
    if "error" in options:
        raise RuntimeError("ClickHouse accepts this")
    if case.options is None:
        return []
    types, rows = ([], rows) if re.search(r"\bFORMAT \w+$", case.sql) else (rows[1].split("\t"), rows[2:])
    floats = ",".join(str(column) for column, name in enumerate(types, 1) if "Float" in name)
    header = "----" + " rowsort" * ("rowsort" in options) + f" floats={floats}" * bool(floats)
    return [header, *(sorted(rows) if "rowsort" in options else rows)]


def record(engine: session.Session, path: Path) -> None:
    for sql in ("USE default", *FRESH_DATABASE, f"USE {DATABASE}"):
        engine.query(sql)
    lines: list[str] = []
    for case in parse(path):
        try:
            lines += [*case.source, *expectation(engine, case)]
        except RuntimeError as failure:
            sys.exit(f"{path}:{case.line}: {failure}")
    path.write_text("\n".join(lines) + "\n", encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE")
    files = parser.parse_args().files
    os.environ["TZ"] = "UTC"
    for file in files:
        with tempfile.TemporaryDirectory() as data_dir, session.Session(data_dir) as engine:
            record(engine, file)
        print(f"Recorded {file}")


if __name__ == "__main__":
    main()
