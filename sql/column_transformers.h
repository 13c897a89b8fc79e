// What may follow `*` or COLUMNS(...). Each is a Call among the Asterisk's parameters, named by its keywords:
//
//   EXCEPT [STRICT]    its arguments are names, or one pattern
//   REPLACE [STRICT]   expressions, whose aliases name the columns that they replace
//   APPLY              a lambda of one parameter, and perhaps a prefix for the columns' names
#pragma once
#include "sql/ast.h"

namespace stoa {
class TokenCursor;

namespace grammar {
/// After the `*`.
ast::ExprPtr asterisk(TokenCursor& in, std::vector<std::string> qualifiers);
/// After `COLUMNS (`.
ast::ExprPtr columnMatcher(TokenCursor& in, std::vector<std::string> qualifiers);
}  // namespace grammar

/// Without its qualifiers.
std::string formatAsterisk(const ast::Expr& asterisk);
}  // namespace stoa
