#include "engine/binder/table_filters.h"
#include "engine/binder/binder.h"
#include "engine/context/context.h"
#include "engine/context/setting_types.h"
#include "sql/parser.h"

namespace stoa {
namespace {
bool isNamedBy(const ast::TableSource& source, std::string_view key, const std::string& current_database) {
  if (!key.empty() && key == source.alias) return true;
  const auto& [written_database, table] = source.name;
  const std::string& database = written_database.empty() ? current_database : written_database;
  return !table.empty() && (key == database + '.' + table || (key == table && database == current_database));
}
}  // namespace

ExpressionPtr bindTableFilter(const ast::TableSource& source, SourceColumns& columns, const FromScope& scope) {
  const std::string& filters = scope.functions.settings->additional_table_filters;
  const Context& context = scope.around.context;
  for (const auto& [table, text] : setting_types::mapEntries("additional_table_filters", filters)) {
    if (!isNamedBy(source, table, context.currentDatabase())) continue;
    // Bound apart from the query, so that none of its aliases can change what the filter means.
    const ast::ExprPtr condition = parseExpression(text);
    ExpressionBinder binder(columns, scope.functions, scope.around.statement.limits, nullptr);
    binder.declareAliases(*condition);
    return requireCondition(binder.bind(*condition));
  }
  return nullptr;
}
}  // namespace stoa
