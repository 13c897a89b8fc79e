// What a test on a column says about the key elements that are computed from it.
#pragma once
#include "engine/pruning/operands.h"

namespace stoa {
/// Tests on key elements that hold wherever `operand` is in `values`: `time < t` implies `toDate(time) <= toDate(t)`,
/// and `id = 7` implies `id % 4 = 3`. They let a search by key serve a filter on the key's source.
std::vector<RangeCondition> impliedKeyTests(size_t operand, const ValueSet& values, Operands& operands);
}  // namespace stoa
