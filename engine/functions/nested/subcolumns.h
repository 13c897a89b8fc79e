// The parts of a value that a name after a dot stands for.
#pragma once
#include "engine/expressions/expression.h"

namespace stoa {
/// `value.name`: a tuple's field, a map's `keys` or `values`, `size0` of an array or map, a string's `size`, or `null`.
/// Null if values of that type have no such parts.
ExpressionPtr makeSubcolumn(const ExpressionPtr& value, std::string_view name, const FunctionContext& context);
}  // namespace stoa
