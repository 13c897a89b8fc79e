"""`cmake --install` gives a program that needs nothing from the checkout. scripts/try-install goes further."""

import contextlib
import os
import socket
import subprocess
from pathlib import Path

import pytest

from tests.harness.server import ENVIRONMENT, ROOT, binary


@pytest.fixture
def prefix(tmp_path):
    build = Path(binary()).parent
    if not (build / "cmake_install.cmake").exists():
        pytest.skip("STOA_BIN is in no build folder")
    subprocess.run(["cmake", "--install", build, "--prefix", tmp_path / "first"], check=True, capture_output=True)
    return (tmp_path / "first").rename(tmp_path / "moved")


def test_the_installed_program_imports_and_answers(prefix, start_server, monkeypatch):
    libraries = subprocess.check_output(["ldd", prefix / "bin/stoa"], text=True)
    assert "not found" not in libraries
    assert "/build/" not in libraries
    if "lib/stoa/libarrow" in libraries:
        assert "Apache License" in (prefix / "share/stoa/licenses/arrow/LICENSE.txt").read_text()
        assert "Apache Arrow" in (prefix / "share/stoa/licenses/arrow/NOTICE.txt").read_text()
    assert (prefix / "share/doc/stoa/docs/install.md").is_file()

    monkeypatch.setenv("STOA_BIN", str(prefix / "bin/stoa"))
    server = start_server("--config", prefix / "share/doc/stoa/configs/config.xml")
    environment = {**ENVIRONMENT, "PATH": f"{prefix}/bin:{ENVIRONMENT['PATH']}"}
    subprocess.run([ROOT / "tests/install/import-and-query", server.url], env=environment, check=True)


@pytest.mark.parametrize("abstract", [False, True])
def test_the_server_tells_systemd_when_it_is_ready(start_server, tmp_path, abstract):
    name = f"@stoa-test-{os.getpid()}" if abstract else str(tmp_path / "notify")
    with contextlib.closing(socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)) as manager:
        manager.bind(name.replace("@", "\0", abstract))
        manager.settimeout(60)
        start_server(prefix=["env", f"NOTIFY_SOCKET={name}"])
        assert manager.recv(100) == b"READY=1"
