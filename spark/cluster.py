"""Queries across shards: each shard filters and aggregates its own rows, in a Spark task of its own."""

from collections.abc import Collection, Mapping, Sequence
from functools import reduce

from pyspark.sql import DataFrame, SparkSession, functions

from spark.aggregates import Aggregate, CountDistinct
from spark.column_types import ColumnType, column_type
from spark.connection import Connection
from spark.loading import Load
from spark.quoting import identifier
from spark.shard_map import Namespace, ShardMap

Columns = Sequence[str] | Mapping[str, str]
"""Names of a table's columns, or new names with their expressions in Stoa's SQL."""


def expressions_of(columns: Columns) -> dict[str, str]:
    if isinstance(columns, str):
        raise TypeError(f"Columns are a list of names or a dict of expressions, not the string {columns!r}")
    return dict(columns) if isinstance(columns, Mapping) else {name: identifier(name) for name in columns}


def numbered(prefix: str, expressions: Collection[str]) -> dict[str, str]:
    return {f"{prefix}{number}": expression for number, expression in enumerate(expressions)}


class Cluster:
    def __init__(self, session: SparkSession, shard_map: ShardMap, connection: Connection | None = None) -> None:
        self.session, self.shard_map, self.connection = session, shard_map, connection or Connection()

    def execute(self, sql: str) -> None:
        """Runs a statement on each shard in turn, and stops at the first failure."""
        for shard in self.shard_map.shards:
            self.connection.execute(shard, sql)

    def load(self, rows: DataFrame, table: str, load_id: str) -> None:
        """Inserts each row on the shard of its namespace. A shard that has had this `load_id` takes nothing."""
        Load(self.shard_map, self.connection, table, load_id).run(rows)

    def read(
        self,
        table: str,
        columns: Columns | None = None,
        where: str = "true",
        namespaces: Collection[Namespace] | None = None,
    ) -> DataFrame:
        """The rows that pass `where`, which is Stoa's SQL. With `namespaces`, only their shards are asked."""
        source = Source(self, table, where, namespaces)
        named = expressions_of(source.column_names() if columns is None else columns)
        return source.select(numbered("column", named.values())).toDF(*named)

    def aggregate(
        self,
        table: str,
        values: Mapping[str, Aggregate],
        by: Columns = (),
        where: str = "true",
        namespaces: Collection[Namespace] | None = None,
    ) -> DataFrame:
        """What one server gives for `SELECT by, values FROM table WHERE where GROUP BY by`."""
        if not values:
            raise ValueError("aggregate needs one or more values, such as {'rows': Count()}")
        source = Source(self, table, where, namespaces)
        named_keys = expressions_of(by)
        keys = numbered("key", named_keys.values())
        types = source.types(numbered("argument", [value.argument for value in values.values()]))
        partials, frames, results = {"rows": "count()"}, [], []
        for number, (value, argument_type) in enumerate(zip(values.values(), types, strict=True)):
            if isinstance(value, CountDistinct):
                own = numbered(f"value{number}_", [value.argument])
                frames.append(source.select(keys | own, group_by=keys | own))
            else:
                own = numbered(f"value{number}_", value.partials(argument_type))
                partials |= own
            results.append(functions.expr(value.combine(list(own), argument_type)))
        # Each frame has NULLs in the others' columns, which every aggregate skips.
        combined = source.select(keys | partials, group_by=keys)
        for frame in frames:
            combined = combined.unionByName(frame, allowMissingColumns=True)
        return combined.groupBy(*keys).agg(*results).toDF(*named_keys, *values)


class Source:
    """The rows of a table that pass a condition, on the shards that hold them."""

    def __init__(self, cluster: Cluster, table: str, where: str, namespaces: Collection[Namespace] | None) -> None:
        self.session, self.connection = cluster.session, cluster.connection
        self.table, self.where = identifier(table), where
        self.conditions = cluster.shard_map.conditions(namespaces)
        self.connection.check_time_zones(list(self.conditions))

    def query(self, columns: Mapping[str, str], group_by: Collection[str] = (), condition: str = "true") -> str:
        """Its aliases have a prefix, or they would hide the table's columns of the same names."""
        selected = ", ".join(f"({expression}) AS _spark_{name}" for name, expression in columns.items())
        sql = f"SELECT {selected} FROM {self.table} WHERE {condition} AND ({self.where})"
        return f"{sql} GROUP BY {', '.join(f'_spark_{name}' for name in group_by)}" if group_by else sql

    def describe(self, query: str) -> list[list[str]]:
        return self.connection.agreed(list(self.conditions), f"DESCRIBE ({query})", f"the columns of {self.table}")

    def column_names(self) -> list[str]:
        return [name for name, _ in self.describe(f"SELECT * FROM {self.table}")]

    def types(self, columns: Mapping[str, str], group_by: Collection[str] = ()) -> list[ColumnType]:
        described = self.describe(self.query(columns, group_by))
        return [column_type(name, of) for (_, name), of in zip(described, columns.values(), strict=True)]

    def select(self, columns: Mapping[str, str], group_by: Collection[str] = ()) -> DataFrame:
        """A partition for each shard. Spark pushes down none of its own filters, as it would misquote strings."""
        types = dict(zip(columns, self.types(columns, group_by), strict=True))
        sent = ", ".join(f"{type_.send.format(f'_spark_{name}')} AS `{name}`" for name, type_ in types.items())
        frames = []
        for shard, condition in self.conditions.items():
            query = f"SELECT {sent} FROM ({self.query(columns, group_by, condition)})"
            options = self.connection.jdbc_options(shard) | {"query": query, "pushDownPredicate": "false"}
            frames.append(self.session.read.format("jdbc").options(**options).load())
        received = (f"{type_.receive.format(name)} AS {name}" for name, type_ in types.items())
        return reduce(lambda left, right: left.union(right), frames).selectExpr(*received)
