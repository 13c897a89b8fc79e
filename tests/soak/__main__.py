"""Loads one server with inserts, queries, merges, retention and cancellations.

The exit status is 1 after a wrong answer, a hang or a crash, or if memory, descriptors, threads or disk space grow.
"""

import argparse
import sys

from tests.soak.resources import RESOURCES, WINDOWS, floors, grows
from tests.soak.run import Soak, SoakServer

SHORTEST_JUDGED_MINUTES = 15  # In a shorter run the warm-up outlasts its window.
EVENTS = ("Query", "InsertedRows", "Merge", "ExternalProcessingCompressedBytesTotal")


def show_row(title: object, cells: list[str]) -> None:
    print(f"{title:<14}" + "".join(f"{cell:>14}" for cell in cells), flush=True)


def load(soak: Soak, minutes: float) -> None:
    show_row("minute", ["steps", *soak.samples])
    reports = max(1, round(minutes))
    for report in range(1, reports + 1):
        soak.run_until(60 * minutes * report / reports)
        latest = [f"{samples[-1]:.0f}" if samples else "" for samples in soak.samples.values()]
        show_row(f"{soak.seconds / 60:.0f}", [str(soak.steps_done().total()), *latest])
    events = soak.server.rows(f"SELECT event, value FROM system.events WHERE event IN {EVENTS}")
    print(f"\nCPU: {soak.cpu_seconds() / soak.seconds:.2f} cores")
    print("Server:", ", ".join(f"{event} {value}" for event, value in events))
    soak.finish()
    print("Steps:", ", ".join(f"{name} {count}" for name, count in soak.steps_done().most_common()))


def judge(samples: dict[str, list[float]]) -> None:
    print()
    show_row("floor", ["warm-up", *(f"window {number}" for number in range(1, WINDOWS)), "peak"])
    for name, values in samples.items():
        show_row(name, [f"{value:.0f}" for value in (*floors(values), max(values))])
    if growing := [resource.name for resource in RESOURCES if grows(samples[resource.name], resource.slack)]:
        sys.exit(f"Not flat: {', '.join(growing)}")
    print("No wrong answer, and all is flat.")


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/soak", description=__doc__)
    parser.add_argument("--minutes", type=float, default=30, help="not counting pauses (default: 30)")
    parser.add_argument("--cores", type=float, default=0.2, help="for the server and the load together (default: 0.2)")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    if not (options.minutes > 0 and options.cores > 0):
        parser.error("--minutes and --cores must be above 0")

    with SoakServer() as server:
        soak = Soak(server, options.cores, options.seed)
        try:
            load(soak, options.minutes)
        except Exception:
            print(f"The end of the server's log:\n{server.log_text()[-2000:]}", file=sys.stderr)
            raise
    if options.minutes >= SHORTEST_JUDGED_MINUTES:
        judge(soak.samples)
    else:
        print(f"No wrong answer. Growth is judged only in runs of {SHORTEST_JUDGED_MINUTES} minutes or more.")


if __name__ == "__main__":
    main()
