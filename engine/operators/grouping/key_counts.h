// Counts the rows of each key, in order to pick the first few of them.
#pragma once
#include <functional>
#include "engine/operators/grouping/grouper.h"

namespace stoa {
/// For one lane.
class KeyCounts {
 public:
  /// Of each key's rows, `offset` are passed over and `limit` are picked.
  KeyCounts(std::vector<DataType> key_types, UInt64 offset, UInt64 limit);
  KeyCounts(const KeyCounts&) = delete;
  KeyCounts& operator=(const KeyCounts&) = delete;

  /// Counts the rows, and returns those that are picked.
  Selection select(std::span<const Vector> keys, size_t rows);

  /// Roughly. The table is the part that doubles when it grows.
  size_t tableBytes() { return grouper_.table().size() * (layout_.keyWords() + 3) * sizeof(UInt64); }
  size_t bytes() { return tableBytes() + memory_.copies.allocatedBytes() + memory_.pinned_bytes; }

  /// Gives all keys to `write`, in blocks whose last column is the count. They are valid while this is.
  void save(const std::function<void(const Block&)>& write);
  /// Takes such a block, whose keys must be new.
  void restore(const Block& saved);

 private:
  UInt64& countOf(UInt32 group) { return grouper_.table().row(group)[layout_.keyWords()]; }

  const UInt64 offset_;
  const UInt64 end_;
  const KeyLayout layout_;
  KeyMemory memory_;
  Grouper grouper_;  ///< The word after a key counts its rows, up to `end_`.
  size_t full_keys_ = 0;
};
}  // namespace stoa
