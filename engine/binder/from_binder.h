// Binds the FROM clause of one SELECT.
#pragma once
#include "engine/binder/expression_binder.h"
#include "engine/binder/query_scope.h"

namespace stoa {
struct TableReference;

class FromBinder {
 public:
  /// Makes a binder that knows the SELECT's aliases.
  using MakeBinder = std::function<ExpressionBinder(SourceColumns&)>;

  FromBinder(const ast::Select& select, Plan& plan, const Surroundings& around, const WithScope& with,
             MakeBinder make_binder);
  FromBinder(const FromBinder&) = delete;
  FromBinder& operator=(const FromBinder&) = delete;

  SourceColumns& columns() { return *source_; }
  /// The steps that yield the columns that were used. Call it last.
  PlanNode finish();

 private:
  void bindSource();
  TableReference bindTableFunction(const ast::Expr& call);
  void readTable(const TableReference& reference, const std::string& alias);
  void readSubquery(const ast::Select& subquery, const WithScope& with);

  const ast::Select& select_;
  Plan& plan_;
  const Surroundings& around_;
  const WithScope& with_;
  const MakeBinder make_binder_;
  BoundQuery input_;
  std::optional<SourceColumns> source_;
};
}  // namespace stoa
