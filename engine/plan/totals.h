// WITH TOTALS. Its row is computed by a plan of its own, so that the query's plan can be rewritten like any other.
#pragma once
#include "engine/plan/plan.h"

namespace stoa {
class Totals {
 public:
  Plan plan;  ///< Its first row is the totals.
};

/// Changes no row. It says that the totals of its input are the one row of `totals`, which has the same outputs.
OperatorStep totalsMarkStep(PlanNode totals);

/// Takes the marks out of a plain plan. Sets Plan::totals if one of them reaches the result: the totals go through the
/// steps that compute columns, past those that choose rows, and not through another aggregation.
void separateTotals(Plan& plan);

/// Puts a projection on `node` that outputs `columns`: its own where it has them, else their types' defaults.
void padWithDefaults(PlanNode& node, std::span<const ColumnId> columns, const Plan& plan);
}  // namespace stoa
