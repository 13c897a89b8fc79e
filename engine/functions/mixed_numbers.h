// A type for numbers that no type holds exactly, where ClickHouse would make a Variant of them.
#pragma once
#include "engine/expressions/expression.h"

namespace stoa {
/// Their supertype, which for UInt8s after a Bool is Bool; failing that, Float64 for numbers among which is a float,
/// and Int64 for integers.
/// Within arrays, whose casts are not checked, such integers become Decimals.
DataType sharedType(std::span<const DataType> types);
/// `value`, ready for a cast to such a type: a UInt64 that is too large for an Int64 fails instead of wrapping around.
ExpressionPtr checkedFor(const DataType& shared, ExpressionPtr value, const FunctionContext& context);
}  // namespace stoa
