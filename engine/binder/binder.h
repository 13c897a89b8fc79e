// Looks up the names in a syntax tree and gives it types.
#pragma once
#include "engine/plan/plan.h"
#include "sql/ast.h"

namespace stoa {
class Context;

/// The plain plan, step for step as the query is written. May throw UnansweredSubquery: see subquery.h.
Plan bindSelect(const ast::Select& select, const Context& context);

/// One expression over `columns`, whose positions are their ColumnIds: a key, a default, a condition.
/// Aggregates and subqueries are refused.
ExpressionPtr bindExpression(const ast::Expr& expression, const Schema& columns, const FunctionContext& context);
/// The same for all the expressions of one statement, such as an UPDATE's, which may hold subqueries: so this too may
/// throw UnansweredSubquery.
std::vector<ExpressionPtr> bindRowExpressions(std::vector<ast::ExprPtr> expressions, const Schema& columns,
                                              const Context& context);
/// `expression`, if its type is one that WHERE takes.
ExpressionPtr requireCondition(ExpressionPtr expression);
/// An expression that reads no column, computed. The result isConstant().
ExpressionPtr bindConstant(const ast::Expr& expression, const FunctionContext& context);
}  // namespace stoa
