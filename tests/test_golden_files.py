"""Runs every SQL golden file under tests/sql."""

import pytest

from tests.harness.golden import failures
from tests.harness.server import ROOT

FOLDER = ROOT / "tests/sql"


@pytest.mark.parametrize("name", sorted(str(path.relative_to(FOLDER)) for path in FOLDER.rglob("*.test")))
def test_answers_match(server, name):
    if found := list(failures(server, FOLDER / name)):
        pytest.fail("\n".join(found), pytrace=False)
