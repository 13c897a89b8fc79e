// Puts expressions in the place of names, before they are bound.
#pragma once
#include <functional>
#include "sql/ast.h"

namespace stoa {
class ExpressionBinder;

/// Gives null for a name that stays.
using Substitute = std::function<ast::ExprPtr(const std::string& name)>;

/// A lambda's parameters hide names from `substitute`, and subqueries are left alone.
ast::ExprPtr replaceNames(const ast::ExprPtr& expression, const Substitute& substitute);

/// For `f(a)` after `WITH x -> x + 1 AS f`, gives `a + 1`. Null if the function is no alias of a lambda.
ast::ExprPtr applyNamedLambda(const ast::Expr& call, const ExpressionBinder& binder);
}  // namespace stoa
