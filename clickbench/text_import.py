"""Times the loading of `hits` as CSV, TabSeparated and JSONEachRow, in Stoa and in ClickHouse.

Stoa loads each file into the benchmark's table, then into a table that it infers, and then loads a file several times
as long, to show that time grows in proportion and memory does not. The longer file is the same text repeated.
"""

import argparse
import contextlib
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from clickbench.__main__ import HOME, generated
from clickbench.engines import ClickHouse
from clickbench.workload import find_workload
from tests.harness.server import ENVIRONMENT, binary, cli

FORMATS = {"CSV": "csv", "TabSeparated": "tsv", "JSONEachRow": "jsonl"}


def local(data_dir: Path, sql: str) -> str:
    done = cli("local", "--data-dir", data_dir, "--query", sql)
    if done.returncode != 0:
        sys.exit(done.stderr.decode(errors="replace"))
    return done.stdout.decode()


def export(peer: ClickHouse, form: str, path: Path) -> None:
    """JSON must be UTF-8, which not all of the strings are."""
    settings = "output_format_json_validate_utf8 = 1, output_format_json_quote_64bit_integers = 0"
    peer.session.query(f"INSERT INTO FUNCTION file('{path}', {form}) SETTINGS {settings} SELECT * FROM hits")


def load_clickhouse(peer: ClickHouse, form: str, path: Path) -> float:
    peer.run("CREATE TABLE loaded AS hits")
    began = time.perf_counter()
    peer.run(f"INSERT INTO loaded FROM INFILE '{path}' FORMAT {form}")
    seconds = time.perf_counter() - began
    peer.run("DROP TABLE loaded SYNC")
    return seconds


def load_stoa(path: Path, create: str | None, rows: int) -> tuple[float, float]:
    """The seconds, and the peak of resident memory in MB."""
    data_dir = path.with_name("stoa")
    if create:
        local(data_dir, create)
    command = [binary(), "import", "--data-dir", str(data_dir), "--table", "hits", str(path)]
    peak_kb = 0
    began = time.perf_counter()
    with subprocess.Popen(command, env=ENVIRONMENT, stderr=subprocess.PIPE) as process:
        while process.poll() is None:  # A child's own rusage starts from the size of this process.
            for line in Path(f"/proc/{process.pid}/status").read_text().splitlines():
                peak_kb = int(line.split()[1]) if line.startswith("VmHWM") else peak_kb
            time.sleep(0.02)
        seconds = time.perf_counter() - began
        said = process.communicate()[1].decode(errors="replace")
    if process.returncode != 0 or int(local(data_dir, "SELECT count() FROM hits")) != rows:
        sys.exit(f"Stoa did not load {rows} rows of {path.name}: {said}")
    shutil.rmtree(data_dir)
    return seconds, peak_kb / 1e3


def repeat(path: Path, times: int) -> Path:
    longer = path.with_stem("longer")
    with longer.open("wb") as target:
        for _ in range(times):
            with path.open("rb") as source:
                shutil.copyfileobj(source, target)
    return longer


def measure(peer: ClickHouse, form: str, path: Path, create: str, args: argparse.Namespace) -> str:
    export(peer, form, path)
    os.sync()
    theirs = load_clickhouse(peer, form, path)
    ours, memory = load_stoa(path, create, args.rows)
    inferred, _ = load_stoa(path, None, args.rows)
    row = f"{form:<13}{path.stat().st_size / 1e6:>8.0f}{theirs:>14.2f}{ours:>9.2f}{inferred:>12.2f}{memory:>9.0f}"
    if args.times > 1:
        longer = repeat(path, args.times)
        os.sync()
        long_seconds, long_memory = load_stoa(longer, create, args.rows * args.times)
        longer.unlink()
        row += f"{long_seconds:>10.2f}{long_memory:>11.0f}"
    path.unlink()
    return row


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000, help="of the shorter file (default: a million)")
    parser.add_argument("--times", type=int, default=10, help="how many times as long the other is; 1 leaves it out")
    parser.add_argument("--formats", nargs="+", choices=FORMATS, default=list(FORMATS))
    parser.add_argument("--workload", type=Path, metavar="DIR", help="a folder with create.sql and queries.sql")
    args = parser.parse_args()
    create, data = find_workload(args.workload).create, generated(args.rows, 1)
    with (
        tempfile.TemporaryDirectory(prefix="text-import-", dir=HOME) as folder,
        contextlib.closing(ClickHouse(Path(folder, "clickhouse"))) as peer,
    ):
        peer.load(create, data)
        peer.settle()
        print(f"{'format':<13}{'file MB':>8}  ClickHouse s   Stoa s  inferred s  peak MB  longer s  longer MB")
        for form in args.formats:
            print(measure(peer, form, Path(folder, f"hits.{FORMATS[form]}"), create, args), flush=True)


if __name__ == "__main__":
    main()
