// What the bounds of a function's argument say about its results.
#pragma once
#include "engine/expressions/expression.h"
#include "storage/part/part_reader.h"

namespace stoa {
/// The least and greatest value of a type that is not nested. Strings have no greatest: it is NULL.
std::pair<Value, Value> limitsOf(const DataType& type);

/// The one argument of a deterministic call that is not a constant; null if `expression` is no such call.
ExpressionPtr variableArgument(const Expression& expression);

/// The bounds of `call` where its variableArgument() is within `argument`. They are known if the function is monotonic
/// there, or if the argument has only one value.
std::optional<ColumnBounds> boundsOfCall(const Expression& call, const ColumnBounds& argument);

/// The bounds of the lengths of strings within `strings`.
ColumnBounds boundsOfLengths(const ColumnBounds& strings);
}  // namespace stoa
