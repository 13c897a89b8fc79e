// Turns a filter into a condition on bounds.
#pragma once
#include "engine/pruning/operands.h"

namespace stoa {
/// A condition that gives None only where `filter` passes no row, and All only where it passes every row. Whatever it
/// cannot express gives Some. `filter` is over the table's columns; what it tests is added to `operands`.
RangeCondition translateFilter(const ExpressionPtr& filter, Operands& operands);
}  // namespace stoa
