// The cases of +, - and negation that have an interval as an operand.
#pragma once
#include "engine/functions/function.h"

namespace stoa {
/// For a call of plus, minus or negate. Null unless an operand is an interval, or a tuple of them beside a date or
/// time.
ExpressionPtr bindIntervalArithmetic(Call& call);
}  // namespace stoa
