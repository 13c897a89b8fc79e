// The clauses of one SELECT once they are bound, and the steps that they become.
#pragma once
#include "engine/binder/correlated_subqueries.h"
#include "engine/binder/window_calls.h"
#include "engine/operators/filling/fill_grid.h"
#include "engine/plan/plan.h"

namespace stoa {
class StepBuilder;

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
    std::optional<FillKey> fill;
  };
  /// A call of grouping().
  struct Grouping {
    ExpressionPtr result;  ///< A column.
    std::vector<ExpressionPtr> keys;
  };
  struct LimitBy {
    std::vector<ExpressionPtr> keys;
    LimitStep limit;
  };
  using KeySet = std::vector<size_t>;  ///< Positions in `keys`.
  enum class Totals : UInt8 { None, OfAllRows, AfterHaving };

  CorrelatedSubqueries subqueries;
  std::vector<ExpressionPtr> filters;  ///< PREWHERE, then WHERE.

  std::vector<ExpressionPtr> keys;  ///< No two are the same.
  std::vector<KeySet> sets;         ///< None for a plain GROUP BY.
  /// With sets, the column that holds each key after grouping, or its default where a set lacks it.
  std::vector<ColumnId> set_keys;
  bool empty_sets_give_rows = false;
  std::vector<Grouping> groupings;
  std::vector<Aggregate> aggregates;
  Totals totals = Totals::None;
  ExpressionPtr having;
  WindowCalls windows;
  ExpressionPtr qualify;
  std::vector<ExpressionPtr> columns;
  bool distinct = false;
  std::vector<SortKey> sort_keys;
  std::optional<LimitBy> limit_by;
  bool fills_by_prefix = true;
  /// Here alone, a ColumnId is a position in `columns`.
  std::vector<ProjectStep::Item> interpolations;
  LimitStep limit;
  bool with_ties = false;
  std::optional<OperatorStep> relative_limit;  ///< In place of `limit`, if that is negative or a fraction.

  bool groups() const { return !keys.empty() || !sets.empty() || !aggregates.empty(); }
  bool fills() const;
};

/// Puts the steps on top of `node`, the source, so that it outputs the clauses' `columns`. Throws NOT_AN_AGGREGATE.
void addClauseSteps(const SelectClauses& clauses, PlanNode& node, Plan& plan);

/// The part of that from GROUP BY to HAVING, in group_steps.cpp.
void addGroupSteps(StepBuilder& steps, const SelectClauses& clauses);

/// Whether an ORDER BY decides the order of the node's rows.
bool isSorted(const PlanNode& node);
}  // namespace stoa
