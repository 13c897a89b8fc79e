// Binds the clauses of a SELECT that follow WHERE, once its result columns are bound.
#pragma once
#include "engine/binder/expression_binder.h"
#include "engine/binder/select_clauses.h"

namespace stoa {
struct Settings;

struct ClauseBinder {
  const ast::Select& select;
  const Settings& settings;
  ExpressionBinder& binder;
  SelectClauses& clauses;
  Plan& plan;

  // group_binder.cpp
  /// Returns whether it has made the keys Nullable, so that the result columns must be bound again.
  bool bindGroupBy() const;
  /// Once all aggregates are known.
  void finishGrouping() const;
  /// Whether it holds the result of an aggregate, a window function or grouping().
  bool hasAggregate(const Expression& expression) const;

  // order_binder.cpp
  void bindOrderBy(const Schema& header) const;
  void bindLimits() const;
  /// The result column that an integer among keys stands for, or null. -1 is the last.
  ExpressionPtr columnAtPosition(const ast::Expr& key) const;

  // fill_binder.cpp
  FillKey bindFill(const ast::OrderKey& key, const DataType& type) const;
  void bindInterpolations(const Schema& header) const;
};
}  // namespace stoa
