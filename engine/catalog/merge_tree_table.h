// A table whose rows are in sorted, immutable parts.
#pragma once
#include <atomic>
#include "engine/catalog/merge_tree_view.h"
#include "engine/catalog/table.h"
#include "engine/catalog/table_settings.h"

namespace stoa {
class Store;
struct TableChange;

class MergeTreeTable final : public Table {
 public:
  MergeTreeTable(Store& store, std::shared_ptr<StoredTable> stored, std::string database, std::string name,
                 TableDefinition definition);
  /// For statements that write. Throws if the table is damaged.
  static std::shared_ptr<const MergeTreeTable> from(const TablePtr& table);

  const TableDefinition& definition() const override { return definition_; }
  std::shared_ptr<TableReader> read(BufferPool& pool) const override;
  /// Once the table is retired, those of its last moment: later parts may not suit its columns.
  PartsSnapshot parts() const override;
  void retire() const override;

  const MergeTreeLayout& layout() const { return *layout_; }
  const TableSettings& settings() const { return settings_; }

  // Each of these is one durable commit, and waits for the disk. They throw TABLE_IS_DROPPED after a drop, and
  // ABORTED if they bring parts after an ALTER has changed the type of a column.

  /// Does nothing if `token` is not empty and the table has lately seen it.
  void addParts(std::vector<PartEntry> parts, std::string_view token = "") const;
  /// Throws NO_SUCH_DATA_PART if a removed part is gone. Added parts keep the sequence numbers that they are given.
  void replaceParts(std::vector<PartPtr> removed, std::vector<PartEntry> added) const;
  /// Drops what `choose` picks from the present parts, and asks it again if a merge gets in between.
  void dropParts(const std::function<std::vector<PartPtr>(const PartsSnapshot&)>& choose) const;
  void truncate() const;

  /// What replaceParts() commits, for a commit to store() that changes several tables.
  TableChange partsChange(std::vector<PartPtr> removed, std::vector<PartEntry> added) const;
  Store& store() const { return store_; }

 private:
  Store& store_;
  const TableDefinition definition_;
  const TableSettings settings_;
  const std::shared_ptr<const MergeTreeLayout> layout_;
  mutable PartsSnapshot last_parts_;  ///< Written once, before `retired_` is set.
  mutable std::atomic<bool> retired_ = false;
};
}  // namespace stoa
