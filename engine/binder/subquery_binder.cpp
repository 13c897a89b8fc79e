#include "engine/binder/subquery_binder.h"
#include <algorithm>
#include "engine/plan/projection.h"

namespace stoa {
ExpressionPtr OuterQuery::find(const ast::Expr& identifier) {
  const ExpressionPtr value = binder_.findIdentifier(identifier);
  return value ? share(value) : nullptr;
}

ExpressionPtr OuterQuery::share(const ExpressionPtr& value) {
  if (value->isConstant()) return value;
  if (!can_join_) {
    throw Error(ErrorCode::NOT_IMPLEMENTED,
                "A correlated subquery is not implemented in FROM or outside a SELECT, but one there reads {}",
                toString(*value));
  }
  if (std::ranges::any_of(columnsOf(*value), [this](ColumnId id) { return id >= plan_.columns.size(); })) {
    throw Error(ErrorCode::NOT_IMPLEMENTED,
                "A subquery that is correlated with a lambda's parameter is not implemented");
  }
  for (const Parameter& known : parameters_) {
    if (sameExpression(*known.value, *value)) return columnOf(plan_, known.id);
  }
  parameters_.push_back({plan_.addColumn(toString(*value), value->type), value});
  return columnOf(plan_, parameters_.back().id);
}

ExpressionPtr bindSubquery(const ast::Select& subquery, const SubqueryQuestion& question, ExpressionBinder& binder,
                           const FromScope& scope, CorrelatedSubqueries* correlated) {
  StatementState& statement = scope.around.statement;
  OuterQuery outer(binder, scope.plan, correlated != nullptr);
  BoundQuery query = bindQuery(subquery, scope.plan, scope.around.inner(&scope.with, &outer));
  if (question.use == SubqueryUse::Set) checkWidth(question.value->type, query.header);
  if (outer.parameters().empty()) {
    return answerSubquery(statement.subqueries_met++, std::move(query), scope.plan.columns, question, statement.context,
                          scope.functions);
  }
  statement.limits.chargeJoin(query.header.size());
  return correlated->add(subquery, std::move(query), question, outer, scope.plan, scope.functions);
}
}  // namespace stoa
