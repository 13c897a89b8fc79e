"""The examples of the README and the manual do what the pages say, and their links lead somewhere."""

import re

import pytest

from tests.harness.manual import FENCED, blocks_of, faults_of
from tests.harness.server import ROOT

PAGES = {
    str(path.relative_to(ROOT)): path.read_text() for path in sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
}
TESTED_ELSEWHERE = {"docs/clients.md"}  # By integration/test_client_examples.py, with a server for each client.
WITH_EXAMPLES = [name for name, page in PAGES.items() if any(block.runs for block in blocks_of(page))]


@pytest.mark.parametrize("name", [name for name in WITH_EXAMPLES if name not in TESTED_ELSEWHERE])
def test_examples_do_what_the_page_says(name, tmp_path):
    faults = faults_of(PAGES[name], tmp_path)
    assert not faults, "\n".join(f"{name}, {fault}" for fault in faults)


@pytest.mark.parametrize(
    ("page", "fault"),
    [
        ("```sql\nSELECT 1;\nSELECT nothing\n```", "UNKNOWN_IDENTIFIER"),
        ("```sql\nSELECT 1\n```\n\n```text\n2\n```", "line 1 printed:\n1\n"),
        ("```sh\ntrue\n```\n1. Then\n   ```sh\n   false | cat\n   true\n   ```", "line 5 ended with 1"),
    ],
)
def test_a_wrong_example_is_noticed(page, fault, tmp_path):
    assert fault in "".join(faults_of(page, tmp_path))


def test_no_example_hides_from_the_test():
    other_spellings = {"", "bash", "shell", "zsh", "SQL"}  # Of `sh` and `sql`, the two that are run.
    blocks = [(name, block) for name, page in PAGES.items() for block in blocks_of(page)]
    assert not [(name, block.line, block.language) for name, block in blocks if block.language in other_spellings]


def anchors_of(path):
    headings = re.findall(r"^#+ (.*)$", FENCED.sub("", path.read_text()), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_links_lead_somewhere():
    broken = []
    for name, page in PAGES.items():
        prose = re.sub(r"`[^`\n]*`", "", FENCED.sub("", page))
        for file, anchor in re.findall(r"\]\((?!\w+:)([^)#\s]*)#?([^)\s]*)\)", prose):
            target = (ROOT / name).parent / file if file else ROOT / name
            if not target.exists() or (anchor and anchor not in anchors_of(target)):
                broken.append(f"{name}: {file}#{anchor}")
    assert not broken


def test_the_readme_lists_every_page():
    assert not [name for name in PAGES if name != "README.md" and f"({name})" not in PAGES["README.md"]]
