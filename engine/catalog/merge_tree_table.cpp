#include "engine/catalog/merge_tree_table.h"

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
      layout_(std::make_shared<MergeTreeLayout>(bindLayout(fullName(), definition_))) {
  this->stored()->folder->setTableName(layout_->name);
}

std::shared_ptr<const MergeTreeTable> MergeTreeTable::from(const TablePtr& table) {
  STOA_CHECK(table->definition().engine == kMergeTreeEngine);
  return std::static_pointer_cast<const MergeTreeTable>(table);
}

std::shared_ptr<TableReader> MergeTreeTable::read(BufferPool& pool) const {
  return makeMergeTreeReader({layout_, parts(), &pool});
}

PartsSnapshot MergeTreeTable::parts() const { return stored()->parts.snapshot(); }

void MergeTreeTable::addParts(std::vector<PartEntry> parts) const {
  Commit commit;
  commit.tables.push_back({.table = stored(), .added = std::move(parts)});
  store_.commit(std::move(commit));
}

void MergeTreeTable::truncate() const { store_.commit({.tables = {{.table = stored(), .remove_all_parts = true}}}); }
}  // namespace stoa
