// Turns windows back into text.
#pragma once
#include <functional>
#include <string>
#include "sql/ast.h"

namespace stoa {
/// As in `OVER w`.
bool isJustName(const ast::Window& window);

// Each text begins with a space, unless it is empty.

/// RESPECT NULLS and OVER, as SQL.
std::string formatNullsAndWindow(const ast::Expr& call);
/// A call's OVER, with the expressions in it written by `format`.
std::string formatOver(const ast::Expr& call, const std::function<std::string(const ast::Expr&)>& format);
/// WINDOW and QUALIFY.
std::string formatWindowClauses(const ast::Select& select);
}  // namespace stoa
