"""Adds to the fuzzer's corpora what the other tests hold: their SQL, and their samples of text formats.

Usage: python -m tests.fuzz.seeds FOLDER, which has a folder for each target.
"""

import ast
import hashlib
import re
import sys
from collections.abc import Iterator
from pathlib import Path

from tests.harness import golden

TESTS = Path(__file__).resolve().parents[1]
MAX_BYTES = 1000
INLINE_DATA = re.compile(r"INSERT INTO .*?(?:FORMAT (\w+)|(VALUES))\s(.*)", re.DOTALL)
INFERRED_ALSO_IN_PIECES = "72"  # See format_targets.cpp.


def statements() -> Iterator[str]:
    for path in sorted(TESTS.glob("sql/**/*.test")):
        yield from (case.sql for case in golden.parse(path))


def literal_files() -> Iterator[bytes]:
    """The literals of several lines in the tests of imports."""
    for path in sorted(TESTS.glob("integration/test_import_*.py")):
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Constant) and isinstance(node.value, str | bytes):
                data = node.value.encode(errors="ignore") if isinstance(node.value, str) else node.value
                if b"\n" in data[:-1] or data.startswith((b"{", b"[")):
                    yield data


def upload(format_name: str, options: str, data: bytes) -> tuple[str, bytes]:
    target = "values" if format_name == "Values" else "json" if format_name.startswith("JSON") else "delimited"
    return target, f"{format_name} {options}\n".encode() + data


def seeds() -> Iterator[tuple[str, bytes]]:
    for number, sql in enumerate(statements()):
        yield "sql", sql.encode()
        if (insert := INLINE_DATA.match(sql)) and insert[1]:
            yield upload(insert[1], INFERRED_ALSO_IN_PIECES, insert[3].encode())
        elif insert:
            yield upload("Values", f"{number % 5}0", insert[3].encode())
    for data in literal_files():
        yield upload("JSONEachRow" if data.startswith((b"{", b"[")) else "Auto", INFERRED_ALSO_IN_PIECES, data)


def main() -> None:
    for target, seed in seeds():
        folder = Path(sys.argv[1], target)
        if len(seed) <= MAX_BYTES and folder.is_dir():
            (folder / hashlib.sha1(seed).hexdigest()).write_bytes(seed)


if __name__ == "__main__":
    main()
