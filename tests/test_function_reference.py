"""The manual's list of functions is what the program has."""

import os
import subprocess
import sys

from tests.harness.server import ROOT, binary


def test_the_page_is_current():
    command = [sys.executable, ROOT / "scripts/function-reference", "--check"]
    run = subprocess.run(command, env={**os.environ, "STOA_BIN": binary()}, capture_output=True, text=True, check=False)
    assert run.returncode == 0, run.stdout + run.stderr
