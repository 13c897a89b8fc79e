"""Streams small inserts from many clients into one table of many namespaces, beside readers.

Prints the rows a second, the part count and memory over time, and the readers' latency against that of the same
server once it is idle. The exit status is 1 if an insert was refused, a read failed, or a row is missing.
"""

import argparse
import random
import subprocess
import sys
import tempfile
import time

from tests.harness.server import Server, binary
from tests.harness.waiting import wait_until

CREATE = """
CREATE TABLE events (namespace String, indexID UInt32, timestamp DateTime DEFAULT now(), value Float64, message String)
ENGINE = MergeTree PARTITION BY (namespace, toDate(timestamp)) ORDER BY (namespace, indexID, timestamp)
"""
INSERTS_PER_NAMESPACE = 50  # Different statements, which the clients pick from at random.
SAMPLES = 15


class Load:
    """A `stoa benchmark` process, so that Python's speed is no part of what is measured."""

    def __init__(self, url: str, queries: list[str], connections: int, seconds: float) -> None:
        command = [binary(), "benchmark", "--url", url, "--randomize", "--ignore-error", "--delay=0"]
        command += [f"--concurrency={connections}", f"--timelimit={seconds}"]
        with tempfile.TemporaryFile("w+") as lines:
            lines.write("\n".join(queries))
            lines.seek(0)
            self.process = subprocess.Popen(command, stdin=lines, stdout=subprocess.PIPE, text=True)

    def report(self) -> dict[str, float]:
        """Waits for the end."""
        output, _ = self.process.communicate()
        if self.process.returncode:
            sys.exit(f"No query was answered:\n{output}")
        return {name: float(value.split()[0]) for name, value in (line.split(": ") for line in output.splitlines())}


def insert_statements(namespaces: list[str], rows: int, spread: bool) -> list[str]:
    draw = random.Random(1)

    def row(namespace: str) -> str:
        name = draw.choice(namespaces) if spread else namespace
        return f"('{name}', {draw.randrange(1000)}, {draw.random() * 100:.3f}, 'request {draw.getrandbits(48):x}')"

    head = "INSERT INTO events (namespace, indexID, value, message) VALUES "
    return [head + ", ".join(row(name) for _ in range(rows)) for name in namespaces * INSERTS_PER_NAMESPACE]


def watch(server: Server, seconds: float) -> None:
    print(f"{'seconds':>8}{'rows':>13}{'rows/s':>10}{'parts':>8}{'memory, MB':>12}")
    began, before = time.monotonic(), 0
    for sample in range(1, SAMPLES + 1):
        time.sleep(max(0, began + seconds * sample / SAMPLES - time.monotonic()))
        rows, parts = map(int, server.rows("SELECT sum(rows), count() FROM system.parts WHERE active")[0])
        rate, before = (rows - before) * SAMPLES / seconds, rows
        print(
            f"{time.monotonic() - began:8.0f}{rows:13,}{rate:10,.0f}{parts:8,}{server.memory() / 1e6:12,.0f}",
            flush=True,
        )


def latency(report: dict[str, float]) -> str:
    return f"p50 {report['p50']:.2f} ms, p99 {report['p99']:.2f} ms, {report['Errors']:.0f} failed"


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="clickbench/stream", description=__doc__)
    parser.add_argument("--seconds", type=float, default=300, help="default: 300")
    parser.add_argument("--clients", type=int, default=64, help="default: 64")
    parser.add_argument("--rows", type=int, default=10, help="in each insert; default: 10")
    parser.add_argument("--namespaces", type=int, default=100, help="default: 100")
    parser.add_argument("--readers", type=int, default=2, help="default: 2")
    parser.add_argument("--spread", action="store_true", help="give each row its own namespace, not each insert")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE", help="such as async_insert=1")
    args = parser.parse_args()
    if min(args.seconds, args.clients, args.rows, args.namespaces, args.readers) <= 0:
        parser.error("every number must be above 0")
    return args


def main() -> None:
    args = parse_arguments()
    namespaces = [f"tenant{number}" for number in range(args.namespaces)]
    inserts = insert_statements(namespaces, args.rows, args.spread)
    reads = [
        f"SELECT count(), avg(value) FROM events WHERE namespace = '{name}' AND indexID < 10" for name in namespaces
    ]
    with Server(args=[f"--set={setting}" for setting in args.set]) as server:
        server.query(CREATE)
        writers = Load(server.url, inserts, args.clients, args.seconds)
        readers = Load(server.url, reads, args.readers, args.seconds)
        watch(server, args.seconds)
        written, busy = writers.report(), readers.report()
        wait_until(lambda: not server.query("SELECT 1 FROM system.merges"), "merges to end", timeout=600)
        idle = Load(server.url, reads, args.readers, min(args.seconds, 10)).report()
        stored, acknowledged = int(server.query("SELECT count() FROM events")), int(written["Queries"]) * args.rows

    print(f"\nRows: {written['QPS'] * args.rows:,.0f} a second, {acknowledged:,} acknowledged, {stored:,} stored")
    print(f"Inserts: {latency(written)}")
    print(f"Reads beside them: {latency(busy)}")
    print(f"Reads of the final data on the idle server: {latency(idle)}")
    sys.exit(stored != acknowledged or any(report["Errors"] for report in (written, busy, idle)))


if __name__ == "__main__":
    main()
