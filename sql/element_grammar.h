// The rules for a table's columns and indexes, which CREATE and ALTER share.
#pragma once
#include "sql/grammar.h"

namespace stoa::grammar {
/// As columnDefinition(), but all except the name may be missing.
ast::ColumnDefinition columnChange(TokenCursor& in);
/// After the index's name.
ast::IndexDefinition indexDefinition(TokenCursor& in, std::string name);
}  // namespace stoa::grammar
