"""Runs clang-tidy over the project's sources, or those under the given paths, many to a translation unit.

clang-tidy spends most of its time walking system headers, so sources that share flags are included into one file.
The compiler first confirms that a batch is valid C++: sources whose private names clash move to another batch.
Every source is checked exactly once, and with it the project's headers that it includes.
"""

import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
MAX_BATCH_FILES = 40
FINDING = re.compile(r"^(?=\S+:\d+:\d+: (?:warning|error): )", re.MULTILINE)


@dataclass
class Batch:
    flags: tuple[str, ...]
    sources: list[str]

    def run(self, *command: str) -> subprocess.CompletedProcess[str]:
        """Runs `command`, in which {} stands for a file that holds all the sources."""
        with tempfile.NamedTemporaryFile("w", suffix=".cpp") as unit:
            unit.writelines(f'#include "{source}"  // NOLINT\n' for source in self.sources)
            unit.flush()
            file = unit.name if len(self.sources) > 1 else self.sources[0]
            words = [file if word == "{}" else word for word in command]
            return subprocess.run([*words, *self.flags, "-w"], capture_output=True, text=True, check=False)


def flags_of(command: str) -> tuple[str, ...]:
    """The flags of a command of the form `compiler FLAGS -o OBJECT -c SOURCE`, but the precompiled header."""
    words = shlex.split(re.sub(r" -include-pch (\"[^\"]*\"|\S+)", "", command))
    return tuple(words[1 : words.index("-o")])


def plan_batches(paths: list[Path]) -> Iterator[Batch]:
    by_flags = defaultdict(set)
    for entry in json.loads((ROOT / "build/lint/compile_commands.json").read_text()):
        source, flags = Path(entry["file"]), flags_of(entry["command"])
        is_generated = source.resolve().is_relative_to(ROOT / "build")
        if is_generated or not any(source.resolve().is_relative_to(path) for path in paths):
            continue
        if re.search(r"^#define (HWY_TARGET_INCLUDE|CATCH_CONFIG_|XXH_)", source.read_text(), re.MULTILINE):
            yield Batch(flags, [str(source)])  # It changes what a library's header means.
        else:
            by_flags[flags].add(str(source))
    for flags, found in by_flags.items():
        sources = sorted(found)  # Neighbours share the most headers.
        for start in range(0, len(sources), MAX_BATCH_FILES):
            yield Batch(flags, sources[start : start + MAX_BATCH_FILES])


def without_clashes(batch: Batch) -> list[Batch]:
    if len(batch.sources) == 1:
        return [batch]
    compiled = batch.run("clang++-19", "-fsyntax-only", "-ferror-limit=0", "{}")
    if compiled.returncode == 0:
        return [batch]
    blamed = set(re.findall(r"^(.+?):\d+:\d+: error: ", compiled.stderr, re.MULTILINE))
    moved = [source for source in batch.sources if source in blamed]
    if len(moved) in (0, len(batch.sources)):
        moved = batch.sources[len(batch.sources) // 2 :]
    kept = [source for source in batch.sources if source not in moved]
    return [*without_clashes(Batch(batch.flags, kept)), *without_clashes(Batch(batch.flags, moved))]


def findings(batch: Batch) -> list[str]:
    tidied = batch.run("clang-tidy-19", "--quiet", f"--config-file={ROOT / '.clang-tidy'}", "{}", "--")
    found = [finding for finding in FINDING.split(tidied.stdout) if finding.strip()]
    return [tidied.stderr or f"clang-tidy failed on {batch.sources}\n"] if tidied.returncode and not found else found


def main() -> None:
    paths = [Path(argument).resolve() for argument in sys.argv[1:]] or [ROOT]
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        batches = [batch for split in pool.map(without_clashes, plan_batches(paths)) for batch in split]
        if not batches:
            sys.exit(f"No C++ sources in {' '.join(map(str, paths))}")
        batches.sort(key=lambda batch: -len(batch.sources))
        found = {finding for some in pool.map(findings, batches) for finding in some}
    print("".join(sorted(found)).replace(f"{ROOT}/", ""), end="")
    print(f"{len(found)} findings in {sum(len(batch.sources) for batch in batches)} sources, in {len(batches)} batches")
    sys.exit(bool(found))


if __name__ == "__main__":
    main()
