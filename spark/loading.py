"""Loads a DataFrame so that each shard gets its rows exactly once.

Spark repeats a task that fails, and its JDBC writer then sends rows again. So rows are numbered, and go first into a
staging table that keeps one of each number. When all shards have theirs, one INSERT on each publishes them.
"""

import contextlib
import uuid

from pyspark.sql import Column, DataFrame, functions
from pyspark.sql.types import BooleanType, DataType, TimestampType

from spark.column_types import unwrapped
from spark.connection import Connection, ShardError
from spark.quoting import identifier, literal
from spark.shard_map import Shard, ShardMap

BATCH_ROWS = 20_000
# These are staged as text, which these functions read: Spark's writer refuses a table with types that JDBC lacks.
FROM_TEXT = {"String": "unhex", "UUID": "toUUID", "IPv4": "toIPv4", "IPv6": "toIPv6"}


def column(name: str) -> Column:
    return functions.col("`" + name.replace("`", "``") + "`")


def as_text(values: Column, source: DataType, target: str) -> Column:
    """Text that Stoa reads as the type `target`, whatever the zones of the JVM, of Spark and of the server."""
    if isinstance(source, TimestampType):
        epoch = functions.expr("TIMESTAMP_NTZ '1970-01-01 00:00:00'")
        in_utc = functions.timestamp_add("MICROSECOND", functions.unix_micros(values), epoch)
        values = functions.concat(in_utc.cast("string"), functions.lit("Z"))
    elif isinstance(source, BooleanType) and target != "String":
        values = values.cast("int")
    return functions.hex(values.cast("string")) if target == "String" else values.cast("string")


class Load:
    def __init__(self, shard_map: ShardMap, connection: Connection, table: str, load_id: str) -> None:
        if not load_id:
            raise ValueError("A load needs a load_id, by which a shard knows it when it is repeated")
        self.shard_map, self.connection, self.table, self.load_id = shard_map, connection, identifier(table), load_id
        self.staging = f"_spark_load_{uuid.uuid4().hex}"

    def run(self, rows: DataFrame) -> None:
        types = self.column_types(rows.columns)
        texts = [as_text(column(name), rows.schema[name].dataType, type_) for name, type_ in types.items()]
        # The checkpoint fixes each row's number: a task that is repeated reads it, and does not compute it anew.
        staged = rows.select(
            functions.monotonically_increasing_id().alias("number"),
            column(self.shard_map.column).cast("string").alias("namespace"),
            *(text.alias(f"c{index}") for index, text in enumerate(texts)),
        ).localCheckpoint()
        counts = self.count_by_shard(staged)
        with contextlib.ExitStack() as cleanup:
            for shard, count in counts.items():
                cleanup.callback(self.drop_staging, shard)
                self.stage(shard, staged, list(types.values()), count)
            for shard in counts:
                self.publish(shard, types)

    def column_types(self, names: list[str]) -> dict[str, str]:
        if self.shard_map.column not in names or len(set(names)) < len(names):
            raise ValueError(f"The rows need the column {self.shard_map.column}, and no name twice, but have {names}")
        described = self.connection.agreed(list(self.shard_map.shards), f"DESCRIBE {self.table}", "their columns")
        types = {name: unwrapped(type_) for name, type_ in described}
        for name in names:
            if name not in types:
                raise ValueError(f"The table {self.table} has no column {name}")
            if types[name].startswith(("Array", "Map", "Tuple")):
                raise TypeError(f"The column {name} has the type {types[name]}, which cannot be loaded from Spark")
        return {name: types[name] for name in names}

    def count_by_shard(self, staged: DataFrame) -> dict[Shard, int]:
        owners = {str(namespace): shard for namespace, shard in self.shard_map.owners.items()}
        found = {row["namespace"]: row["count"] for row in staged.groupBy("namespace").count().collect()}
        if unknown := [namespace for namespace in found if namespace not in owners]:
            raise ValueError(f"The shard map lacks {len(unknown)} of the rows' namespaces, such as {unknown[:5]}")
        counts = dict.fromkeys(self.shard_map.shards, 0)
        for namespace, count in found.items():
            counts[owners[namespace]] += count
        return {shard: count for shard, count in counts.items() if count}

    def stage(self, shard: Shard, staged: DataFrame, types: list[str], count: int) -> None:
        staged_types = ("String" if type_ in FROM_TEXT else type_ for type_ in types)
        columns = ", ".join(f"c{index} Nullable({type_})" for index, type_ in enumerate(staged_types))
        create = f"CREATE TABLE {self.staging} (number Int64, {columns}) ENGINE = ReplacingMergeTree ORDER BY number"
        self.connection.execute(shard, create)
        own = staged.where(column("namespace").isin([str(namespace) for namespace in shard.namespaces]))
        options = {"dbtable": self.staging, "batchsize": str(BATCH_ROWS), "isolationLevel": "NONE"}
        writer = own.drop("namespace").write.format("jdbc").mode("append")
        writer.options(**self.connection.jdbc_options(shard), **options).save()
        ((arrived,),) = self.connection.execute(shard, f"SELECT count() FROM {self.staging} FINAL")
        if int(arrived) != count:
            raise ShardError(f"Shard {shard} has received {arrived} of its {count} rows")

    def publish(self, shard: Shard, types: dict[str, str]) -> None:
        values = (f"{FROM_TEXT.get(type_, '')}(c{index})" for index, type_ in enumerate(types.values()))
        self.connection.execute(
            shard,
            f"INSERT INTO {self.table} ({', '.join(map(identifier, types))}) "
            f"SETTINGS insert_deduplication_token = {literal(f'spark:{self.load_id}')} "
            f"SELECT {', '.join(values)} FROM {self.staging} FINAL",
        )

    def drop_staging(self, shard: Shard) -> None:
        with contextlib.suppress(ShardError):  # It would hide the failure that came first, or fail a finished load.
            self.connection.execute(shard, f"DROP TABLE IF EXISTS {self.staging}")
