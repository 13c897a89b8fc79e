// Plans a SELECT whose rows go to the client: with its totals, and with the settings that cut or filter a result.
#pragma once
#include "engine/plan/plan.h"
#include "sql/ast.h"

namespace stoa {
class Context;

/// Rewritten, and so is the plan of its totals. With `counts_rows`, a plan that has a LIMIT gets a rows_before_limit.
Plan planResult(const ast::Select& select, const Context& context, bool counts_rows = false);

/// What the settings `limit` and `offset` stand for, if either is not 0.
void addSettingsLimit(PlanNode& node, UInt64 offset, UInt64 limit);
}  // namespace stoa
