"""The fixtures of the end-to-end tests. A server that crashes or does not stop cleanly fails its test."""

import contextlib
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import pytest

from tests.harness.server import Server


@pytest.fixture
def start_server() -> Iterator[Callable[..., Server]]:
    """Starts servers that last until the test ends: `start_server("--config", path, max_threads=1)`.

    Other keywords than `data_dir` and `prefix` are settings, passed with `--set`.
    """
    with contextlib.ExitStack() as servers:

        def start(
            *args: object, data_dir: Path | None = None, prefix: Sequence[str] = (), **settings: object
        ) -> Server:
            overrides = [word for name, value in settings.items() for word in ("--set", f"{name}={value}")]
            return servers.enter_context(Server(data_dir, [*map(str, args), *overrides], prefix))

        yield start


@pytest.fixture
def server(start_server: Callable[..., Server]) -> Server:
    """A server of the test's own, with default settings and no tables."""
    return start_server()
