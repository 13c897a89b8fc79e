// Makes a row for each element of an array.
#pragma once
#include "engine/plan/plan.h"

namespace stoa {
/// Repeats each row for every element of its `array`, and adds that element as a column.
OperatorStep arrayJoinStep(ColumnId array, ColumnId element);
}  // namespace stoa
