// Brings a constant to the type of what it is compared with, so that the column is never converted.
#pragma once
#include <optional>
#include "engine/functions/function.h"

namespace stoa {
/// The greatest value of a type that is at most some constant, and the least that is at least it.
struct Neighbours {
  std::optional<Value> below;
  std::optional<Value> above;

  bool exact() const { return below && below == above; }
  /// Decimals are compared with a float as floats, and several may then be equal to it.
  bool ambiguous() const { return below && above && *below > *above; }
};

/// Whether the two types compare by the numbers that they store, given their scales.
bool compareAsNumbers(const DataType& left, const DataType& right);

/// Of `value`, which is not NULL, in a fixed-width `target`. The two types compareAsNumbers(), or `source` is a string,
/// which is read as `target` but may lie outside its range. Throws if it is malformed.
Neighbours neighboursIn(const DataType& target, const Value& value, const DataType& source,
                        const FunctionContext& context);

/// The value of type `target` that equals `value`, of type `source`, if there is one. NULL equals nothing.
std::optional<Value> equalValueIn(const DataType& target, const Value& value, const DataType& source,
                                  const FunctionContext& context);
}  // namespace stoa
