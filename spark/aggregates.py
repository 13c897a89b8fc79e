"""Aggregates in two steps: what each shard computes, and how Spark makes one server's answer of that.

`combine` gives Spark SQL over the columns of the partial results, beside which `rows` counts the rows behind each.
"""

from dataclasses import dataclass
from typing import ClassVar

from spark.column_types import ColumnType


@dataclass(frozen=True)
class Aggregate:
    argument: str
    """An expression in Stoa's SQL."""
    function: ClassVar[str]

    def partials(self, argument_type: ColumnType) -> list[str]:
        return [f"{self.function}({self.argument})"]

    def combine(self, partials: list[str], argument_type: ColumnType) -> str:
        raise NotImplementedError


@dataclass(frozen=True)
class Count(Aggregate):
    """Of the rows, or of those where the argument is not NULL."""

    argument: str = "1"
    function = "count"

    def combine(self, partials: list[str], argument_type: ColumnType) -> str:
        return f"CAST(sum({partials[0]}) AS BIGINT)"


class Sum(Aggregate):
    """A sum of integers wraps around at 64 bits, as on one server."""

    function = "sum"

    def combine(self, partials: list[str], argument_type: ColumnType) -> str:
        exact = f"sum(CAST({partials[0]} AS DECIMAL(20, 0)))"
        if argument_type.is_unsigned:
            return f"CAST(pmod({exact}, {2**64}) AS DECIMAL(20, 0))"
        if argument_type.is_signed:
            return f"CAST(pmod({exact} + {2**63}, {2**64}) - {2**63} AS BIGINT)"
        return f"sum({partials[0]})"


class Avg(Aggregate):
    """A sum that does not wrap around, over a count."""

    def partials(self, argument_type: ColumnType) -> list[str]:
        wide = argument_type.name in ("Int64", "UInt64")
        addend = f"toDecimal128({self.argument}, 0)" if wide else self.argument
        return [f"sum({addend})", f"count({self.argument})"]

    def combine(self, partials: list[str], argument_type: ColumnType) -> str:
        total, count = (f"CAST(sum({partial}) AS DOUBLE)" for partial in partials)
        return f"IF({count} = 0, {total} * double('nan'), {total} / {count})"


class Min(Aggregate):
    function = "min"

    def partials(self, argument_type: ColumnType) -> list[str]:
        if not argument_type.sorts_alike:
            raise TypeError(f"Spark sorts {argument_type.name} as text, so it cannot take {self}. Convert it first")
        return super().partials(argument_type)

    def combine(self, partials: list[str], argument_type: ColumnType) -> str:
        """A shard without rows answers with the type's default. That counts only if nothing else does, as does NaN."""
        conditions = [f"rows > 0 AND NOT isnan({partials[0]})"] * argument_type.is_float + ["rows > 0", "true"]
        return f"coalesce({', '.join(f'{self.function}({partials[0]}) FILTER (WHERE {c})' for c in conditions)})"


class Max(Min):
    function = "max"


class CountDistinct(Aggregate):
    """Exact. Shards may share values, so each sends its distinct values and not their number."""

    def combine(self, partials: list[str], argument_type: ColumnType) -> str:
        return f"count(DISTINCT {partials[0]})"
