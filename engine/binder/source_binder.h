// Binds one of the things that FROM reads: a table, a table function or a subquery.
#pragma once
#include "engine/binder/expression_binder.h"
#include "engine/binder/query_scope.h"

namespace stoa {
struct TableReference;

/// What the parts of a FROM clause know of the SELECT that they stand in.
struct FromScope {
  Plan& plan;
  const Surroundings& around;
  const WithScope& with;
  const FunctionContext& functions;
  /// Makes a binder that knows the SELECT's aliases.
  std::function<ExpressionBinder(SourceColumns&)> make_binder;
};

class SourceBinder {
 public:
  /// `source` and `scope` must outlive this.
  SourceBinder(const ast::TableSource& source, const FromScope& scope);
  SourceBinder(const SourceBinder&) = delete;
  SourceBinder& operator=(const SourceBinder&) = delete;

  SourceColumns& columns() { return *columns_; }
  /// The steps that yield the columns that were used. Call it last.
  PlanNode finish();

 private:
  void bindSource();
  ExpressionPtr bindArgument(const ast::Expr& argument) const;
  TableReference bindTableFunction(const ast::Expr& call) const;
  void readViewWithParameters();
  void readTable(const TableReference& reference);
  void readSubquery(const ast::Select& subquery, const WithScope& with);
  void readBound(BoundQuery query);
  void readQuery(BoundQuery query, const ast::TableName& name);

  const ast::TableSource& source_;
  const FromScope& scope_;
  BoundQuery input_;
  std::optional<SourceColumns> columns_;
  ExpressionPtr filter_;
};
}  // namespace stoa
