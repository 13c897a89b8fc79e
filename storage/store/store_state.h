// What all commits so far add up to. Live commits and those replayed at start-up take the same way into it.
#pragma once
#include <map>
#include <set>
#include "storage/store/commit.h"

namespace stoa {
struct TableState {
  std::shared_ptr<StoredTable> table;
  StoredName name;
  std::string definition;
  /// Why its manifest could not be loaded. Such a table has no definition and no parts.
  std::optional<Error> damage;
  UInt64 next_sequence = 1;
  /// The oldest first.
  std::deque<UInt128> tokens;
  /// The last record that changed the table.
  RecordNumber changed_at = 0;
  /// The last record that the log no longer holds for it, because its manifest does.
  RecordNumber checkpointed_at = 0;
};

/// Not thread-safe.
struct StoreState {
  std::set<std::string> databases;
  std::map<TableId, TableState> tables;

  /// Throws if the commit can no longer be applied.
  void check(const Commit& commit) const;
  /// Whether it has a token that its table, or one of the `pending` commits, has too.
  bool repeats(const Commit& commit, std::span<const Commit* const> pending) const;
  /// Gives new parts their sequence numbers, which are used up even if the commit then fails.
  void assignSequences(Commit& commit);
  /// Takes the parts out of `commit`.
  void apply(Commit& commit, RecordNumber record);
  /// The first record of a log that starts here, once every table has an up-to-date manifest.
  Commit catalog() const;
};

/// The part of apply() that a manifest holds: the definition and the parts.
void applyContent(TableState& state, TableChange& change);
}  // namespace stoa
