// Turns a subquery that reads columns of the query around it into a join with that query's rows.
#pragma once
#include "engine/plan/plan.h"

namespace stoa {
/// A column that a subquery reads though none of its steps outputs it: it stands for a value of the outer row.
struct Parameter {
  ColumnId id;
  ExpressionPtr value;
};

/// Replaces `outer` by a join in which each of its rows matches the rows that `subquery` has for it. `step` says what
/// becomes of them. Throws NOT_IMPLEMENTED for the steps that a correlation cannot pass.
void joinCorrelated(PlanNode& outer, PlanNode subquery, JoinStep step, std::span<const Parameter> parameters,
                    Plan& plan, const FunctionContext& functions);
}  // namespace stoa
