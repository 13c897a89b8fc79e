"""What a server holds, and whether that grows over a run."""

import contextlib
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from tests.harness.server import Server

MIB = 1 << 20
WINDOWS = 6  # A run is cut into this many. The first is warm-up.


def process_entries(server: Server, folder: str) -> int:
    return len(list(Path(f"/proc/{server.pid}/{folder}").iterdir()))


def disk_bytes(server: Server) -> int:
    total = 0
    for folder, _, names in os.walk(server.data_dir):
        for name in names:
            with contextlib.suppress(FileNotFoundError):
                total += Path(folder, name).stat().st_size
    return total


def tracked_bytes(server: Server) -> int:
    return int(server.query("SELECT value FROM system.metrics WHERE metric = 'MemoryTracking'"))


@dataclass(frozen=True)
class Resource:
    name: str
    measure: Callable[[Server], float]
    slack: float
    """The rise that is still flat: the tenants' data, and with it the number of parts, wanders."""


RESOURCES = (
    Resource("resident MiB", lambda server: server.memory() / MIB, slack=24),
    Resource("tracked MiB", lambda server: tracked_bytes(server) / MIB, slack=8),
    Resource("descriptors", lambda server: process_entries(server, "fd"), slack=12),
    Resource("threads", lambda server: process_entries(server, "task"), slack=2),
    Resource("disk MiB", lambda server: disk_bytes(server) / MIB, slack=16),
)


def floors(samples: Sequence[float]) -> list[float]:
    """The lowest decile of each window. Queries and checkpoints make peaks, but only a leak lifts the floor."""
    size = len(samples) // WINDOWS
    return [sorted(samples[start : start + size])[size // 10] for start in range(0, size * WINDOWS, size)]


def grows(samples: Sequence[float], slack: float) -> bool:
    """Whether the last floor is more than `slack` above the first one after warm-up."""
    _, first, *_, last = floors(samples)
    return last - first > slack
