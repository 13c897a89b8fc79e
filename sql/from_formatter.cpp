// Writes a FROM clause as SQL.
#include "sql/clause_text.h"

namespace stoa::clause_text {
namespace {
std::string formatJoin(const ast::Join& join) {
  if (join.comma) return ", " + formatSource(join.source);
  const std::string words = joinWords(join);
  if (join.kind >= ast::Join::Kind::Array) return clause(words, formatList(join.columns));
  return clause(words, formatSource(join.source)) + clause("ON", join.on) +
         (join.columns.empty() ? "" : " USING (" + formatList(join.columns) + ')');
}
}  // namespace

std::string joinWords(const ast::Join& join) {
  constexpr std::string_view kKinds[] = {"INNER", "LEFT", "RIGHT", "FULL", "CROSS", "ARRAY", "LEFT ARRAY"};
  constexpr std::string_view kStrictnesses[] = {"", "ALL ", "ANY ", "SEMI ", "ANTI ", "ASOF "};
  return fmt::format("{}{}{} JOIN", join.natural ? "NATURAL " : "", kStrictnesses[static_cast<size_t>(join.strictness)],
                     kKinds[static_cast<size_t>(join.kind)]);
}

std::string formatSource(const ast::TableSource& source) {
  std::string after = nameClause("AS", source.alias);
  if (!source.column_names.empty()) after += " (" + commaSeparated(source.column_names, quoteIdentifierIfNeeded) + ')';
  if (source.final) after += " FINAL";
  if (source.subquery) return '(' + formatSelect(*source.subquery) + ')' + after;
  if (!source.function) return formatTableName(source.name) + after;
  const std::string& database = source.name.database;
  return (database.empty() ? "" : quoteIdentifierIfNeeded(database) + '.') + formatExpression(*source.function) + after;
}

std::string formatFrom(const ast::Select& select) {
  std::string text = select.from ? clause("FROM", formatSource(*select.from)) : "";
  for (const ast::Join& join : select.joins) text += formatJoin(join);
  return text;
}
}  // namespace stoa::clause_text
