// Writes a FROM clause as SQL.
#include "sql/clause_text.h"

namespace stoa::clause_text {
std::string formatSource(const ast::TableSource& source) {
  const std::string alias = nameClause("AS", source.alias);
  if (source.subquery) return '(' + formatSelect(*source.subquery) + ')' + alias;
  return (source.function ? formatExpression(*source.function) : formatTableName(source.name)) + alias;
}

std::string formatFrom(const ast::Select& select) {
  return select.from ? clause("FROM", formatSource(*select.from)) : "";
}
}  // namespace stoa::clause_text
