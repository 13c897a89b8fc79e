"""Runs each example of docs/clients.md as it stands on the page, and compares what it prints."""

import os
import re
import subprocess
import sys

import pytest

from tests.harness.server import ENVIRONMENT, ROOT

FILE_NAMES = {"python": "example.py", "js": "example.mjs", "go": "main.go", "java": "Example.java"}
SECTIONS = dict(part.split("\n", 1) for part in (ROOT / "docs/clients.md").read_text().split("\n## ")[1:])


@pytest.mark.timeout(900)
@pytest.mark.parametrize("title", SECTIONS)
def test_an_example_prints_what_the_page_says(server, tmp_path, title):
    text = SECTIONS[title].replace("127.0.0.1:8123", f"127.0.0.1:{server.port}")
    blocks = dict(re.findall(r"^```(\w+)\n(.*?)^```$", text, re.MULTILINE | re.DOTALL))
    if blocks.keys() & {"js", "go", "java"} and not os.environ.get("STOA_TEST_ALL_CLIENTS"):
        pytest.skip("downloads its client: set STOA_TEST_ALL_CLIENTS=1")
    for language in blocks.keys() & FILE_NAMES.keys():
        (tmp_path / FILE_NAMES[language]).write_text(blocks[language])
    command = ["bash", "-ec", blocks["sh"]] if "sh" in blocks else [sys.executable, FILE_NAMES["python"]]
    environment = {**ENVIRONMENT, "no_proxy": "127.0.0.1," + ENVIRONMENT.get("no_proxy", "")}
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    assert done.stdout.endswith(blocks["text"])  # An installer may speak first.
