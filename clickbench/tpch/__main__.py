"""Loads TPC-H's data into Stoa and ClickHouse, times the 22 queries on both, and compares their answers.

Each query runs three times, and its time is the better of the last two. The exit status is 1 if an answer differs.
"""

import argparse
import contextlib
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from clickbench.engines import ClickHouse, Stoa, time_query
from tests.harness.golden import close
from tests.harness.server import ENVIRONMENT, ROOT, QueryError, Server, binary

FOLDER = Path(__file__).parent


def statements(name: str) -> list[str]:
    text = re.sub(r"(?m)^--.*$", "", (FOLDER / name).read_text())
    return [" ".join(statement.split()) for statement in text.split(";") if statement.strip()]


def generated(scale: float) -> Path:
    folder = ROOT / f"build/clickbench/tpch-{scale:g}"
    if not folder.exists():
        print(f"Generating scale factor {scale:g} in {folder}", flush=True)
        draft = folder.with_name(folder.name + "-draft")
        generator = Path(sys.executable).with_name("tpchgen-cli")
        subprocess.run([generator, "csv", "--scale-factor", str(scale), "--output-dir", draft], check=True)
        draft.rename(folder)
    return folder


def load(server: Server, peer: ClickHouse, data: Path) -> None:
    """Leaves out the tables that are there already."""
    for create in statements("schema.sql"):
        table = create.split()[2]
        path = str(data / f"{table}.csv")
        if server.query(f"EXISTS {table}") == "0\n":
            server.query(create)
            command = [binary(), "import", "--url", server.url, "--table", table, "--format", "CSVWithNames", path]
            subprocess.run(command, env=ENVIRONMENT, check=True)
        if peer.run(f"EXISTS {table}") == "0\n":
            peer.run(create)
            insert = f"INSERT INTO {table} SELECT * FROM file({{path:String}}, CSVWithNames)"
            peer.session.query(insert, params={"path": path})
            peer.run(f"OPTIMIZE TABLE {table} FINAL")


def compare(stoa: Stoa, peer: ClickHouse, numbers: list[int]) -> bool:
    queries = statements("queries.sql")
    totals, wrong = [0.0, 0.0], 0
    print(f"ms  {stoa.name:>11}{peer.name:>11}")
    for number in numbers:
        try:
            our_tries, answers = time_query(stoa, queries[number - 1])
        except QueryError as error:
            our_tries, answers = [0.0, 0.0], {str(error)}
        their_tries, (expected, *_) = time_query(peer, queries[number - 1])
        times = [min(our_tries[1:]), min(their_tries[1:])]
        totals = [total + seconds for total, seconds in zip(totals, times, strict=True)]
        verdict = next((f"  WRONG: {answer[:200]!r}" for answer in answers if not close(expected, answer)), "")
        wrong += bool(verdict)
        print(f"Q{number:<3}{times[0] * 1000:11.1f}{times[1] * 1000:11.1f}{verdict}", flush=True)
    print(f"All {totals[0] * 1000:11.1f}{totals[1] * 1000:11.1f}")
    print(f"{len(numbers) - wrong} of {len(numbers)} answers agree. Total time ratio: {totals[0] / totals[1]:.2f}")
    return wrong == 0


def main() -> None:
    parser = argparse.ArgumentParser(prog="clickbench/tpch/run", description=__doc__)
    parser.add_argument("--scale", type=float, default=1, help="TPC-H's scale factor; 1 is six million order lines")
    parser.add_argument("--data", type=Path, metavar="DIR", help="the output of `tpchgen-cli csv`, if you have it")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="keep both databases here, for the next run")
    parser.add_argument("--only", type=int, nargs="+", choices=range(1, 23), metavar="N", help="query numbers, from 1")
    args = parser.parse_args()
    with contextlib.ExitStack() as cleanup:
        home = args.keep or Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="stoa-tpch-")))
        home.mkdir(parents=True, exist_ok=True)
        server = cleanup.enter_context(Server(home / "stoa"))
        peer = cleanup.enter_context(contextlib.closing(ClickHouse(home / "clickhouse")))
        load(server, peer, (args.data or generated(args.scale)).resolve())
        sys.exit(not compare(Stoa(server), peer, args.only or list(range(1, 23))))


if __name__ == "__main__":
    main()
