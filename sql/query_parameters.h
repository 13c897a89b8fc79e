// Parses `{name:Type}`, whose value comes with the request. That value never meets the lexer.
#pragma once
#include <string>
#include "sql/grammar.h"

namespace stoa::grammar {
/// The parameter's text, cast to its type.
ast::ExprPtr queryParameter(TokenCursor& in);
/// The parameter's text, for the setting to read.
std::string settingParameter(TokenCursor& in);
}  // namespace stoa::grammar
