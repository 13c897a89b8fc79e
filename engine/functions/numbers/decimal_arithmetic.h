// Arithmetic in which an operand is a Decimal. It is exact, and fails where the result's integer would overflow.
#pragma once
#include <optional>
#include "engine/functions/function.h"

namespace stoa {
enum class DecimalOperation : UInt8 { Plus, Minus, Multiply, Divide, Quotient, Remainder, PositiveRemainder };

/// Nothing unless the call's two operands are a Decimal and a Decimal or integer. A Decimal beside a float is
/// converted to Float64, for the caller to go on with. `or_zero` gives zero for a divisor of zero.
std::optional<BoundFunction> bindDecimalArithmetic(Call& call, DecimalOperation operation, bool or_zero = false);

/// Of the call's only argument, a Decimal: its negation, or only that of a negative one.
BoundFunction bindDecimalSign(const Call& call, bool absolute);
}  // namespace stoa
