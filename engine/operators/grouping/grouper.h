// Gives each row of a block its group, probing as few keys as it can.
#pragma once
#include "common/memory/arena.h"
#include "engine/operators/grouping/group_table.h"

namespace stoa {
/// What the string keys of some groups point into.
struct KeyMemory {
  Arena copies;
  std::vector<Owner> pinned_pages;
  MemoryCharge pinned;  ///< The pool cannot give these pages back, so the query pays for them too.
};

/// Rows that are known to share a key share one probe: those with the same dictionary codes and small integers, found
/// through a direct array, or else neighbours with equal keys. For one lane.
class Grouper {
 public:
  Grouper(const KeyLayout& layout, size_t row_words, KeyMemory& memory)
      : layout_(layout), table_(layout, row_words), memory_(memory) {}

  Selection assign(std::span<const Vector> keys, size_t rows);

  GroupTable& table() { return table_; }
  /// While false, keys are not looked up, and so one key can have many groups. Change it only on an empty table.
  void setProbing(bool probing) { probing_ = probing; }
  /// The share of probes since the last call that found their group.
  double takeHitRate();

 private:
  bool assignDirectly(std::span<const Vector> keys, std::span<UInt32> groups);
  void assignByHash(std::span<const Vector> keys, std::span<UInt32> groups, bool may_have_runs);
  void lookUp(size_t count, UInt32* groups);
  void keepStrings(const KeyLayout::Prepared& keys, size_t first_new_group);

  const KeyLayout& layout_;
  GroupTable table_;
  KeyMemory& memory_;
  Buffer<UInt64> packed_;
  bool probing_ = true;
  size_t probes_ = 0;
  size_t hits_ = 0;
  size_t batches_without_runs_ = 0;  ///< How many more to leave unsearched, because the last search did not pay.
};
}  // namespace stoa
