"""A short run of the differential tester. `scripts/test --differential` is the long one."""

import subprocess
import sys

from tests.differential.answers import Answer, unintended_difference
from tests.differential.queries import Query
from tests.harness.server import ROOT


def test_random_queries_get_the_answers_of_clickhouse_and_of_plain_plans():
    # In a process of its own: ClickHouse's engine starts many threads, and keeps its first time zone.
    command = [sys.executable, "-m", "tests.differential", "--queries", "1500"]
    run = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)
    assert run.stdout == "0 of 1500 queries differ\n", run.stdout + run.stderr


def test_an_intended_difference_hides_no_other():
    one, two = Answer(["UInt8"], [["1"]]), Answer(["UInt8"], [["2"]])
    folded, weeks = Query("SELECT ifNull(1, lc)"), Query("SELECT dateDiff('week', day32, at)")
    assert not unintended_difference(folded, Answer(["LowCardinality(UInt8)"], [["1"]]), one)
    assert unintended_difference(folded, Answer(["LowCardinality(UInt8)"], [["1"]]), two)
    assert unintended_difference(folded, Answer(["LowCardinality(Int8)"], [["1"]]), one)
    assert not unintended_difference(weeks, one, two)
    assert unintended_difference(weeks, one, Answer([], [], "Code: 43."))
    assert unintended_difference(Query("SELECT dateDiff('week', day, at), day32, local"), one, two)
    refusal = Answer([], [], "Code: 386. There is no supertype for types String, UInt8 because")
    assert unintended_difference(weeks, refusal, one)
