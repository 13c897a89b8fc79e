"""Loads `hits` into Stoa and its peers, times the queries on each, and checks Stoa's answers against ClickHouse's.

Each query runs three times, and its hot time is the better of the last two. The exit status is 1 if an answer of
Stoa's is wrong or missing.
"""

import argparse
import contextlib
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from clickbench.chart import chart
from clickbench.engines import PEERS, ClickHouse, Engine, Stoa, time_query
from clickbench.generator.files import write_parquet
from clickbench.results import Results, summary, write_json
from clickbench.shuffle import write_shuffled
from clickbench.verify import mismatch
from clickbench.workload import Workload, find_workload, split_queries
from tests.harness.server import ROOT, QueryError, Server, binary

HOME = ROOT / "build/clickbench"


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="clickbench/run", description=__doc__)
    parser.add_argument("--rows", type=int, default=10_000_000, help="how many rows to generate (default: 10 million)")
    parser.add_argument("--seed", type=int, default=1, help="of the generated rows")
    parser.add_argument("--data", type=Path, help="a hits Parquet file, instead of generated rows")
    parser.add_argument("--shuffle", action="store_true", help="load a copy of the data with its rows in random order")
    parser.add_argument("--workload", type=Path, metavar="DIR", help="a folder with create.sql and queries.sql")
    parser.add_argument("--queries", type=Path, metavar="FILE", help="other queries over the workload's table")
    parser.add_argument("--only", type=int, nargs="+", metavar="N", help="query numbers, from 0")
    parser.add_argument("--peers", nargs="+", choices=[*PEERS, "none"], default=list(PEERS))
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE", help="a setting of Stoa's server")
    parser.add_argument("--data-dir", type=Path, help="keep Stoa's data here, replacing any table named hits")
    parser.add_argument("--results", type=Path, default=HOME / "results", metavar="DIR", help="for the result JSON")
    args = parser.parse_args()
    if args.rows < 1:
        parser.error("--rows must be at least 1")
    if args.data and not args.data.is_file():
        parser.error(f"there is no file {args.data}")
    return args


def generated(rows: int, seed: int) -> Path:
    path = HOME / f"hits-{rows}-{seed}.parquet"
    if not path.exists():
        print(f"Generating {rows:,} synthetic rows in {path}", flush=True)
        HOME.mkdir(parents=True, exist_ok=True)
        draft = path.with_suffix(".draft")
        write_parquet(draft, rows, seed)
        draft.rename(path)
    return path


def shuffled(data: Path, seed: int, cleanup: contextlib.ExitStack) -> Path:
    print(f"Shuffling {data}", flush=True)
    path = Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="stoa-shuffled-"))) / data.name
    write_shuffled(data, path, seed)
    return path


def load(engine: Engine, workload: Workload, data: Path) -> Results:
    print(f"Loading {engine.name}", flush=True)
    began = time.perf_counter()
    engine.load(workload.create, data)
    seconds = time.perf_counter() - began
    return Results(engine, seconds, engine.settle())


def run_query(number: int, sql: str, ours: Results, peers: list[Results]) -> str:
    """Records the query's times, and returns its row of the table."""
    try:
        tries, answers = time_query(ours.engine, sql)
    except QueryError as error:
        return f"FAILED: {error}"
    for peer in peers:
        peer.tries[number], _ = time_query(peer.engine, sql)
    oracles = [peer.engine for peer in peers if isinstance(peer.engine, ClickHouse)]
    if problem := next(filter(None, (mismatch(oracle, sql, answer) for oracle in oracles for answer in answers)), None):
        return f"WRONG: {problem}"
    ours.tries[number] = tries
    times = [tries[0], *(results.hot(number) for results in (ours, *peers))]
    return "".join(f"{seconds * 1000:11.1f}" for seconds in times) + f"   {sql[:60]}{'...' * (len(sql) > 60)}"


def start_peer(name: str, cleanup: contextlib.ExitStack) -> Engine:
    folder = Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix=f"stoa-{name}-")))
    return cleanup.enter_context(contextlib.closing(PEERS[name](folder)))


def benchmark(args: argparse.Namespace) -> bool:
    binary()  # Fails before the slow steps do.
    workload = find_workload(args.workload)
    if args.queries:
        workload = Workload(args.queries.name, workload.create, split_queries(args.queries.read_text(encoding="utf-8")))
    numbers = sorted(set(args.only or range(len(workload.queries))))
    if numbers[0] < 0 or numbers[-1] >= len(workload.queries):
        sys.exit(f"--only takes numbers from 0 to {len(workload.queries) - 1}")
    data = args.data.resolve() if args.data else generated(args.rows, args.seed)
    rows = data.name if args.data else f"{args.rows:,} synthetic rows"
    about = f"Workload: {workload.label}. Data: {rows}{', shuffled' * args.shuffle}."

    with contextlib.ExitStack() as cleanup:
        if args.shuffle:
            data = shuffled(data, args.seed, cleanup)
        settings = [word for setting in args.set for word in ("--set", setting)]
        stoa = Stoa(cleanup.enter_context(Server(args.data_dir, settings)))
        ours = load(stoa, workload, data)
        peers = [load(start_peer(name, cleanup), workload, data) for name in PEERS if name in args.peers]
        print(f"\n{about}\n\nms  {'first try':>11}" + "".join(f"{each.engine.name:>11}" for each in (ours, *peers)))
        for number in numbers:
            print(f"Q{number:<3}{run_query(number, workload.queries[number], ours, peers)}", flush=True)
        peak_bytes = stoa.server.memory("VmHWM")

    for results in (ours, *peers):
        write_json(results, len(workload.queries), about, args.results)
    if peers and ours.tries:
        (args.results / "chart.svg").write_text(chart(ours, peers[0]))
    verdict = "right" if "clickhouse" in args.peers else "answered (with no ClickHouse to check against)"
    print(f"\n{summary(ours, peers)}")
    print(f"Stoa's peak memory: {stoa.load_peak_bytes / 1e6:.0f} MB loading, {peak_bytes / 1e6:.0f} MB querying")
    print(f"{len(ours.tries)} of {len(numbers)} queries {verdict}. Results are in {args.results}")
    return len(ours.tries) == len(numbers)


def main() -> None:
    try:
        sys.exit(not benchmark(parse_arguments()))
    except (FileNotFoundError, QueryError, subprocess.CalledProcessError) as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
