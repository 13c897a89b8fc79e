// Binds a subquery that stands in an expression, and finds out whether it is correlated.
#pragma once
#include "engine/binder/correlated_subqueries.h"
#include "engine/binder/source_binder.h"

namespace stoa {
/// The query around a subquery, as that sees it.
class OuterQuery {
 public:
  OuterQuery(ExpressionBinder& binder, Plan& plan, bool can_join) : binder_(binder), plan_(plan), can_join_(can_join) {}

  /// What the name means there, as a constant or a parameter; or null.
  ExpressionPtr find(const ast::Expr& identifier);
  /// An expression of the outer query as the subquery may read it.
  ExpressionPtr share(const ExpressionPtr& value);
  const std::vector<Parameter>& parameters() const { return parameters_; }

 private:
  ExpressionBinder& binder_;
  Plan& plan_;
  const bool can_join_;
  std::vector<Parameter> parameters_;
};

/// Adds it to `correlated` if it reads a column that `binder` knows; if that is null, refuses it then.
ExpressionPtr bindSubquery(const ast::Select& subquery, const SubqueryQuestion& question, ExpressionBinder& binder,
                           const FromScope& scope, CorrelatedSubqueries* correlated);
}  // namespace stoa
