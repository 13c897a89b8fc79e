// Binds IN and its variants, whose right side is a list, a subquery or a table.
#pragma once
#include "engine/binder/subquery.h"
#include "sql/ast.h"

namespace stoa {
class ExpressionBinder;

/// Null for a call of another function.
ExpressionPtr bindIn(const ast::Expr& call, ExpressionBinder& binder);
/// The answer to a Set's question if these constants are its rows.
ExpressionPtr findInList(const ExpressionPtr& list, const SubqueryQuestion& question, const FunctionContext& functions);
}  // namespace stoa
