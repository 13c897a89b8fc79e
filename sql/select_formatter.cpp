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
  const bool recursive = !subqueries.empty() && select.with_subqueries[0].recursive;
  return (recursive ? "RECURSIVE " : "") + subqueries + (subqueries.empty() || aliases.empty() ? "" : ", ") + aliases;
}

std::string formatSetOperation(const ast::Select& select) {
  const ast::SetOperation& operation = *select.set_operation;
  ast::Select first = *operation.operands[0];
  first.with_subqueries = select.with_subqueries;
  std::string text;
  for (const ast::SelectPtr& one : operation.operands) {
    const ast::Select& operand = text.empty() ? first : *one;
    if (!text.empty()) text += ' ' + setOperatorName(operation) + ' ';
    const bool is_bare = !operand.set_operation && operand.settings.empty();
    text += is_bare ? formatSelect(operand) : '(' + formatSelect(operand) + ')';
  }
  return text + clause("SETTINGS", formatSettings(select.settings));
}

std::string groupByClause(const ast::Select& select) {
  const std::string keys = select.group_by_all ? "ALL" : formatList(select.group_by);
  if (select.grouping != ast::Select::Grouping::Sets) return clause("GROUP BY", keys) + groupingModifiers(select);
  return clause("GROUP BY GROUPING SETS", '(' + keys + ')') + (select.with_totals ? " WITH TOTALS" : "");
}

std::string interpolateClause(const ast::Select& select) {
  if (!select.interpolate) return {};
  const std::string list = commaSeparated(*select.interpolate, [](const ast::Select::Interpolation& one) {
    return quoteIdentifierIfNeeded(one.column) + clause("AS", one.value);
  });
  return list.empty() ? " INTERPOLATE" : " INTERPOLATE (" + list + ')';
}

std::string limitClauses(const ast::Select& select) {
  std::string text;
  if (const auto& by = select.limit_by) {
    text = clause("LIMIT", by->limit) + clause("OFFSET", by->offset) +
           clause("BY", by->keys.empty() ? "ALL" : formatList(by->keys));
  }
  return text + clause("LIMIT", select.limit) + clause("OFFSET", select.offset) +
         (select.with_ties ? " WITH TIES" : "");
}
}  // namespace

std::string clause_text::formatOrderKey(const ast::OrderKey& key) {
  std::string text = fmt::format("{} {}{}", key.expression ? formatExpression(*key.expression) : "ALL",
                                 key.descending ? "DESC" : "ASC", key.nulls_first ? " NULLS FIRST" : "");
  if (!key.fill) return text;
  return text + " WITH FILL" + clause("FROM", key.fill->from) + clause("TO", key.fill->to) +
         clause("STEP", key.fill->step) + clause("STALENESS", key.fill->staleness);
}

std::string clause_text::setOperatorName(const ast::SetOperation& operation) {
  constexpr std::string_view kKinds[] = {"UNION", "INTERSECT", "EXCEPT"};
  constexpr std::string_view kModes[] = {"", " ALL", " DISTINCT"};
  return fmt::format("{}{}", kKinds[static_cast<size_t>(operation.kind)],
                     kModes[static_cast<size_t>(operation.duplicates)]);
}

std::string clause_text::groupingModifiers(const ast::Select& select) {
  constexpr std::string_view kGroupings[] = {"", " WITH ROLLUP", " WITH CUBE", " GROUPING SETS"};
  return fmt::format("{}{}", kGroupings[static_cast<size_t>(select.grouping)],
                     select.with_totals ? " WITH TOTALS" : "");
}

std::string formatSelect(const ast::Select& select) {
  if (select.set_operation) return formatSetOperation(select);
  std::string text = clause("WITH", formatWith(select));
  text += clause(select.distinct ? "SELECT DISTINCT" : "SELECT", formatList(select.columns));
  text += formatFrom(select);
  text += clause("PREWHERE", select.prewhere);
  text += clause("WHERE", select.where);
  text += groupByClause(select);
  text += clause("HAVING", select.having);
  text += formatWindowClauses(select);
  text += clause("ORDER BY", commaSeparated(select.order_by, formatOrderKey));
  text += interpolateClause(select);
  text += limitClauses(select);
  text += clause("SETTINGS", formatSettings(select.settings));
  return text.substr(1);
}
}  // namespace stoa
