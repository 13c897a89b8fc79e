// A table whose rows are in sorted, immutable parts: that of every engine that takes inserts.
#pragma once
#include <atomic>
#include "engine/catalog/merge_tree_view.h"
#include "engine/catalog/table.h"
#include "engine/catalog/table_settings.h"

namespace stoa {
class Store;
struct Commit;
struct TableChange;
struct TableEngine;

class MergeTreeTable final : public Table {
 public:
  MergeTreeTable(Store& store, std::shared_ptr<StoredTable> stored, std::string database, std::string name,
                 TableDefinition definition);
  /// For statements that write. Throws if the table is damaged.
  static std::shared_ptr<const MergeTreeTable> from(const TablePtr& table);

  const TableDefinition& definition() const override { return definition_; }
  std::shared_ptr<TableReader> read(const Context& context, bool final) const override;
  bool acceptsFinal() const override;
  /// Once the table is retired, those of its last moment: later parts may not suit its columns.
  PartsSnapshot parts() const override;
  void retire() const override;

  const TableEngine& engine() const { return engine_; }
  const MergeTreeLayout& layout() const { return *layout_; }
  const TableSettings& settings() const { return settings_; }

  // Each of these is one durable commit, and waits for the disk. They throw TABLE_IS_DROPPED after a drop, and
  // ABORTED if they bring parts after an ALTER has changed the type of a column.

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
  const TableEngine& engine_;
  const TableSettings settings_;
  const std::shared_ptr<const MergeTreeLayout> layout_;
  mutable PartsSnapshot last_parts_;  ///< Written once, before `retired_` is set.
  mutable std::atomic<bool> retired_ = false;
};

using MergeTreePtr = std::shared_ptr<const MergeTreeTable>;

/// Parts that an insert has written for a table.
struct NewParts {
  MergeTreePtr table;
  std::vector<PartEntry> parts;
};

/// Adds them to the change that `commit` has for their table, or else as a new one. If `token` is not empty and the
/// table has lately seen it, the whole commit will do nothing.
void addToCommit(NewParts added, Commit& commit, std::string_view token = "");
}  // namespace stoa
