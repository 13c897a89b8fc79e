// Parses a FROM clause: its tables and their joins.
#include <utility>
#include "sql/grammar.h"

namespace stoa::grammar {
ast::TableName tableName(TokenCursor& in) {
  std::string first = in.expectName("a table name");
  if (!in.accept(".")) return {.table = std::move(first)};
  return {std::move(first), in.expectName("a table name")};
}

ast::TableSource tableSource(TokenCursor& in) {
  ast::TableSource source;
  if (in.accept("(")) {
    if (in.at("EXPLAIN")) in.refuse("EXPLAIN as a subquery");
    source.subquery = subquery(in);
    in.expect(")");
  } else if (in.peek().isName() && in.peekAhead().is("(")) {
    std::string function = in.expectName("a table function");
    in.expect("(");
    source.function = ast::makeCall(std::move(function), listUntil(in, ")"));
  } else {
    source.name = tableName(in);
  }
  return source;
}

void fromClause(TokenCursor& in, ast::Select& query) {
  query.from = tableSource(in);
  query.from->alias = alias(in, BareAlias::Allowed);
  in.refuseAnyOf({"FINAL", "SAMPLE", "ARRAY JOIN", "LEFT ARRAY JOIN"});
  if (in.peek().isAnyOf({",", "JOIN", "INNER", "LEFT", "RIGHT", "FULL", "CROSS", "GLOBAL", "ANY", "ALL", "ASOF", "SEMI",
                         "ANTI", "PASTE", "NATURAL"})) {
    in.refuse("JOIN");
  }
}
}  // namespace stoa::grammar
