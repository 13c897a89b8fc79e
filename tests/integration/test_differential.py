"""A short run of the differential tester. `scripts/test --differential` is the long one."""

import subprocess
import sys

from tests.harness.server import ROOT


def test_random_queries_get_the_answers_of_clickhouse_and_of_plain_plans():
    # In a process of its own: ClickHouse's engine starts many threads, and keeps its first time zone.
    command = [sys.executable, "-m", "tests.differential", "--queries", "1500"]
    run = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)
    assert run.stdout == "0 of 1500 queries differ\n", run.stdout + run.stderr
