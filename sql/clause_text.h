// The pieces from which the formatters put clauses together.
#pragma once
#include <fmt/format.h>
#include "sql/formatter.h"

namespace stoa::clause_text {
template <class Item, class Format>
std::string commaSeparated(const std::vector<Item>& items, Format format) {
  std::string text;
  for (const Item& item : items) text += (text.empty() ? "" : ", ") + format(item);
  return text;
}

inline std::string formatList(const std::vector<ast::ExprPtr>& items) {
  return commaSeparated(items, [](const ast::ExprPtr& item) { return formatExpression(*item); });
}

// Each clause begins with a space, and is empty if its content is.
inline std::string clause(std::string_view keywords, const std::string& content) {
  return content.empty() ? content : fmt::format(" {} {}", keywords, content);
}
inline std::string clause(std::string_view keywords, const ast::ExprPtr& content) {
  if (!content) return {};
  const std::string text = formatExpression(*content);
  return clause(keywords, content->alias.empty() ? text : '(' + text + ')');
}
inline std::string nameClause(std::string_view keywords, const std::string& name) {
  return name.empty() ? name : clause(keywords, quoteIdentifierIfNeeded(name));
}

// from_formatter.cpp
std::string formatSource(const ast::TableSource& source);
/// Such as `ANY LEFT JOIN`.
std::string joinWords(const ast::Join& join);
/// The FROM clause with its joins.
std::string formatFrom(const ast::Select& select);

// select_formatter.cpp
std::string formatOrderKey(const ast::OrderKey& key);
/// Such as `UNION ALL`.
std::string setOperatorName(const ast::SetOperation& operation);
/// WITH ROLLUP, WITH TOTALS and their like, each after a space.
std::string groupingModifiers(const ast::Select& select);
}  // namespace stoa::clause_text
