// What one commit changes, and its stored form. A manifest is the same thing: the change that builds a whole table.
#pragma once
#include "common/io/binary.h"
#include "storage/snapshot/active_parts.h"
#include "storage/store/table_folder.h"

namespace stoa {
/// Numbers the records of the log. It never goes back, not even when the log is cut.
using RecordNumber = UInt64;

/// What stays the same object for a table's whole life, from before its first commit to after its drop. Thread-safe.
struct StoredTable {
  explicit StoredTable(std::shared_ptr<TableFolder> its_folder) : folder(std::move(its_folder)) {}

  const std::shared_ptr<TableFolder> folder;
  /// Only the store changes it.
  ActiveParts parts;
};

struct StoredName {
  std::string database;
  std::string table;
};

/// Takes effect in the order of the fields.
struct TableChange {
  std::shared_ptr<StoredTable> table;
  /// The first name creates the table.
  std::optional<StoredName> name;
  /// The engine's description of the table, which the store does not look into.
  std::optional<std::string> definition;
  bool remove_all_parts = false;
  /// The commit fails with NO_SUCH_DATA_PART if one of these is gone.
  std::vector<PartPtr> removed;
  /// From PartFileWriter. Those without sequence numbers are given the table's next ones, in this order.
  std::vector<PartEntry> added;
  bool drop = false;

  // Set by the store.
  std::optional<UInt64> next_sequence;
  /// In the log's first record: the table's manifest must be at least this recent.
  std::optional<RecordNumber> manifest;
};

/// The store keeps names but does not check them: the caller sees to it that they are unique.
struct Commit {
  std::vector<std::string> created_databases;
  /// No table twice.
  std::vector<TableChange> tables;
  std::vector<std::string> dropped_databases;
  /// Set by the store: no table or part has this id or a higher one yet.
  UInt64 next_id = 0;
};

void writeCommit(BinaryWriter& out, const Commit& commit);
/// Adds a part to the table that was written last.
void writeAddedPart(BinaryWriter& out, const PartEntry& part);

using FindTable = std::function<std::shared_ptr<StoredTable>(TableId)>;
/// Reads to the end of `in`. Removed parts have only the fields that identify them, and added ones are kept.
Commit readCommit(BinaryReader& in, const FindTable& find_table);
}  // namespace stoa
