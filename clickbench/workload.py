"""Finds the table definition and the queries to run: ClickBench's if they can be had, else the project's own.

ClickBench's two files are under CC BY-NC-SA 4.0, so they are read or downloaded, and never kept in this repository.
"""

import hashlib
import http.client
import os
import queue
import threading
import urllib.request
from dataclasses import dataclass
from pathlib import Path

from clickbench.generator.columns import SPECS
from tests.harness.server import ROOT

COMMIT = "faa7e582cf7f2be943d11e5340fdc8a274671f2f"
URL = f"https://raw.githubusercontent.com/ClickHouse/ClickBench/{COMMIT}/clickhouse"
SHA256 = {
    "create.sql": "c1082ee0d86467a7c66ce3059e37461333d7078b288935f7c93fd6d92102a3dd",
    "queries.sql": "a7d6673357348ee9680443216b6f26f30d1dce9f313b419d38502417b2c2a219",
}
BESIDE_REPOSITORY = ROOT.parent / "shared/clickbench"
DOWNLOADS = ROOT / "build/clickbench" / COMMIT
DOWNLOAD_SECONDS = 9.0
MAX_FILE_BYTES = 1 << 20
SQL_TYPES = {"i16": "Int16", "i32": "Int32", "i64": "Int64", "str": "String", "time": "DateTime", "date": "Date"}


class WorkloadError(Exception):
    pass


@dataclass
class Workload:
    label: str
    create: str
    queries: list[str]


def split_queries(text: str) -> list[str]:
    """Each query on one line. In the text, a query ends with a line that ends in `;`."""
    lines = [line.strip() for line in text.splitlines() if not line.lstrip().startswith("--")]
    queries = [query.strip().replace("\n", " ") for query in "\n".join([*lines, ""]).split(";\n")]
    return [query for query in queries if query]


def is_pinned(name: str, content: bytes) -> bool:
    return hashlib.sha256(content).hexdigest() == SHA256[name]


def holds_pinned_files(folder: Path) -> bool:
    return all((folder / name).is_file() and is_pinned(name, (folder / name).read_bytes()) for name in SHA256)


def read_workload(folder: Path) -> Workload:
    if missing := [name for name in SHA256 if not (folder / name).is_file()]:
        raise WorkloadError(f"{folder} has no {' or '.join(missing)}")
    queries = split_queries((folder / "queries.sql").read_text(encoding="utf-8"))
    if not queries:
        raise WorkloadError(f"{folder / 'queries.sql'} holds no query")
    label = f"ClickBench, commit {COMMIT[:8]}" if holds_pinned_files(folder) else f"the queries in {folder}"
    return Workload(label, (folder / "create.sql").read_text(encoding="utf-8"), queries)


def fetch_files(url: str) -> dict[str, bytes]:
    """The files under `url`. A socket's timeout covers neither a name's lookup nor a trickle, so a thread waits."""
    outcome: queue.SimpleQueue[dict[str, bytes] | Exception] = queue.SimpleQueue()

    def fetch() -> None:
        try:
            files = {}
            for name in SHA256:
                with urllib.request.urlopen(f"{url}/{name}") as response:
                    files[name] = response.read(MAX_FILE_BYTES)
            outcome.put(files)
        except (OSError, ValueError, http.client.HTTPException) as error:
            outcome.put(error)

    threading.Thread(target=fetch, daemon=True).start()
    try:
        fetched = outcome.get(timeout=DOWNLOAD_SECONDS)
    except queue.Empty:
        raise WorkloadError(f"{url} did not answer within {DOWNLOAD_SECONDS:g} s") from None
    if isinstance(fetched, Exception):
        raise WorkloadError(f"{url} could not be read: {fetched}")
    return fetched


def download_workload() -> Workload:
    if not holds_pinned_files(DOWNLOADS):
        url = os.environ.get("STOA_WORKLOAD_URL", URL)
        files = fetch_files(url)
        if altered := [name for name, content in files.items() if not is_pinned(name, content)]:
            raise WorkloadError(f"{url}/{altered[0]} does not have the pinned SHA-256")
        DOWNLOADS.mkdir(parents=True, exist_ok=True)
        for name, content in files.items():
            (DOWNLOADS / name).write_bytes(content)
    return read_workload(DOWNLOADS)


def own_workload() -> Workload:
    columns = ", ".join(f"{name} {SQL_TYPES[kind]}" for name, kind, *_ in SPECS)
    key = "CounterID, EventDate, UserID, EventTime, WatchID"
    return Workload(
        "Stoa's own queries, not ClickBench's",
        f"CREATE OR REPLACE TABLE hits ({columns}) ENGINE = MergeTree ORDER BY ({key})",
        split_queries(Path(__file__).with_name("own_queries.sql").read_text(encoding="utf-8")),
    )


def find_workload(folder: Path | None) -> Workload:
    """Tries `folder`, the one beside the repository, then the download. Says why each that fails is passed over."""
    for candidate in filter(None, (folder, BESIDE_REPOSITORY)):
        try:
            return read_workload(candidate)
        except WorkloadError as error:
            print(f"Looking for ClickBench's workload: {error}", flush=True)
    try:
        return download_workload()
    except WorkloadError as error:
        print(f"Looking for ClickBench's workload: {error}")
    print("ClickBench's workload is not to be had, so Stoa's own runs instead: other SQL that asks the same questions")
    return own_workload()
