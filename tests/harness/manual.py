"""Reads the examples of a Markdown page and runs them. docs/development.md gives the rules for their authors."""

import contextlib
import os
import re
import shutil
import signal
import subprocess
from dataclasses import dataclass
from pathlib import Path

from tests.harness.server import ENVIRONMENT, HOST, ROOT, Server, binary, free_port

FENCED = re.compile(r"^(?P<indent> *)```(?P<language>\w*)\n(?P<text>.*?)^ *```$", re.MULTILINE | re.DOTALL)
EXCUSE = re.compile(r"(#|--) (Needs|Syntax)\b")
FILE_NAME = re.compile(r"`([\w./-]+\.\w+)`:\s*\Z")
PORT = re.compile(r"\b(812[3-9]|8443)\b")
EVERY_ADDRESS = re.compile(r"(listen.host[ =>])(0\.0\.0\.0|::(?!1))")
DEFAULT_PORT = "8123"
TIMEOUT_SECONDS = 200

# Stands in for the program, to give it the test's port where an example relies on the default one.
LAUNCHER = """#!/usr/bin/env bash
case " $* " in
  *" --help "* | *" --url"* | *" --http-port"* | *"http_port="*) ;;
  " server "*) set -- "$@" --http-port {port} ;;
  *" --data-dir"*) ;;
  " client "* | " import "* | " benchmark "*) set -- "$1" --url http://127.0.0.1:{port} "${{@:2}}" ;;
esac
exec "{program}" "$@"
"""


@dataclass
class Block:
    line: int
    language: str
    text: str
    file_name: str | None
    """Where the page says to save it."""
    output: str | None = None
    """What the page says that it prints."""

    @property
    def runs(self) -> bool:
        return self.language in ("sh", "sql") and not self.file_name and not EXCUSE.match(self.text)


def blocks_of(page: str) -> list[Block]:
    """The fenced blocks. One of `text` that directly follows another is that one's output."""
    blocks: list[Block] = []
    end = 0
    for match in FENCED.finditer(page):
        before, end = page[end : match.start()], match.end()
        text = re.sub(f"^{match['indent']}", "", match["text"], flags=re.MULTILINE)
        if match["language"] == "text" and blocks and not before.strip():
            blocks[-1].output = text
            continue
        named = FILE_NAME.search(before)
        blocks.append(Block(page.count("\n", 0, match.start()) + 1, match["language"], text, named and named[1]))
    return blocks


def is_shown_by(shown: str, printed: str) -> bool:
    """Whether they are equal, where `...` stands for anything."""
    pattern = ".*".join(map(re.escape, shown.rstrip("\n").split("...")))
    return re.fullmatch(pattern, printed.rstrip("\n"), re.DOTALL) is not None


class Reader:
    """Types a page's blocks into one shell, in `scratch`, and notes what differs from the page."""

    def __init__(self, scratch: Path, port: int) -> None:
        self._scratch, self._folder = scratch, scratch / "work"
        self._ports = {DEFAULT_PORT: str(port)}
        shutil.copytree(ROOT / "configs", self._folder / "configs")
        self._launcher = self._folder / "build/release/stoa"
        self._launcher.parent.mkdir(parents=True)
        self._launcher.write_text(LAUNCHER.format(port=port, program=binary()))
        self._launcher.chmod(0o755)

    def faults(self, blocks: list[Block]) -> list[str]:
        blocks = [block for block in blocks if block.runs or block.file_name]
        status = self._run("".join(map(self._commands_for, blocks)))
        started = [block for block in blocks if self._file(block, "out").exists()]
        faults = []
        if status != 0:
            last = started.pop()
            faults.append(f"line {last.line} ended with {status}:\n{last.text}{self._file(last, 'err').read_text()}")
        for block in started:
            printed = self._file(block, "out").read_text(errors="replace")
            if block.output is not None and not is_shown_by(self._on_loopback(block.output), printed):
                faults.append(f"line {block.line} printed:\n{printed}and the page shows:\n{block.output}")
        return faults

    def _file(self, block: Block, extension: str) -> Path:
        return self._scratch / f"{block.line}.{extension}"

    def _on_loopback(self, text: str) -> str:
        text = EVERY_ADDRESS.sub(rf"\g<1>{HOST}", text)
        return PORT.sub(lambda port: self._ports.setdefault(port[0], str(free_port())), text)

    def _commands_for(self, block: Block) -> str:
        source = self._file(block, "in")
        source.write_text(self._on_loopback(block.text))
        if block.file_name:
            command = f"install -D -m 644 '{source}' '{block.file_name}'"
        else:
            command = f"stoa client <'{source}'" if block.language == "sql" else f"source '{source}'"
        return f"{command} >'{self._file(block, 'out')}' 2>'{self._file(block, 'err')}'\n"

    def _run(self, script: str) -> int | str:
        environment = {
            **ENVIRONMENT,
            "PATH": f"{self._launcher.parent}:{ENVIRONMENT['PATH']}",
            "no_proxy": "127.0.0.1,localhost",
        }
        command = ["bash", "-e", "-o", "pipefail", "-c", script]
        shell = subprocess.Popen(command, cwd=self._folder, env=environment, stdin=subprocess.DEVNULL, process_group=0)
        try:
            return shell.wait(TIMEOUT_SECONDS)
        except subprocess.TimeoutExpired:
            return "a timeout"
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(shell.pid, signal.SIGKILL)  # With the servers that the page has started.
            shell.wait()


def faults_of(page: str, scratch: Path) -> list[str]:
    """What goes wrong when a page's examples are run in order, against a new server unless they start their own."""
    blocks = blocks_of(page)
    if any(block.runs and "stoa server" in block.text for block in blocks):
        return Reader(scratch, free_port()).faults(blocks)
    with Server(args=["--set", f"user_files_path={scratch / 'work'}"]) as server:
        return Reader(scratch, server.port).faults(blocks)
