"""Where the benchmark's queries come from. The download is served by a mock on loopback."""

import hashlib
import http.server
import threading

import pytest

from clickbench import workload
from tests.harness.server import HOST

FILES = {"create.sql": b"CREATE TABLE hits;\n", "queries.sql": b"SELECT 1;\nSELECT 2;\n"}


class Mirror(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.answering.wait()
        content = self.server.files.get(self.path.lstrip("/"))
        self.send_response(200 if content else 404)
        self.end_headers()
        self.wfile.write(content or b"")

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def mirror(monkeypatch, tmp_path):
    with http.server.ThreadingHTTPServer((HOST, 0), Mirror) as server:
        server.files, server.answering = dict(FILES), threading.Event()
        server.answering.set()
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        monkeypatch.setenv("STOA_WORKLOAD_URL", f"http://{HOST}:{server.server_port}")
        monkeypatch.setenv("no_proxy", HOST)
        monkeypatch.setattr(workload, "SHA256", {name: hashlib.sha256(FILES[name]).hexdigest() for name in FILES})
        monkeypatch.setattr(workload, "BESIDE_REPOSITORY", tmp_path / "beside")
        monkeypatch.setattr(workload, "DOWNLOADS", tmp_path / "downloads")
        yield server
        server.answering.set()
        server.shutdown()


def write_workload(folder, query):
    folder.mkdir()
    (folder / "create.sql").write_text("CREATE TABLE hits;")
    (folder / "queries.sql").write_text(query)


def test_a_named_folder_comes_first_then_the_one_beside_the_repository(tmp_path, capsys):
    write_workload(tmp_path / "named", "SELECT 'named';")
    write_workload(tmp_path / "beside", "SELECT 'beside';")
    assert workload.find_workload(tmp_path / "named").queries == ["SELECT 'named'"]
    assert workload.find_workload(None).queries == ["SELECT 'beside'"]
    assert workload.find_workload(tmp_path / "typo").queries == ["SELECT 'beside'"]
    assert "typo has no create.sql or queries.sql" in capsys.readouterr().out


def test_only_the_pinned_files_are_labelled_clickbench(tmp_path):
    assert workload.find_workload(None).label.startswith("ClickBench")
    write_workload(tmp_path / "named", "SELECT 3;")
    assert "ClickBench" not in workload.find_workload(tmp_path / "named").label


def test_a_download_is_kept_for_the_next_run(mirror):
    assert workload.find_workload(None).queries == ["SELECT 1", "SELECT 2"]
    mirror.files.clear()
    assert workload.find_workload(None).queries == ["SELECT 1", "SELECT 2"]


@pytest.mark.parametrize(("content", "reason"), [(b"DROP TABLE hits;\n", "SHA-256"), (None, "404")])
def test_an_altered_or_missing_download_gives_way_to_our_own_workload(mirror, capsys, content, reason):
    mirror.files["queries.sql"] = content
    assert "not ClickBench's" in workload.find_workload(None).label
    assert reason in capsys.readouterr().out
    assert not workload.DOWNLOADS.exists()


def test_a_download_that_hangs_is_given_up(mirror, monkeypatch, capsys):
    monkeypatch.setattr(workload, "DOWNLOAD_SECONDS", 0.1)
    mirror.answering.clear()
    assert len(workload.find_workload(None).queries) == 43
    assert "did not answer" in capsys.readouterr().out
