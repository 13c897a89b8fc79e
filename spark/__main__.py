"""Shards generated events over three servers, and compares Spark's answer with that of a server that has them all."""

import contextlib
import sys

from spark.aggregates import Avg, Count, CountDistinct, Max, Sum
from spark.cluster import Cluster
from spark.connection import Connection
from spark.session import local_cluster
from spark.shard_map import Shard, ShardMap
from tests.harness.server import Server

CREATE = """
CREATE TABLE events (namespace String, at DateTime, visitor UInt32, ms UInt32)
ENGINE = MergeTree PARTITION BY (namespace, toDate(at)) ORDER BY (namespace, at)
"""
ROWS = 100_000
NAMESPACES = tuple(f"tenant-{number}" for number in range(9))
WHERE = "ms >= 100"
ON_ONE_SERVER = f"""
SELECT toDate(at) AS day, count(), count(DISTINCT visitor), sum(ms), max(ms), avg(ms)
FROM events WHERE {WHERE} GROUP BY day ORDER BY day
"""


def main() -> None:
    with contextlib.ExitStack() as stack:
        whole, *servers = (stack.enter_context(Server()) for _ in range(4))
        shards = [Shard(f"shard{number}", server.url, NAMESPACES[number::3]) for number, server in enumerate(servers)]
        print("Starting Spark", flush=True)
        session = stack.enter_context(local_cluster())
        events = session.range(ROWS).selectExpr(
            f"concat('tenant-', id % {len(NAMESPACES)}) AS namespace",
            "timestamp_seconds(1767225600 + 4 * id) AS at",
            "pmod(hash(id), 30000) AS visitor",
            "pmod(hash(id, 1), 1000) AS ms",
        )

        print(f"Loading {ROWS:,} events into three shards, and into one server to compare with", flush=True)
        login = Connection("default", "")
        cluster = Cluster(session, ShardMap(shards), login)
        for target in (cluster, Cluster(session, ShardMap([Shard("whole", whole.url, NAMESPACES)]), login)):
            target.execute(CREATE)
            target.load(events, "events", load_id="sample")

        values = {
            "events": Count(),
            "visitors": CountDistinct("visitor"),
            "total_ms": Sum("ms"),
            "max_ms": Max("ms"),
            "mean_ms": Avg("ms"),
        }
        daily = cluster.aggregate("events", values, by={"day": "toDate(at)"}, where=WHERE).orderBy("day").cache()
        daily.show()
        for shard, server in zip(shards, servers, strict=True):
            print(f"{shard} holds {server.query('SELECT count() FROM events').strip()} events")
        expected = [(day, *map(float, numbers)) for day, *numbers in whole.rows(ON_ONE_SERVER)]
        if [(str(day), *map(float, numbers)) for day, *numbers in daily.collect()] != expected:
            sys.exit(f"One server answers otherwise: {expected}")
        print("One server gives the same answer.")


if __name__ == "__main__":
    main()
