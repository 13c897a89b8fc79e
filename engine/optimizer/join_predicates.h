// Takes conditions into a join and through it.
#pragma once
#include <functional>
#include "engine/plan/join_conditions.h"

namespace stoa {
/// Tests `conditions` on a node's output, as early as it can.
using PushConditions = std::function<void(PlanNode& node, Conditions conditions)>;

/// Leaves in `conditions`, which are to hold for the join's output, those that must still be tested above it. The
/// join may become one of a simpler kind, and output more columns.
void pushIntoJoin(PlanNode& node, Conditions& conditions, const PushConditions& push, Plan& plan,
                  const FunctionContext& functions);
}  // namespace stoa
