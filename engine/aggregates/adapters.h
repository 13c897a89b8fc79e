// Aggregate functions made from other ones. None is a template, so none adds to the number of kernels.
#pragma once
#include <functional>
#include <optional>
#include "engine/aggregates/aggregate_registry.h"

namespace stoa {
using Arguments = std::span<const Vector>;
using ConvertVector = std::function<Vector(const Vector&)>;

/// New arguments for an inner function.
struct Rewritten {
  std::vector<Vector> arguments;
  /// For each new row, the row that it came from. None if the rows are the same.
  std::optional<Selection> origins;
};

AggregatePtr rewriteRows(AggregatePtr inner, std::function<Rewritten(Arguments)> rewrite);
/// Passes each argument through `convert` first.
AggregatePtr convertArguments(AggregatePtr inner, ConvertVector convert);
/// Passes on just the arguments at these positions.
AggregatePtr pickArguments(AggregatePtr inner, std::vector<size_t> positions);
/// Passes all the arguments on as one tuple.
AggregatePtr packArguments(AggregatePtr inner);
/// Passes the fields of the only argument, a tuple, on as arguments.
AggregatePtr unpackArgument(AggregatePtr inner);
/// Passes the arguments, which are numbers or Decimals of these types, on as Float64.
AggregatePtr overFloats(AggregatePtr inner, std::span<const DataType> types);
/// Passes the results through `convert`.
AggregatePtr convertResult(AggregatePtr inner, ConvertVector convert);
TypedAggregate castResult(const TypedAggregate& inner, const DataType& type);

/// Leaves out the rows where any argument is NULL.
AggregatePtr skipNulls(AggregatePtr inner);
/// Gives the default of `result` for a group that had no rows.
TypedAggregate defaultIfEmpty(AggregatePtr inner, const DataType& result);
/// Takes arrays, and aggregates their elements. Throws `mismatch` unless a row's arrays are of one length.
AggregatePtr overElements(AggregatePtr inner, ErrorCode mismatch = ErrorCode::SIZES_OF_ARRAYS_DONT_MATCH);
/// A tuple of the results of several functions of the same arguments.
TypedAggregate sideBySide(std::span<const TypedAggregate> parts, std::vector<std::string> names = {});

/// What a function of the literal NULL comes to.
TypedAggregate alwaysNull();
/// The results of `count` groups, where row i of the arguments belongs to groups[i].
Vector aggregateRows(const AggregateFunction& function, size_t count, Rows groups, Arguments arguments);

/// As CAST does it, giving a flat vector. Throws if there is no such conversion.
ConvertVector conversion(const DataType& from, const DataType& to, const TimeZone* time_zone = nullptr);
/// A parameter of `call` as one row of `type`.
Vector parameterAs(const Value& parameter, const DataType& type, const AggregateCall& call);
/// Numbers of any type and encoding, without NULLs, as a flat vector of Float64. Minds no scale.
Vector asFloat64(const Vector& numbers);
}  // namespace stoa
