"""Starts Spark on this machine: a master, three workers and their executors, all bound to loopback."""

import contextlib
import os
import sys
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path

import pyspark
from pyspark.sql import SparkSession

LOOPBACK = "127.0.0.1"
JARS = Path(__file__).resolve().parents[1] / "build/jars"
WORKERS = 3


def installed_driver() -> str:
    jars = sorted(JARS.glob("clickhouse-jdbc-*.jar"))
    if len(jars) != 1:
        raise FileNotFoundError(
            f"{JARS} must hold one clickhouse-jdbc jar: run scripts/install spark, or name a jar in spark.jars"
        )
    return str(jars[0])


@contextlib.contextmanager
def local_cluster(options: Mapping[str, str] | None = None) -> Iterator[SparkSession]:
    """Once in a process. `options` are Spark's, and override those given here."""
    jars = (options or {}).get("spark.jars") or installed_driver()
    with tempfile.TemporaryDirectory(prefix="stoa-spark-", ignore_cleanup_errors=True) as home:
        # Workers keep their files in Spark's home, which would otherwise be the installed package.
        for folder in ("bin", "jars", "python"):
            Path(home, folder).symlink_to(Path(pyspark.__file__).parent / folder)
        os.environ.update(
            SPARK_HOME=home,
            SPARK_LOCAL_DIRS=home,
            SPARK_LOCAL_IP=LOOPBACK,
            SPARK_LOCAL_HOSTNAME=LOOPBACK,
            PYSPARK_PYTHON=sys.executable,
        )
        defaults = {
            "spark.master": f"local-cluster[{WORKERS},1,1024]",
            "spark.jars": jars,
            "spark.driver.host": LOOPBACK,
            "spark.driver.bindAddress": LOOPBACK,
            "spark.sql.shuffle.partitions": str(WORKERS),
            "spark.ui.showConsoleProgress": "false",
        }
        session = SparkSession.builder.appName("stoa").config(map={**defaults, **(options or {})}).getOrCreate()
        try:
            yield session
        finally:
            session.stop()
