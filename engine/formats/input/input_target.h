// What an insert wants from its data.
#pragma once
#include <functional>
#include "common/types/data_type.h"
#include "common/types/value.h"

namespace stoa {
/// The blocks that input formats make have one vector for each of `columns`, of its type and in any encoding. A value
/// that the data omits, or gives as NULL where the type has none, is the type's default. After these vectors comes one
/// more for each of `defaulted`: a UInt8 that is 1 in just those rows, for the insert to put its DEFAULT there.
struct InputTarget {
  Schema columns;
  /// The positions, ascending, of the columns that have a DEFAULT expression.
  std::vector<size_t> defaulted;
  /// For Values: the value of a constant SQL expression, converted to `type`, or NULL. Called by many threads at once.
  std::function<Value(std::string_view expression, const DataType& type)> evaluate;
};
}  // namespace stoa
