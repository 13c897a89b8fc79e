#include "engine/binder/table_lookup.h"
#include "engine/access/visible_catalog.h"
#include "engine/binder/query_scope.h"
#include "engine/catalog/catalog.h"
#include "engine/catalog/column_defaults.h"
#include "engine/catalog/table_engines.h"
#include "engine/context/context.h"
#include "engine/system/system_tables.h"
#include "engine/table_functions/table_functions.h"
#include "engine/views/view_query.h"

namespace stoa {
namespace {
bool isInAsterisk(ColumnKind kind, const Settings& settings) {
  return kind == ColumnKind::Ordinary || (kind == ColumnKind::Alias && settings.asterisk_include_alias_columns) ||
         (kind == ColumnKind::Materialized && settings.asterisk_include_materialized_columns);
}

OpenedTable withColumnKinds(std::shared_ptr<const TableReader> reader, const TablePtr& table, const Context& context) {
  OpenedTable opened{std::move(reader), table};
  const std::vector<ColumnDescription>& columns = table->definition().columns;
  for (size_t position = 0; position < columns.size(); ++position) {
    const ColumnKind kind = columns[position].kind;
    if (kind == ColumnKind::Ordinary) continue;
    if (!isInAsterisk(kind, *context.settings())) opened.hidden.push_back(position);
    if (kind == ColumnKind::Alias && opened.aliases.empty()) {
      opened.aliases = bindAliases(table->definition(), context.functionContext());
    }
  }
  return opened;
}

[[noreturn]] void refuseFinal(std::string_view table) {
  throw Error(ErrorCode::ILLEGAL_FINAL, "{} has no FINAL: its engine folds no rows", table);
}
}  // namespace

ExpressionPtr OpenedTable::aliasAt(size_t position) const {
  if (!table || position >= table->definition().columns.size()) return nullptr;
  const ColumnDescription& column = table->definition().columns[position];
  if (column.kind == ColumnKind::Ephemeral) {
    throw Error(ErrorCode::NO_SUCH_COLUMN_IN_TABLE, "Column {} is EPHEMERAL, so it cannot be read", column.name);
  }
  return aliases.empty() ? nullptr : aliases[position];
}

OpenedTable openTable(const TableReference& reference, bool final, const InsertedTable& inserted,
                      const Context& context) {
  if (!reference.function.empty() || reference.name.database == kSystemDatabase) {
    if (final) refuseFinal(reference.function.empty() ? "A system table" : "A table function");
    return {reference.function.empty() ? openSystemTable(reference.name.table, context)
                                       : openTableFunction(reference.function, reference.arguments, context)};
  }
  if (inserted.rows && sameTable(reference.name, inserted.name)) {
    return withColumnKinds(inserted.rows, inserted.table, context);
  }
  const TablePtr table = requireTable(context, reference.name.database, reference.name.table, Rights::Select);
  const TableDefinition& definition = table->definition();
  if (!definition.view.query.empty() && !engineOf(definition).hasParts()) return {nullptr, table};
  if (final && !table->acceptsFinal()) refuseFinal("Table " + table->fullName());
  return withColumnKinds(openTable(*table, context, final), table, context);
}

std::shared_ptr<const TableReader> openTable(const Table& table, const Context& context, bool final) {
  requireRights(*context.user(), Rights::Select, table.database());
  return table.read(context, final);
}
}  // namespace stoa
