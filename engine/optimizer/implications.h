// What follows from a condition.
#pragma once
#include "engine/plan/join_conditions.h"

namespace stoa {
/// Conditions that together say the same, with what all branches of an OR demand taken out of it.
Conditions factorOut(const ExpressionPtr& condition, const FunctionContext& functions);
/// A weaker condition that reads only `columns` and cannot throw, or null.
ExpressionPtr impliedOn(const ExpressionPtr& condition, std::span<const ColumnId> columns,
                        const FunctionContext& functions);
/// Whether it surely fails for a row in which `columns` hold their types' defaults.
bool rejectsDefaults(const ExpressionPtr& condition, std::span<const ColumnId> columns);
}  // namespace stoa
