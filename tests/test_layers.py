"""Includes point only downward, and sql/ and storage/ never meet."""

import re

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
