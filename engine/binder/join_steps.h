// Turns the words and the bound conditions of a JOIN into its step.
#pragma once
#include "engine/plan/join_conditions.h"
#include "sql/ast.h"

namespace stoa {
struct Settings;

/// With its kind and matches, and nothing else yet.
JoinStep joinStepOf(const ast::Join& join, const Settings& settings);
/// Throws unless it may stand after ON.
void checkJoinCondition(const Expression& condition);
/// Replaces `left` by the join. Among the conditions of an ASOF join is its inequality.
void addJoinSteps(PlanNode& left, PlanNode right, JoinStep step, Conditions conditions, Plan& plan,
                  const FunctionContext& functions);
}  // namespace stoa
