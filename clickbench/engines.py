"""The databases under test, behind one interface: Stoa over HTTP, and its peers inside this process."""

import re
import subprocess
import time
from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path

from tests.harness.server import ENVIRONMENT, Server, binary

TRIES = 3


class Engine(ABC):
    name: str
    tags: Sequence[str]  # How ClickBench's result files describe it.

    @abstractmethod
    def load(self, create: str, data: Path) -> None:
        """Creates the table `hits` and fills it from a Parquet file. This is what the load time measures."""

    @abstractmethod
    def settle(self) -> int:
        """Lets the work that follows a load end, and returns the bytes on disk."""

    @abstractmethod
    def run(self, sql: str) -> str:
        """Computes the whole answer. Stoa and ClickHouse return it as TabSeparated."""

    @abstractmethod
    def close(self) -> None: ...


def time_query(engine: Engine, sql: str) -> tuple[list[float], set[str]]:
    """The seconds of each try, and the different answers."""
    tries, answers = [], set()
    for _ in range(TRIES):
        began = time.perf_counter()
        answer = engine.run(sql)
        tries.append(time.perf_counter() - began)
        answers.add(answer)
    return tries, answers


def folder_bytes(path: Path) -> int:
    return sum(file.stat().st_size for file in path.rglob("*") if file.is_file())


class Stoa(Engine):
    name = "Stoa"
    tags = ("C++", "column-oriented")

    def __init__(self, server: Server) -> None:
        self.server = server
        self.load_peak_bytes = 0

    def load(self, create: str, data: Path) -> None:
        self.server.query(create)
        command = [binary(), "import", "--url", self.server.url, "--table", "hits", str(data)]
        subprocess.run(command, env=ENVIRONMENT, check=True)

    def settle(self) -> int:
        """Restarts, so that the queries find nothing of the load in memory."""
        self.load_peak_bytes = self.server.memory("VmHWM")
        self.server.stop()
        size = folder_bytes(self.server.data_dir)
        self.server.start()
        return size

    def run(self, sql: str) -> str:
        return self.server.query(sql)

    def close(self) -> None:
        self.server.stop()


class ClickHouse(Engine):
    name = "ClickHouse"
    tags = ("C++", "column-oriented", "ClickHouse derivative", "embedded")

    def __init__(self, folder: Path) -> None:
        from chdb import session

        self.session = session.Session(str(folder))
        self.run("SET session_timezone = 'UTC'")

    def load(self, create: str, data: Path) -> None:
        self.run(create)
        self.session.query("INSERT INTO hits SELECT * FROM file({path:String}, Parquet)", params={"path": str(data)})

    def settle(self) -> int:
        while int(self.run("SELECT count() FROM system.merges")):
            time.sleep(1)
        return int(self.run("SELECT sum(bytes_on_disk) FROM system.parts WHERE active AND table = 'hits'"))

    def run(self, sql: str) -> str:
        return bytes(self.session.query(sql, "TabSeparated").bytes()).decode(errors="surrogateescape")

    def close(self) -> None:
        self.session.close()


class DuckDb(Engine):
    name = "DuckDB"
    tags = ("C++", "column-oriented", "embedded")

    def __init__(self, folder: Path) -> None:
        import duckdb

        self.folder = folder
        self.connection = duckdb.connect(str(folder / "hits.db"))
        self.connection.execute("SET enable_progress_bar = false")

    def load(self, create: str, data: Path) -> None:
        """Takes the columns from the file, as `create` is in ClickHouse's dialect."""
        times = ", ".join(f"epoch_ms({c} * 1000) AS {c}" for c in ("EventTime", "ClientEventTime", "LocalEventTime"))
        self.connection.execute(
            f"""CREATE TABLE hits AS SELECT * REPLACE (DATE '1970-01-01' + EventDate::INTEGER AS EventDate, {times})
                FROM read_parquet(?, binary_as_string = true)""",
            [str(data)],
        )
        self.connection.execute("CHECKPOINT")

    def settle(self) -> int:
        return folder_bytes(self.folder)

    def run(self, sql: str) -> str:
        self.connection.execute(re.sub(r"\blength\(", "strlen(", sql)).fetchall()  # Its length() counts characters.
        return ""

    def close(self) -> None:
        self.connection.close()


PEERS: dict[str, type[ClickHouse | DuckDb]] = {"clickhouse": ClickHouse, "duckdb": DuckDb}
