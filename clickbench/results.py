"""What a run measured of one engine, as a summary to read and as ClickBench's result JSON."""

import datetime
import json
import math
import os
import platform
from dataclasses import dataclass, field
from pathlib import Path

from clickbench.engines import TRIES, Engine

SCORE_PAD_SECONDS = 0.01  # ClickBench adds this to every time, so that the quickest queries do not decide the score.


@dataclass
class Results:
    engine: Engine
    load_seconds: float
    data_bytes: int
    tries: dict[int, list[float]] = field(default_factory=dict)  # By query. Those that failed or were wrong are absent.

    def hot(self, query: int) -> float:
        return min(self.tries[query][1:])


def score(ours: Results, theirs: Results, queries: list[int]) -> float:
    """The geometric mean of our hot times over theirs."""
    ratios = [(ours.hot(query) + SCORE_PAD_SECONDS) / (theirs.hot(query) + SCORE_PAD_SECONDS) for query in queries]
    return math.exp(sum(map(math.log, ratios)) / len(ratios))


def summary(ours: Results, peers: list[Results]) -> str:
    """Totals and scores, over the queries that every engine answered."""
    queries = [query for query in ours.tries if all(query in peer.tries for peer in peers)]
    lines = []
    for results in (ours, *peers):
        line = f"{results.engine.name:<11} load {results.load_seconds:6.1f} s   size {results.data_bytes / 1e6:6.0f} MB"
        line += f"   {len(queries)} hot queries {sum(map(results.hot, queries)):7.3f} s"
        if results is not ours and queries:
            line += f"   Stoa's score against it {score(ours, results, queries):.2f}"
        lines.append(line)
    return "\n".join(lines)


def write_json(results: Results, query_count: int, comment: str, folder: Path) -> None:
    tries = [[round(seconds, 4) for seconds in results.tries.get(query, [])] for query in range(query_count)]
    document = {
        "system": results.engine.name,
        "date": datetime.date.today().isoformat(),
        "machine": f"{platform.machine()}, {len(os.sched_getaffinity(0))} cores",
        "cluster_size": 1,
        "proprietary": "no",
        "hardware": "cpu",
        "tuned": "no",
        "comment": comment,
        "tags": [*results.engine.tags, "lukewarm-cold-run"],
        "load_time": round(results.load_seconds, 3),
        "data_size": results.data_bytes,
        "result": [times if times else [None] * TRIES for times in tries],
    }
    folder.mkdir(parents=True, exist_ok=True)
    (folder / f"{results.engine.name.lower()}.json").write_text(json.dumps(document, indent=2) + "\n")
