// The system tables that list parts, and the skip indexes in them.
#include "common/text/column_writer.h"
#include "engine/access/namespaces.h"
#include "engine/access/visible_catalog.h"
#include "engine/backup/detached_parts.h"
#include "engine/catalog/merge_tree_table.h"
#include "engine/catalog/partitions.h"
#include "engine/catalog/table_engines.h"
#include "engine/context/context.h"
#include "engine/system/system_tables.h"

namespace stoa {
namespace {
/// Null for a damaged table, and for an engine whose parts are none of a user's business.
const MergeTreeLayout* listedLayout(const Table& table) {
  const auto* merge_tree = dynamic_cast<const MergeTreeTable*>(&table);
  return merge_tree && merge_tree->engine().has_keys ? &merge_tree->layout() : nullptr;
}

/// Partitions show values of rows, so a right to insert is not enough.
std::vector<TablePtr> readableTables(const Context& context) {
  std::vector<TablePtr> tables = visibleTables(context);
  std::erase_if(
      tables, [user = context.user()](const TablePtr& table) { return !user->may(Rights::Select, table->database()); });
  return tables;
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
  const UserPtr user = context.user();
  for (const TablePtr& table : readableTables(context)) {
    const MergeTreeLayout* layout = listedLayout(*table);
    if (layout == nullptr) continue;
    visibleParts(*user, *table).forEach([&](const PartPtr& part) {
      const std::string partition = partitionText(*layout, part->partition, options);
      add({Value(partition), Value(std::to_string(part->id)), Value(1U), Value(part->rows), Value(part->bytes),
           Value(part->bytes), Value(part->bytes), Value(part->first_sequence), Value(part->last_sequence),
           Value(table->database()), Value(table->name()), Value(table->definition().engine),
           Value(partitionId(*layout, part->partition).value_or(partition))});
    });
  }
}

void listDetachedParts(const Context& context, const AddRow& add) {
  const TextOptions options{.time_zone = context.functionContext().time_zone};
  const UserPtr user = context.user();
  for (const TablePtr& table : readableTables(context)) {
    const MergeTreeLayout* layout = listedLayout(*table);
    if (layout == nullptr) continue;
    for (const auto& [part, path] : detachedParts(*table)) {
      if (!seesPartition(*user, *table, part.partition)) continue;
      add({Value(table->database()), Value(table->name()), Value(partitionText(*layout, part.partition, options)),
           Value(std::to_string(part.id)), Value(part.rows), Value(part.bytes), Value(user->is_admin ? path : "")});
    }
  }
}

size_t bytesOfIndex(const PartsSnapshot& parts, UInt32 id, BufferPool& pool) {
  size_t bytes = 0;
  parts.forEach([&](const PartPtr& part) { bytes += PartReader(part->file, pool).columnBytes(id); });
  return bytes;
}

void listSkipIndexes(const Context& context, const AddRow& add) {
  const UserPtr user = context.user();
  for (const TablePtr& table : readableTables(context)) {
    if (table->isDamaged()) continue;
    for (const IndexDescription& index : table->definition().indexes) {
      const Value bytes(bytesOfIndex(visibleParts(*user, *table), index.id, context.bufferPool()));
      add({Value(table->database()), Value(table->name()), Value(index.name),
           Value(index.type.substr(0, index.type.find('('))), Value(index.type), Value(joinKey(index.elements)),
           Value(index.granularity), bytes, bytes, Value("Explicit")});
    }
  }
}
}  // namespace

void registerPartTables(SystemTableRegistry& registry) {
  registry.add("parts", "The parts that new queries read. All three sizes are that of the part's one file.",
               "partition String, name String, active UInt8, rows UInt64, bytes_on_disk UInt64, bytes UInt64, "
               "data_compressed_bytes UInt64, min_block_number Int64, max_block_number Int64, database String, "
               "table String, engine String, partition_id String",
               listParts);
  registry.add("detached_parts", "The parts that DETACH PART has set aside.",
               "database String, table String, partition String, name String, rows UInt64, bytes_on_disk UInt64, "
               "path String",
               listDetachedParts);
  registry.add("data_skipping_indices", "Every skip index. Both sizes are that of its filters.",
               "database String, table String, name String, type String, type_full String, expr String, "
               "granularity UInt64, data_compressed_bytes UInt64, data_uncompressed_bytes UInt64, creation String",
               listSkipIndexes);
  registry.add("projections", "Empty, since no table can have a projection. Clients that reflect a schema read it.",
               "database String, table String, name String, type String, query String, settings Map(String, String)",
               [](const Context& /*context*/, const AddRow& /*add*/) {});
}
}  // namespace stoa
