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
  /// For the engine: parts that are being written for an earlier version of the columns can no longer be added.
  std::atomic<UInt32> oldest_writable_schema = 0;
};

/// Makes the retry of an insert harmless.
struct InsertToken {
  UInt128 hash = 0;
  UInt64 window = 0;  ///< How many of its latest tokens the table should remember.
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
  /// If the table has seen one of these since it was last emptied, the whole commit succeeds and changes nothing.
  std::vector<InsertToken> tokens;
  /// May throw to refuse the commit. No other commit can remove parts or change a definition between this and ours.
  std::function<void()> check;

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
  /// It may use the log's reserve on a full disk, as those that add nothing always may.
  bool frees_space = false;
  /// Called around the moment at which a durable commit becomes visible, while no other one can. They must not throw.
  std::function<void()> before_visible;
  std::function<void()> after_visible;
  /// Set by the store: no table or part has this id or a higher one yet.
  UInt64 next_id = 0;
};

void writeCommit(BinaryWriter& out, const Commit& commit);
/// Adds a part to the table that was written last.
void writeAddedPart(BinaryWriter& out, const PartEntry& part);

/// All of an entry but its file.
void writePartFields(BinaryWriter& out, const PartEntry& part);
PartEntry readPartFields(BinaryReader& in);

using FindTable = std::function<std::shared_ptr<StoredTable>(TableId)>;
/// Reads to the end of `in`. Removed parts have only the fields that identify them, and added ones are kept.
Commit readCommit(BinaryReader& in, const FindTable& find_table);
}  // namespace stoa
