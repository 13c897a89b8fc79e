// The clauses of one SELECT once they are bound, and the steps that they become.
#pragma once
#include "engine/binder/correlated_subqueries.h"
#include "engine/binder/window_calls.h"
#include "engine/plan/plan.h"

namespace stoa {
/// All expressions are over the source's columns and the aggregates' result columns.
struct SelectClauses {
  struct Aggregate {
    ExpressionPtr result;  ///< A column.
    BoundAggregate function;
    std::vector<Value> parameters;
    std::vector<ExpressionPtr> arguments;
  };
  struct SortKey {
    ExpressionPtr expression;
    SortOrder order;
  };

  CorrelatedSubqueries subqueries;
  std::vector<ExpressionPtr> filters;  ///< PREWHERE, then WHERE.

  std::vector<ExpressionPtr> keys;
  std::vector<Aggregate> aggregates;
  ExpressionPtr having;
  WindowCalls windows;
  ExpressionPtr qualify;
  std::vector<ExpressionPtr> columns;
  bool distinct = false;
  std::vector<SortKey> sort_keys;
  LimitStep limit;
};

/// Puts the steps on top of `node`, the source, so that it outputs the clauses' `columns`. Throws NOT_AN_AGGREGATE.
void addClauseSteps(const SelectClauses& clauses, PlanNode& node, Plan& plan);

/// Whether an ORDER BY decides the order of the node's rows.
bool isSorted(const PlanNode& node);
}  // namespace stoa
