// Brings a constant to the type of what it is compared with, so that the column is never converted.
#pragma once
#include <optional>
#include "engine/functions/function.h"

namespace stoa {
/// The values of a type that are nearest to a number. Both are the number itself if the type holds it.
struct Neighbours {
  std::optional<Value> below;
  std::optional<Value> above;

  bool exact() const { return below && below == above; }
};
Neighbours neighboursIn(PhysicalType type, const Value& number);

/// The number, day or second that `text` spells when it is compared with a number, Date or DateTime of type `other`.
/// It may lie outside that type's range. Throws if the text is malformed.
Value parseComparand(std::string_view text, const DataType& other, const FunctionContext& context);

/// The value of type `target` that equals `value`, of type `source`, if there is one. NULL equals nothing.
std::optional<Value> equalValueIn(const DataType& target, const Value& value, const DataType& source,
                                  const FunctionContext& context);
}  // namespace stoa
