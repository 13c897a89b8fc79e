// A table whose rows are in sorted, immutable parts.
#pragma once
#include "engine/catalog/merge_tree_view.h"
#include "engine/catalog/table.h"
#include "engine/catalog/table_settings.h"

namespace stoa {
class Store;

class MergeTreeTable final : public Table {
 public:
  MergeTreeTable(Store& store, std::shared_ptr<StoredTable> stored, std::string database, std::string name,
                 TableDefinition definition);
  /// For statements that write. Throws if the table is damaged.
  static std::shared_ptr<const MergeTreeTable> from(const TablePtr& table);

  const TableDefinition& definition() const override { return definition_; }
  std::shared_ptr<TableReader> read(BufferPool& pool) const override;
  PartsSnapshot parts() const override;

  const MergeTreeLayout& layout() const { return *layout_; }
  const TableSettings& settings() const { return settings_; }

  // Each of these is one durable commit, and waits for the disk. They throw TABLE_IS_DROPPED after a drop.
  void addParts(std::vector<PartEntry> parts) const;
  void truncate() const;

 private:
  Store& store_;
  const TableDefinition definition_;
  const TableSettings settings_;
  const std::shared_ptr<const MergeTreeLayout> layout_;
};
}  // namespace stoa
