"""The runner, the submission's scripts and the streaming benchmark, end to end on a little data."""

import json
import shutil
import subprocess
import sys

import pytest

from clickbench.generator.files import write_parquet
from clickbench.workload import own_workload
from tests.harness.server import ENVIRONMENT, ROOT, binary, cli, free_port
from tests.harness.waiting import wait_until

ROWS = 20_000


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    """A folder with hits.parquet, and our own workload under the names of ClickBench's files."""
    folder = tmp_path_factory.mktemp("inputs")
    write_parquet(folder / "hits.parquet", ROWS, seed=1)
    (folder / "create.sql").write_text(own_workload().create)
    shutil.copy(ROOT / "clickbench/own_queries.sql", folder / "queries.sql")
    return folder


def test_the_runner_times_every_query_and_leaves_its_data(inputs, tmp_path):
    command = [sys.executable, "-m", "clickbench", "--peers", "none", "--workload", inputs]
    command += ["--data", inputs / "hits.parquet", "--data-dir", tmp_path / "data", "--results", tmp_path]
    subprocess.run(command, cwd=ROOT, check=True)
    result = json.loads((tmp_path / "stoa.json").read_text())["result"]
    assert len(result) == 43
    assert all(len(tries) == 3 and None not in tries for tries in result)
    assert int(cli("local", "--data-dir", tmp_path / "data", "--query", "SELECT count() FROM hits").stdout) == ROWS


def test_the_submission_scripts_keep_the_contract_of_clickbenchs_driver(inputs, tmp_path):
    folder = shutil.copytree(ROOT / "clickbench/submission", tmp_path / "stoa")
    (folder / "hits.parquet").symlink_to(inputs / "hits.parquet")
    environment = ENVIRONMENT | {"STOA_BIN": binary(), "STOA_PORT": str(free_port()), "STOA_WORKLOAD": str(inputs)}

    def script(name, stdin="", check=True):
        options = {"cwd": folder, "env": environment, "capture_output": True, "text": True}
        return subprocess.run([f"./{name}"], input=stdin, check=check, **options)

    def start():
        script("start")
        wait_until(lambda: script("check", check=False).returncode == 0, "the server to start")

    try:
        start()
        start()
        script("load")
        script("stop")
        assert script("check", check=False).returncode != 0
        start()
        answer = script("query", "SELECT COUNT(*) FROM hits;\n")
        assert int(answer.stdout) == ROWS
        assert float(answer.stderr.splitlines()[-1]) > 0
        assert script("query", "SELECT nothing FROM hits;\n", check=False).returncode != 0
        assert int(script("data-size").stdout) > ROWS
    finally:
        script("stop")


def test_the_streaming_benchmark_finds_every_acknowledged_row():
    command = [sys.executable, "-m", "clickbench.streaming", "--seconds=1", "--clients=8", "--namespaces=5"]
    assert "stored" in subprocess.check_output(command, cwd=ROOT, text=True)
