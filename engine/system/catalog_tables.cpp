// The system tables that list databases, tables and columns.
#include <algorithm>
#include "engine/access/namespaces.h"
#include "engine/access/visible_catalog.h"
#include "engine/catalog/catalog.h"
#include "engine/catalog/create_statement.h"
#include "engine/catalog/define_table.h"
#include "engine/catalog/merge_tree_table.h"
#include "engine/catalog/table_engines.h"
#include "engine/context/context.h"
#include "engine/system/system_tables.h"

namespace stoa {
namespace {
void listDatabases(const Context& context, const AddRow& add) {
  for (const std::string& name : visibleDatabases(context)) {
    const Value engine(name == kSystemDatabase ? "Memory" : "Atomic");
    add({Value(name), engine, Value(""), engine, Value(0U)});
  }
}

/// For a table without a definition: a system table, or a damaged one.
Value::List bareTableRow(std::string_view database, std::string_view name, std::string_view engine,
                         std::string_view comment) {
  const Value none("");
  const Value empty{Value::List()};
  return {Value(database), Value(name), Value(name), Value(engine), Value(0U),      none, none, none,  none,  none,
          Value(),         Value(),     Value(),     Value(),       Value(comment), none, none, empty, empty, empty};
}

/// `text` with each line break, and the indent after it, made one space.
std::string onOneLine(std::string_view text) {
  std::string line;
  for (size_t end = 0; (end = text.find('\n')) != std::string_view::npos;) {
    line += text.substr(0, end);
    text.remove_prefix(std::min(text.find_first_not_of(' ', end + 1), text.size()));
    if (!line.ends_with('(') && !text.starts_with(')')) line += ' ';
  }
  return line.append(text);
}

Value::List tableRow(const Table& table, const Catalog& catalog, const User& user) {
  if (table.isDamaged()) return bareTableRow(table.database(), table.name(), "Damaged", "It could not be loaded.");
  const TableDefinition& definition = table.definition();
  const PartTotals totals = visibleParts(user, table).totals();
  const auto total = [&](UInt64 number) {
    const bool has_rows = definition.view.query.empty() || engineOf(definition).hasParts();
    return has_rows && user.may(Rights::Select, table.database()) ? Value(number) : Value();
  };
  const std::string partition_key = joinKey(definition.partition_key);
  Value::List view_databases;
  Value::List view_names;
  for (const TablePtr& view : catalog.viewsFedBy(table.database(), table.name())) {
    if (!seesTable(user, *view)) continue;
    view_databases.emplace_back(view->database());
    view_names.emplace_back(view->name());
  }
  return {Value(table.database()),
          Value(table.name()),
          Value(table.name()),
          Value(definition.view.isMaterialized() ? kMaterializedViewEngine : definition.engine),
          Value(0U),
          Value(onOneLine(createStatement(table, user))),
          Value(engineClause(table, user)),
          Value(definition.partition_key.size() > 1 ? "(" + partition_key + ")" : partition_key),
          Value(joinKey(definition.sorting_key)),
          Value(joinKey(definition.primary_key)),
          total(totals.rows),
          total(totals.bytes),
          total(totals.parts),
          total(totals.parts),
          Value(definition.comment),
          Value(definition.view.query),
          Value(""),
          Value(std::move(view_databases)),
          Value(std::move(view_names)),
          Value(Value::List(definition.primary_key.begin(), definition.primary_key.end()))};
}

void listTables(const Context& context, const AddRow& add) {
  const UserPtr user = context.user();
  for (const TablePtr& table : visibleTables(context)) {
    if (table->database() != kSystemDatabase) add(tableRow(*table, context.catalog(), *user));
  }
  for (const auto& [name, table] : SystemTableRegistry::instance().tables()) {
    if (seesSystemTable(*user, name)) add(bareTableRow(kSystemDatabase, name, "System", table.help));
  }
}

/// From character_octet_length to datetime_precision.
Value::List measuresOf(const DataType& type) {
  const Value none;
  if (type.id() == TypeId::FixedString) return {Value(type.length()), none, none, none, none};
  if (type.isInteger()) return {none, Value(8 * widthOf(type.physical())), Value(2U), Value(0U), none};
  if (type.isDecimal()) return {none, Value(type.precision()), Value(10U), Value(type.scale()), none};
  return {none, none, none, none, type.isDateOrTime() ? Value(type.scale()) : none};
}

/// `layout` has the keys, if there are any.
void listColumnsOf(std::string_view database, std::string_view table, const TableDefinition& definition,
                   const MergeTreeLayout& layout, const AddRow& add) {
  const auto primary_key = std::span(layout.sorting_key).first(definition.primary_key.size());
  for (size_t index = 0; index < definition.columns.size(); ++index) {
    const ColumnDescription& column = definition.columns[index];
    Value::List row{Value(database),
                    Value(table),
                    Value(column.name),
                    Value(column.type.name()),
                    Value(index + 1),
                    Value(column.kindName()),
                    Value(column.default_expression),
                    Value(column.comment),
                    Value(readsColumn(layout.partition_key, index)),
                    Value(readsColumn(layout.sorting_key, index)),
                    Value(readsColumn(primary_key, index)),
                    Value(column.codec.empty() ? "" : "CODEC(" + column.codec + ")"),
                    Value(0U)};
    std::ranges::move(measuresOf(column.type), std::back_inserter(row));
    add(row);
  }
}

void listColumns(const Context& context, const AddRow& add) {
  const MergeTreeLayout without_keys;
  const UserPtr user = context.user();
  for (const TablePtr& table : visibleTables(context)) {
    if (table->isDamaged() || table->database() == kSystemDatabase) continue;
    const auto* merge_tree = dynamic_cast<const MergeTreeTable*>(table.get());
    listColumnsOf(table->database(), table->name(), table->definition(),
                  merge_tree ? merge_tree->layout() : without_keys, add);
  }
  for (const auto& [name, table] : SystemTableRegistry::instance().tables()) {
    if (seesSystemTable(*user, name)) listColumnsOf(kSystemDatabase, name, modelOf(table.schema), without_keys, add);
  }
}
}  // namespace

void registerCatalogTables(SystemTableRegistry& registry) {
  registry.add("databases", "Every database that the user has a right in.",
               "name String, engine String, comment String, engine_full String, is_external UInt8", listDatabases);
  registry.add(
      "tables", "Every table and view, with its keys and size.",
      "database String, name String, table String, engine String, is_temporary UInt8, create_table_query String, "
      "engine_full String, partition_key String, sorting_key String, primary_key String, "
      "total_rows Nullable(UInt64), total_bytes Nullable(UInt64), parts Nullable(UInt64), "
      "active_parts Nullable(UInt64), comment String, as_select String, sampling_key String, "
      "dependencies_database Array(String), dependencies_table Array(String), primary_key_elements Array(String)",
      listTables);
  registry.add("columns", "The columns of every table.",
               "database String, table String, name String, type String, position UInt64, default_kind String, "
               "default_expression String, comment String, is_in_partition_key UInt8, is_in_sorting_key UInt8, "
               "is_in_primary_key UInt8, compression_codec String, is_in_sampling_key UInt8, "
               "character_octet_length Nullable(UInt64), numeric_precision Nullable(UInt64), "
               "numeric_precision_radix Nullable(UInt64), numeric_scale Nullable(UInt64), "
               "datetime_precision Nullable(UInt64)",
               listColumns);
}
}  // namespace stoa
