"""Runs the lock experiments, prints the medians as Markdown tables, and draws the plots."""

import argparse
import json
import statistics
import subprocess
from collections import defaultdict
from pathlib import Path
from typing import Any, NamedTuple

from clickbench.locks.plot import plot
from tests.harness.server import ROOT

REPEATS = 3


class Figure(NamedTuple):
    experiment: str
    field: str
    title: str
    x_label: str
    file: str | None = None  # Without one, the figure is only a table.


FIGURES = (
    Figure("contexts", "rate", "Model queries a second", "threads", "context-locks.svg"),
    Figure("contexts", "waiting", "Time spent waiting for context locks, %", "threads"),
    Figure("parts", "rate", "Part selections a second, 16 threads", "parts", "parts-locks.svg"),
    Figure("parts", "waiting", "Time spent waiting for the parts lock, %", "parts"),
    Figure("readers", "rate", "Shared acquisitions a second", "readers"),
    Figure("writer", "slowest_write", "A writer's longest wait, ms", "readers", "writer-wait.svg"),
    Figure("writer", "rate", "Reads a second beside that writer", "readers"),
)


def medians(points: list[dict[str, Any]], figure: Figure) -> dict[str, dict[int, float]]:
    samples: dict[str, dict[int, list[float]]] = defaultdict(lambda: defaultdict(list))
    for point in points:
        if point["experiment"] == figure.experiment:
            samples[point["variant"]][point["x"]].append(point[figure.field])
    return {name: {x: statistics.median(ys) for x, ys in line.items()} for name, line in samples.items()}


def rounded(number: float) -> str:
    return f"{float(f'{number:.3g}'):,.0f}" if number >= 10 else f"{number:.2f}"


def table(figure: Figure, lines: dict[str, dict[int, float]]) -> str:
    xs = list(next(iter(lines.values())))
    rows = [[f"{figure.title}; {figure.x_label}:", *(f"{x:,}" for x in xs)], ["---", *["---:"] * len(xs)]]
    rows += [[name, *map(rounded, line.values())] for name, line in lines.items()]
    return "".join(f"| {' | '.join(row)} |\n" for row in rows)


def main() -> None:
    parser = argparse.ArgumentParser(prog="clickbench/locks/run", description=__doc__)
    parser.add_argument("--plots", type=Path, default=ROOT / "build/clickbench/plots", metavar="DIR")
    folder = parser.parse_args().plots
    folder.mkdir(parents=True, exist_ok=True)
    points: list[dict[str, Any]] = []
    for repeat in range(1, REPEATS + 1):
        print(f"Pass {repeat} of {REPEATS}", flush=True)
        points += map(json.loads, subprocess.check_output(ROOT / "build/release/stoa_lock_experiments").splitlines())
    for figure in FIGURES:
        lines = medians(points, figure)
        print(f"\n{table(figure, lines)}", end="")
        if figure.file:
            (folder / figure.file).write_text(plot(figure.title, figure.x_label, lines))
    print(f"\nThe plots are in {folder}")


if __name__ == "__main__":
    main()
