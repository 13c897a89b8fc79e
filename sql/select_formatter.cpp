// Writes a SELECT as SQL.
#include "sql/clause_text.h"
#include "sql/window_formatter.h"

namespace stoa {
namespace {
using namespace clause_text;

std::string formatWith(const ast::Select& select) {
  const std::string subqueries = commaSeparated(select.with_subqueries, [](const ast::Select::NamedSubquery& named) {
    return quoteIdentifierIfNeeded(named.name) + " AS (" + formatSelect(*named.query) + ')';
  });
  const std::string aliases = formatList(select.with_aliases);
  return subqueries + (subqueries.empty() || aliases.empty() ? "" : ", ") + aliases;
}
}  // namespace

std::string clause_text::formatOrderKey(const ast::OrderKey& key) {
  return fmt::format("{} {}{}", key.expression ? formatExpression(*key.expression) : "ALL",
                     key.descending ? "DESC" : "ASC", key.nulls_first ? " NULLS FIRST" : "");
}

std::string formatSelect(const ast::Select& select) {
  std::string text = clause("WITH", formatWith(select));
  text += clause(select.distinct ? "SELECT DISTINCT" : "SELECT", formatList(select.columns));
  text += formatFrom(select);
  text += clause("PREWHERE", select.prewhere);
  text += clause("WHERE", select.where);
  text += clause("GROUP BY", select.group_by_all ? "ALL" : formatList(select.group_by));
  text += clause("HAVING", select.having);
  text += formatWindowClauses(select);
  text += clause("ORDER BY", commaSeparated(select.order_by, formatOrderKey));
  text += clause("LIMIT", select.limit);
  text += clause("OFFSET", select.offset);
  text += clause("SETTINGS", formatSettings(select.settings));
  return text.substr(1);
}
}  // namespace stoa
