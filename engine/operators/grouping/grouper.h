// Gives each row of a block its group, probing as few keys as it can.
#pragma once
#include <optional>
#include "common/memory/arena.h"
#include "engine/operators/grouping/group_table.h"
#include "engine/operators/grouping/key_runs.h"

namespace stoa {
/// What the string keys of some groups point into.
struct KeyMemory {
  Arena copies;
  std::vector<Owner> pinned_pages;
  size_t pinned_bytes = 0;  ///< The pool has paid for them, but cannot give them back.
};

/// The groups of a block's rows.
struct Assignment {
  std::optional<KeyRuns> runs;  ///< None if there are too many to pay.
  Selection groups;             ///< Of the runs, or else of the rows.

  /// May be called once. `groups` stay as they are if there are runs.
  Selection takeRows() { return runs ? runs->expand(groups) : std::move(groups); }
};

/// Rows that are known to share a key share one probe: neighbours with equal keys, and those with the same dictionary
/// codes and small integers, found through a direct array. For one lane.
class Grouper {
 public:
  Grouper(const KeyLayout& layout, size_t row_words, KeyMemory& memory)
      : layout_(layout), table_(layout, row_words), memory_(memory) {}

  Assignment assignRuns(std::span<const Vector> keys, size_t rows);
  Selection assign(std::span<const Vector> keys, size_t rows) { return assignRuns(keys, rows).takeRows(); }

  GroupTable& table() { return table_; }
  /// Empties the table. Unless `probing`, keys are then not looked up, and so one key can have many groups.
  void restart(bool probing);
  /// The share of probes that found their group.
  double hitRate() const { return static_cast<double>(hits_) / static_cast<double>(1 + probes_); }

 private:
  Selection assignEach(std::span<const Vector> keys, size_t rows);
  bool assignDirectly(std::span<const Vector> keys, std::span<UInt32> groups);
  void assignByHash(std::span<const Vector> keys, std::span<UInt32> groups);
  void lookUp(size_t count, UInt32* groups);
  void keepStrings(const KeyLayout::Prepared& keys, size_t first_new_group);

  const KeyLayout& layout_;
  GroupTable table_;
  KeyMemory& memory_;
  Buffer<UInt64> packed_;
  bool probing_ = true;
  size_t probes_ = 0;
  size_t hits_ = 0;
};
}  // namespace stoa
