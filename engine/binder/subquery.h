// Answers the subqueries that stand in expressions.
#pragma once
#include "engine/binder/expression_binder.h"
#include "engine/plan/plan.h"

namespace stoa {
class Context;

/// Runs the bound subquery now, so that its answer takes part in typing and pruning like any other constant.
ExpressionPtr answerSubquery(Plan plan, EnclosingQuery::SubqueryUse use, const Context& context);
}  // namespace stoa
