"""The soak itself: its steps pass on a sound server, and it notices wrong answers and leaks."""

import os
import random
import signal
import subprocess
import sys
import time

import pytest

from tests.harness.server import ROOT
from tests.soak.analyst import Analyst
from tests.soak.resources import grows
from tests.soak.run import SoakServer
from tests.soak.tenant import DAYS, SCHEMA, Tenant


@pytest.fixture
def tenant():
    with SoakServer() as server:
        for statement in SCHEMA:
            server.query(statement)
        yield Tenant(server, seed=1)


def test_every_step_passes(tenant):
    for step in (*tenant.steps(), *Analyst(tenant.server, seed=1).steps()):
        tenant.insert()
        step()
    first_namespace = tenant.namespace
    tenant.oldest = len(DAYS)
    tenant.apply_retention()
    assert tenant.namespace != first_namespace
    assert tenant.server.query("SELECT count() FROM events") == "0\n"


def test_a_lost_row_is_noticed(tenant):
    tenant.insert()
    tenant.server.query("DELETE FROM events WHERE id = 0")
    with pytest.raises(AssertionError, match="Wrong answer"):
        tenant.check_all_rows()


def test_a_slow_leak_is_told_from_warm_up_and_peaks():
    draw = random.Random(1)
    sound = [min(second, 200) + second % 90 + draw.choice((0, 0, 500)) for second in range(1800)]
    assert not grows(sound, slack=24)
    assert grows([value + second / 30 for second, value in enumerate(sound)], slack=24)


def test_a_short_run_survives_a_pause():
    command = [sys.executable, "-m", "tests.soak", "--minutes=0.05", "--cores=1"]
    with subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, text=True, process_group=0) as soak:
        soak.stdout.readline()
        for turn in (signal.SIGSTOP, signal.SIGCONT):
            time.sleep(1)
            os.killpg(soak.pid, turn)
        assert "No wrong answer" in soak.stdout.read()
    assert soak.returncode == 0
