"""Measures what bears on many cores: serial time, the cost of many workers, and five fixes with and without each."""

import argparse
import json
import os
import re
import subprocess
import time
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from clickbench.workload import find_workload
from tests.harness.server import ROOT, Server

TRIES = 3
SLOW_MS = 50
MEMORY_LIMIT = 4_000_000_000
SERIAL_TIME = re.compile(r"Elapsed: ([\d.]+) ms\. Only one worker could run for [\d.]+ ms \(([\d.]+)%\)")
LARGE_TABLES = "SELECT WatchID, ClientIP, sum(IsRefresh) AS s FROM {} GROUP BY ALL ORDER BY s DESC LIMIT 10"
JEMALLOC_DEFAULT = ("env", "MALLOC_CONF=lg_extent_max_active_fit:6")

Row = Sequence[object]


class Usage(NamedTuple):
    cpu_seconds: float
    page_faults: int


def serve(data_dir: Path, workers: int = 0, prefix: Sequence[str] = ()) -> Server:
    settings = (f"max_thread_pool_size={workers}", f"max_server_memory_usage={MEMORY_LIMIT}")
    return Server(data_dir, [word for setting in settings for word in ("--set", setting)], prefix)


def usage_so_far(server: Server) -> Usage:
    fields = Path(f"/proc/{server.pid}/stat").read_text().rpartition(")")[2].split()
    return Usage((int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK"), int(fields[7]))


def least_usage(server: Server, queries: Sequence[str]) -> Usage:
    """Of a pass over the queries. The first pass fills the buffer pool."""
    passes = []
    for _ in range(TRIES):
        before = usage_so_far(server)
        for sql in queries:
            server.query(sql)
        after = usage_so_far(server)
        passes.append(Usage(after.cpu_seconds - before.cpu_seconds, after.page_faults - before.page_faults))
    return min(passes)


def best_ms(server: Server, sql: str) -> str:
    times = []
    for _ in range(TRIES):
        began = time.perf_counter()
        server.query(sql)
        times.append(time.perf_counter() - began)
    return f"{min(times) * 1000:.1f} ms"


def show(header: Row, rows: Iterable[Row]) -> None:
    print()
    for row in (header, ["---"] * len(header), *rows):
        print(f"| {' | '.join(map(str, row))} |", flush=True)


def serial_times(server: Server, queries: Sequence[str]) -> Iterable[Row]:
    """Of the fastest try of each query that takes at least SLOW_MS."""

    def analyze(sql: str) -> tuple[float, float]:
        ((elapsed_ms, percent),) = SERIAL_TIME.findall(server.query(f"EXPLAIN ANALYZE {sql}"))
        return float(elapsed_ms), float(percent)

    for number, sql in enumerate(queries):
        elapsed_ms, percent = min(analyze(sql) for _ in range(TRIES))
        if elapsed_ms >= SLOW_MS:
            yield f"Q{number}", f"{elapsed_ms:.0f}", f"{percent}%"


def workers_row(server: Server, workers: int, queries: Sequence[str]) -> Row:
    return workers, f"{least_usage(server, queries).cpu_seconds:.2f}", f"{server.memory('VmHWM') / 1e9:.2f}"


def fixes_by_query(server: Server) -> Iterable[Row]:
    parallel_scan = "(SELECT WatchID, ClientIP, IsRefresh FROM hits SETTINGS max_threads = 0)"
    merge = LARGE_TABLES.format(parallel_scan)
    yield "Parallel merge of groups", best_ms(server, f"{merge} SETTINGS max_threads = 1"), best_ms(server, merge)
    sums = (
        "SELECT " + ", ".join(f"sum({hide}(ResolutionWidth + {c}))" for c in range(1, 91)) + " FROM hits"
        for hide in ("materialize", "")
    )
    yield "Rewriting 90 of `sum(x + c)`", *(best_ms(server, sql) for sql in sums)


def allocator_figures(data_dir: Path, workers: int, prefix: Sequence[str]) -> str:
    sql = LARGE_TABLES.format("hits")
    with serve(data_dir, workers, prefix) as server:
        faults = least_usage(server, [sql]).page_faults
        return f"{best_ms(server, sql)}, {faults:,} page faults, {server.memory('VmHWM') / 1e6:.0f} MB resident"


def kernel_rows(urls: str) -> Iterable[Row]:
    output = subprocess.check_output(ROOT / "build/release/stoa_core_experiments", input=urls.encode())
    for point in map(json.loads, output.splitlines()):
        yield point["experiment"], point["variant"], point["x"], f"{point['rate']:,.0f}"


def main() -> None:
    parser = argparse.ArgumentParser(prog="clickbench/cores/run", description=__doc__)
    parser.add_argument("data_dir", type=Path, help="holds the table `hits`, and no server is using it")
    parser.add_argument("--workers", type=int, default=64, metavar="N", help="the large pool's size (default: 64)")
    options = parser.parse_args()
    if not options.data_dir.is_dir():
        parser.error(f"{options.data_dir} is not a directory")
    queries = find_workload(None).queries

    with serve(options.data_dir, 2) as server:
        pools = [workers_row(server, 2, queries)]
    with serve(options.data_dir, options.workers) as server:
        pools.append(workers_row(server, options.workers, queries))
    show(("Workers", "CPU seconds for all queries", f"Peak resident GB, of {MEMORY_LIMIT / 1e9:g} allowed"), pools)

    with serve(options.data_dir) as server:
        show(("Query", "ms", "Time with only one worker running"), serial_times(server, queries))
        fixes = list(fixes_by_query(server))
        urls = server.query("SELECT DISTINCT toValidUTF8(URL) FROM hits LIMIT 100000")
    allocator = (allocator_figures(options.data_dir, options.workers, prefix) for prefix in (JEMALLOC_DEFAULT, ()))
    fixes.append((f"jemalloc's `lg_extent_max_active_fit:8`, {options.workers} workers", *allocator))
    show(("Fix", "Without", "With"), fixes)
    show(("Kernel", "Variant", "Threads", "Rate"), kernel_rows(urls))


if __name__ == "__main__":
    main()
