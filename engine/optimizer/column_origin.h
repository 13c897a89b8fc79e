// Follows a column down a plan, through the steps that pass it on and keep the order of the rows.
#pragma once
#include "engine/plan/plan.h"

namespace stoa {
/// The first node from `node` down that is neither a projection nor a filter.
PlanNode& belowRowSteps(PlanNode& node);
/// The id that one of the node's outputs has there, unless it is computed on the way.
std::optional<ColumnId> originOf(ColumnId column, const PlanNode& node);
/// The position in its table's schema of one of the node's outputs, if it comes from a scan there as it is stored.
std::optional<size_t> storedIndexOf(ColumnId column, PlanNode& node);
}  // namespace stoa
