// Aggregate functions made from other ones. None is a template, so none adds to the number of kernels.
#pragma once
#include "engine/aggregates/aggregate_registry.h"

namespace stoa {
using ConvertVector = std::function<Vector(const Vector&)>;

/// Passes each argument through `convert` first.
AggregatePtr convertArguments(AggregatePtr inner, ConvertVector convert);
/// Passes all the arguments on as one tuple.
AggregatePtr packArguments(AggregatePtr inner);
/// Passes the results through `convert`.
AggregatePtr convertResult(AggregatePtr inner, ConvertVector convert);

/// Leaves out the rows where any argument is NULL.
AggregatePtr skipNulls(AggregatePtr inner);
/// Gives the default of `result` for a group that had no rows: NULL if the type is Nullable, else a float's 0.
AggregatePtr defaultIfEmpty(AggregatePtr inner, const DataType& result);
/// -Array: takes arrays of equal lengths, and aggregates their elements.
AggregatePtr overElements(AggregatePtr inner);

/// What a function of the literal NULL comes to.
TypedAggregate alwaysNull();

/// Numbers of any type and encoding, without NULLs, as a flat vector of Float64.
Vector asFloat64(const Vector& numbers);
/// A flat vector of Float64 as numbers of `type`, which must be able to hold them. Fractions are cut off.
Vector fromFloat64(const Vector& numbers, PhysicalType type);
}  // namespace stoa
