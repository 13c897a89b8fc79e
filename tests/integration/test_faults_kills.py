"""The server is killed in the middle of its work, and comes back with every change whole or absent.

SIGKILL spares the page cache, so that writes are synced is for the unit tests on a simulated disk to show.
"""

import itertools
import random
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.harness.batches import BATCH_ROWS, CREATE, INSERT, PARTITIONS, batch, rows_by_batch
from tests.harness.server import DISCONNECTED

ROUNDS = 4


@pytest.fixture(autouse=True)
def table(server):
    server.query(CREATE)


def pauses(longest_seconds):
    draw = random.Random(1)
    return [draw.uniform(0, longest_seconds) for _ in range(ROUNDS)]


def kill_during(server, seconds, *jobs):
    """Repeats each job on a thread of its own, kills the server after `seconds`, and starts it again."""
    killed = threading.Event()

    def repeat(job):
        try:
            while not killed.is_set():
                job()
        except DISCONNECTED:
            assert killed.is_set(), "the server dropped a connection before it was killed"

    with ThreadPoolExecutor(len(jobs)) as pool:
        running = [pool.submit(repeat, job) for job in jobs]
        time.sleep(seconds)
        killed.set()
        server.kill()
    for future in running:
        future.result()
    server.start()


def test_acknowledged_inserts_survive_and_the_others_are_whole_or_absent(server):
    numbers, kept, sent = itertools.count(), set(), set()

    def insert():
        number = next(numbers)
        sent.add(number)
        server.query(INSERT, batch(number))
        kept.add(number)

    insert()
    for pause in pauses(0.5):
        kill_during(server, pause, insert, insert, insert, lambda: server.query("OPTIMIZE TABLE t"))
        found = rows_by_batch(server)
        assert set(found.values()) == {BATCH_ROWS}
        assert kept <= found.keys() <= kept | sent
        kept.update(found)
        sent.clear()  # What is absent now must stay so.


def test_an_interrupted_merge_neither_loses_nor_repeats_a_row(server):
    for number, pause in enumerate(pauses(0.05)):
        server.query(INSERT, batch(number, 100_000))
        kill_during(server, pause, lambda: server.query("OPTIMIZE TABLE t FINAL"))
        assert rows_by_batch(server) == dict.fromkeys(range(number + 1), 100_000)


def test_a_dropped_partition_stays_dropped_and_an_interrupted_drop_takes_all_or_nothing(server):
    asked, dropped = [], []

    def rows_by_bucket():
        return dict(server.rows("SELECT bucket, count() FROM t GROUP BY bucket"))

    def drop():
        if len(asked) < PARTITIONS:
            asked.append(str(len(asked)))
            server.query(f"ALTER TABLE t DROP PARTITION {asked[-1]}")
            dropped.append(asked[-1])
        time.sleep(0.001)

    for pause in pauses(0.03):
        for number in range(4):
            server.query(INSERT, batch(number))
        before = rows_by_bucket()
        asked.clear()
        dropped.clear()
        kill_during(server, pause, drop)
        after = rows_by_bucket()
        assert after.items() <= before.items()
        assert set(dropped) <= before.keys() - after.keys() <= set(asked)
