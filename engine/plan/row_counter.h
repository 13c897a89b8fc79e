// Counts the rows that reach a query's LIMIT, which JSON reports as rows_before_limit_at_least.
#pragma once
#include <atomic>
#include "engine/plan/plan.h"

namespace stoa {
class RowCounter {
 public:
  std::atomic<UInt64> rows = 0;
};

/// Whether any step is a LIMIT. Rewrites add and remove such steps, so ask before them.
bool hasLimit(const PlanNode& node);

/// Has Plan::rows_before_limit count at the outermost LIMITs of a rewritten plan, which still stop early.
void countRowsBeforeLimit(Plan& plan);
/// The same for a plain plan, whose LIMITs then read all their input.
void countAllRowsBeforeLimit(Plan& plan);
}  // namespace stoa
