"""Runs the tenants and the analyst on threads, within a share of the CPU, and samples the server's resources."""

import collections
import os
import random
import threading
import time
from collections.abc import Callable
from pathlib import Path

from tests.harness.server import Server
from tests.soak.analyst import Analyst
from tests.soak.resources import RESOURCES
from tests.soak.tenant import SCHEMA, Tenant

TENANTS = 4
TICK_SECONDS = 0.05
HANG_SECONDS = 120
SETTINGS = {
    # Small, so that they are full by the end of the warm-up.
    "query_log_max_size_rows": 1000,
    "trace_log_max_size_rows": 100,
    "query_condition_cache_size": "256Ki",
    "buffer_pool_size": "8Mi",
    "retention_interval_ms": 500,
    # Off: they would strike after a pause, and would hide a connection that the server has forgotten.
    "keep_alive_timeout": 0,
    "http_receive_timeout": 0,
    "http_send_timeout": 0,
}


class SoakServer(Server):
    request_timeout = None

    def __init__(self) -> None:
        super().__init__(args=[f"--set={name}={value}" for name, value in SETTINGS.items()])


class Worker(threading.Thread):
    """Takes random steps while its soak's gate is open, until one fails."""

    def __init__(self, soak: "Soak", steps: dict[Callable[[], None], float], seed: int) -> None:
        super().__init__(daemon=True)
        self.soak, self.steps, self.draw = soak, steps, random.Random(seed)
        self.done: collections.Counter[str] = collections.Counter()
        self.current: tuple[str, float] | None = None  # The step under way, and when it began.
        self.failure: Exception | None = None

    def run(self) -> None:
        try:
            while self.soak.gate.wait() and not self.soak.ending:
                (step,) = self.draw.choices(list(self.steps), list(self.steps.values()))
                self.current = (step.__name__, self.soak.seconds)
                step()
                self.current = None
                self.done[step.__name__] += 1
        except Exception as failure:
            self.failure = failure

    def check(self) -> None:
        if self.failure:
            raise self.failure
        if (current := self.current) and self.soak.seconds - current[1] > HANG_SECONDS:
            raise TimeoutError(f"The step {current[0]} has not ended in {HANG_SECONDS} s")


class Soak:
    """Its clock stands still while the process is stopped, so a pause is neither a hang nor a part of the run."""

    def __init__(self, server: Server, cores: float, seed: int) -> None:
        for statement in SCHEMA:
            server.query(statement)
        draw = random.Random(seed)
        self.server, self.cores = server, cores
        self.tenants = [Tenant(server, draw.getrandbits(64)) for _ in range(TENANTS)]
        actors: list[Tenant | Analyst] = [*self.tenants, Analyst(server, draw.getrandbits(64))]
        self.workers = [Worker(self, actor.steps(), draw.getrandbits(64)) for actor in actors]
        self.workers.append(Worker(self, {self.sample: 1}, 0))
        self.samples: dict[str, list[float]] = {resource.name: [] for resource in RESOURCES}
        self.gate = threading.Event()
        self.ending = False
        self.seconds = 0.0
        self.cpu_credit = 0.0

    def sample(self) -> None:
        for resource in RESOURCES:
            self.samples[resource.name].append(resource.measure(self.server))
        time.sleep(1)

    def cpu_seconds(self) -> float:
        """Of this process and the server together."""
        user, system = Path(f"/proc/{self.server.pid}/stat").read_text().rpartition(")")[2].split()[11:13]
        return time.process_time() + (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")

    def tick(self) -> None:
        """The gate opens for all workers at once, so that they overlap however small the share."""
        began, cpu_before = time.monotonic(), self.cpu_seconds()
        time.sleep(TICK_SECONDS)
        elapsed = min(time.monotonic() - began, 1)
        self.seconds += elapsed
        self.cpu_credit = min(self.cpu_credit + self.cores * elapsed - (self.cpu_seconds() - cpu_before), 1)
        if self.cpu_credit > 0 or self.ending:
            self.gate.set()
        else:
            self.gate.clear()
        for worker in self.workers:
            worker.check()

    def run_until(self, seconds: float) -> None:
        for worker in self.workers:
            if worker.ident is None:
                worker.start()
        while self.seconds < seconds:
            self.tick()

    def finish(self) -> None:
        """Ends the load, then checks the rows once more after a crash."""
        self.ending = True
        while any(worker.is_alive() for worker in self.workers):
            self.tick()
        self.tick()
        self.server.restart(kill=True)
        for tenant in self.tenants:
            tenant.check_all_rows()
            tenant.query_view()

    def steps_done(self) -> collections.Counter[str]:
        return sum((worker.done.copy() for worker in self.workers), collections.Counter())
