// Binds the calls whose arguments are not all values: IN, EXISTS, and those that take an INTERVAL or a lambda.
#pragma once
#include "engine/expressions/expression.h"
#include "sql/ast.h"

namespace stoa {
class ExpressionBinder;

/// Null for an ordinary call.
ExpressionPtr bindSpecialCall(const ast::Expr& call, ExpressionBinder& binder);

/// Computes an expression that reads no column, even if it is random or was too large to fold.
ExpressionPtr toConstant(const ExpressionPtr& expression);
}  // namespace stoa
