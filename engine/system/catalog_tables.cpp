// The system tables that list databases, tables, columns and parts.
#include <algorithm>
#include "common/text/column_writer.h"
#include "engine/backup/detached_parts.h"
#include "engine/catalog/catalog.h"
#include "engine/catalog/merge_tree_table.h"
#include "engine/context/context.h"
#include "engine/system/system_tables.h"

namespace stoa {
namespace {
void listDatabases(const Context& context, const AddRow& add) {
  for (const std::string& name : context.catalog().databaseNames()) {
    add({Value(name), Value(name == kSystemDatabase ? "Memory" : "Atomic"), Value("")});
  }
}

/// For a table without a definition: a system table, or a damaged one.
Value::List bareTableRow(std::string_view database, std::string_view name, std::string_view engine,
                         std::string_view comment) {
  const Value none("");
  return {Value(database), Value(name), Value(name), Value(engine), Value(0U),     none, none, none, none, none,
          Value(),         Value(),     Value(),     Value(),       Value(comment)};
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

Value::List tableRow(const Table& table) {
  if (table.isDamaged()) return bareTableRow(table.database(), table.name(), "Damaged", "It could not be loaded.");
  const TableDefinition& definition = table.definition();
  const PartTotals totals = table.parts().totals();
  const std::string partition_key = joinKey(definition.partition_key);
  return {Value(table.database()),
          Value(table.name()),
          Value(table.name()),
          Value(definition.engine),
          Value(0U),
          Value(onOneLine(table.createStatement())),
          Value(table.engineClause()),
          Value(definition.partition_key.size() > 1 ? "(" + partition_key + ")" : partition_key),
          Value(joinKey(definition.sorting_key)),
          Value(joinKey(definition.primary_key)),
          Value(totals.rows),
          Value(totals.bytes),
          Value(totals.parts),
          Value(totals.parts),
          Value(definition.comment)};
}

void listTables(const Context& context, const AddRow& add) {
  for (const TablePtr& table : context.catalog().tables()) {
    if (table->database() != kSystemDatabase) add(tableRow(*table));
  }
  for (const auto& [name, table] : SystemTableRegistry::instance().tables()) {
    add(bareTableRow(kSystemDatabase, name, "System", table.help));
  }
}

bool readsColumn(std::span<const ExpressionPtr> key, size_t column) {
  return std::ranges::any_of(
      key, [&](const ExpressionPtr& element) { return std::ranges::count(columnsOf(*element), column) > 0; });
}

/// Null for other engines, and for a damaged table.
const MergeTreeLayout* layoutOf(const Table& table) {
  const auto* merge_tree = dynamic_cast<const MergeTreeTable*>(&table);
  return merge_tree ? &merge_tree->layout() : nullptr;
}

void listColumnsOf(const Table& table, const AddRow& add) {
  const TableDefinition& definition = table.definition();
  const MergeTreeLayout without_keys;
  const MergeTreeLayout& layout = layoutOf(table) ? *layoutOf(table) : without_keys;
  const auto primary_key =
      std::span(layout.sorting_key).first(std::min(definition.primary_key.size(), layout.sorting_key.size()));
  for (size_t index = 0; index < definition.columns.size(); ++index) {
    const ColumnDescription& column = definition.columns[index];
    add({Value(table.database()), Value(table.name()), Value(column.name), Value(column.type.name()), Value(index + 1),
         Value(column.default_expression.empty() ? "" : "DEFAULT"), Value(column.default_expression),
         Value(column.comment), Value(readsColumn(layout.partition_key, index)),
         Value(readsColumn(layout.sorting_key, index)), Value(readsColumn(primary_key, index)),
         Value(column.codec.empty() ? "" : "CODEC(" + column.codec + ")")});
  }
}

void listColumns(const Context& context, const AddRow& add) {
  for (const TablePtr& table : context.catalog().tables()) {
    if (!table->isDamaged() && table->database() != kSystemDatabase) listColumnsOf(*table, add);
  }
  const Value none("");
  const Value no(0U);
  for (const auto& [name, table] : SystemTableRegistry::instance().tables()) {
    for (size_t index = 0; index < table.schema.size(); ++index) {
      const NamedType& column = table.schema[index];
      add({Value(kSystemDatabase), Value(name), Value(column.name), Value(column.type.name()), Value(index + 1), none,
           none, none, no, no, no, none});
    }
  }
}

std::string partitionText(const MergeTreeLayout& layout, const Value::List& partition, const TextOptions& options) {
  if (partition.empty()) return "tuple()";
  if (partition.size() == 1) return formatValue(layout.partition_key[0]->type, partition[0], TextStyle::Plain, options);
  std::string text;
  for (size_t index = 0; index < partition.size(); ++index) {
    text += index == 0 ? '(' : ',';
    text += formatValue(layout.partition_key[index]->type, partition[index], TextStyle::Quoted, options);
  }
  return text + ')';
}

void listParts(const Context& context, const AddRow& add) {
  const TextOptions options{.time_zone = context.functionContext().time_zone};
  for (const TablePtr& table : context.catalog().tables()) {
    const MergeTreeLayout* layout = layoutOf(*table);
    if (layout == nullptr) continue;
    table->parts().forEach([&](const PartPtr& part) {
      add({Value(partitionText(*layout, part->partition, options)), Value(std::to_string(part->id)), Value(1U),
           Value(part->rows), Value(part->bytes), Value(part->bytes), Value(part->bytes), Value(part->first_sequence),
           Value(part->last_sequence), Value(table->database()), Value(table->name()),
           Value(table->definition().engine)});
    });
  }
}

void listDetachedParts(const Context& context, const AddRow& add) {
  const TextOptions options{.time_zone = context.functionContext().time_zone};
  for (const TablePtr& table : context.catalog().tables()) {
    const MergeTreeLayout* layout = layoutOf(*table);
    if (layout == nullptr) continue;
    for (const auto& [part, path] : detachedParts(*table)) {
      add({Value(table->database()), Value(table->name()), Value(partitionText(*layout, part.partition, options)),
           Value(std::to_string(part.id)), Value(part.rows), Value(part.bytes), Value(path)});
    }
  }
}
}  // namespace

void registerCatalogTables(SystemTableRegistry& registry) {
  registry.add("detached_parts", "The parts that DETACH PART has set aside.",
               "database String, table String, partition String, name String, rows UInt64, bytes_on_disk UInt64, "
               "path String",
               listDetachedParts);
  registry.add("databases", "Every database.", "name String, engine String, comment String", listDatabases);
  registry.add(
      "tables", "Every table, with its keys and size.",
      "database String, name String, table String, engine String, is_temporary UInt8, create_table_query String, "
      "engine_full String, partition_key String, sorting_key String, primary_key String, "
      "total_rows Nullable(UInt64), total_bytes Nullable(UInt64), parts Nullable(UInt64), "
      "active_parts Nullable(UInt64), comment String",
      listTables);
  registry.add("columns", "The columns of every table.",
               "database String, table String, name String, type String, position UInt64, default_kind String, "
               "default_expression String, comment String, is_in_partition_key UInt8, is_in_sorting_key UInt8, "
               "is_in_primary_key UInt8, compression_codec String",
               listColumns);
  registry.add("parts", "The parts that new queries read. All three sizes are that of the part's one file.",
               "partition String, name String, active UInt8, rows UInt64, bytes_on_disk UInt64, bytes UInt64, "
               "data_compressed_bytes UInt64, min_block_number Int64, max_block_number Int64, database String, "
               "table String, engine String",
               listParts);
}
}  // namespace stoa
