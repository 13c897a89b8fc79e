#include "engine/catalog/merge_tree_table.h"

#include "common/io/checksum.h"
#include "common/scheduler/task_group.h"
#include "engine/catalog/table_keys.h"
#include "engine/scan/merge_tree_reader.h"
#include "storage/store/store.h"

namespace stoa {
MergeTreeTable::MergeTreeTable(Store& store, std::shared_ptr<StoredTable> stored, std::string database,
                               std::string name, TableDefinition definition)
    : Table(std::move(stored), std::move(database), std::move(name)),
      store_(store),
      definition_(std::move(definition)),
      settings_(readTableSettings(definition_)),
      layout_(std::make_shared<MergeTreeLayout>(bindLayout(fullName(), definition_))) {}

std::shared_ptr<const MergeTreeTable> MergeTreeTable::from(const TablePtr& table) {
  if (const std::string& engine = table->definition().engine; engine != kMergeTreeEngine) {
    throw Error(ErrorCode::NOT_IMPLEMENTED, "Table {} has the engine {}, which does not support this",
                table->fullName(), engine);
  }
  return std::static_pointer_cast<const MergeTreeTable>(table);
}

std::shared_ptr<TableReader> MergeTreeTable::read(BufferPool& pool) const {
  return makeMergeTreeReader({layout_, parts(), &pool});
}

PartsSnapshot MergeTreeTable::parts() const {
  PartsSnapshot present = stored()->parts.snapshot();
  // Not `?:`, which Clang compiles to reads of both: that of `last_parts_` would race with retire().
  if (retired_) present = last_parts_;
  return present;
}

void MergeTreeTable::retire() const {
  last_parts_ = stored()->parts.snapshot();
  retired_ = true;
}

TableChange MergeTreeTable::partsChange(std::vector<PartPtr> removed, std::vector<PartEntry> added) const {
  TableChange change{.table = stored(), .removed = std::move(removed), .added = std::move(added)};
  if (change.added.empty()) return change;
  change.check = [table = stored(), layout = layout_] {
    if (layout->schema_version >= table->oldest_writable_schema) return;
    throw Error(ErrorCode::ABORTED,
                "A column of table {} changed its type meanwhile, so nothing was written. Try again", layout->name);
  };
  return change;
}

void MergeTreeTable::addParts(std::vector<PartEntry> parts, std::string_view token) const {
  Commit commit;
  TableChange& change = commit.tables.emplace_back(partsChange({}, std::move(parts)));
  if (const UInt64 window = settings_.non_replicated_deduplication_window; window > 0 && !token.empty()) {
    change.tokens.push_back({UInt128{checksum(token, 1)} << 64 | checksum(token, 0), window});
  }
  store_.commit(std::move(commit));
}

void MergeTreeTable::replaceParts(std::vector<PartPtr> removed, std::vector<PartEntry> added) const {
  Commit commit;
  commit.tables.push_back(partsChange(std::move(removed), std::move(added)));
  store_.commit(std::move(commit));
}

void MergeTreeTable::dropParts(const std::function<std::vector<PartPtr>(const PartsSnapshot&)>& choose) const {
  while (true) {
    try {
      if (std::vector<PartPtr> chosen = choose(stored()->parts.snapshot()); !chosen.empty())
        replaceParts(std::move(chosen), {});
      return;
    } catch (const Error& error) {
      if (error.code() != ErrorCode::NO_SUCH_DATA_PART) throw;
    }
    checkCancelled();
  }
}

void MergeTreeTable::truncate() const { store_.commit({.tables = {{.table = stored(), .remove_all_parts = true}}}); }
}  // namespace stoa
