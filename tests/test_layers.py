"""Includes point only downward, sql/ and storage/ never meet, and no class name is taken twice."""

import re
from collections import Counter

import pytest

from tests.harness.server import ROOT

MAY_INCLUDE = {
    "metrics": set(),
    "common": {"metrics"},
    "sql": {"common", "metrics"},
    "storage": {"common", "metrics"},
    "engine": {"sql", "storage", "common", "metrics"},
    "server": {"engine", "sql", "storage", "common", "metrics"},
}
INCLUDE = re.compile(r'^\s*#\s*(?:include|define HWY_TARGET_INCLUDE)\s*["<](([^/">]+)/[^">]*)[">]', re.MULTILINE)


@pytest.mark.parametrize("layer", MAY_INCLUDE)
def test_includes_point_only_downward(layer):
    forbidden = {*MAY_INCLUDE, "tests", "clickbench"} - {layer, *MAY_INCLUDE[layer]}
    sources = [path for path in (ROOT / layer).rglob("*") if path.suffix in (".h", ".cpp")]
    assert sources
    upward = [
        f"{source.relative_to(ROOT)} includes {header}"
        for source in sources
        for header, folder in INCLUDE.findall(source.read_text())
        if folder in forbidden or "../" in header
    ]
    assert not upward


def test_no_two_headers_define_a_class_of_one_name():
    """The linker would give both the inline members of one, such as its destructor, without a word."""
    headers = [path.read_text() for layer in MAY_INCLUDE for path in (ROOT / layer).rglob("*.h")]
    names = Counter(
        (re.search(r"^namespace (\S+)", text, re.MULTILINE)[1], name)
        for text in headers
        for name in re.findall(r"^(?:struct|class) (\w+)(?: final)?(?: :.*)? \{", text, re.MULTILINE)
    )
    assert len(names) > 100
    assert [name for name, count in names.items() if count > 1] == []
