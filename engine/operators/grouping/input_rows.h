// Rows that go to an aggregation's partitions as they come, with their functions' arguments in place of states.
#pragma once
#include "common/memory/arena.h"
#include "engine/operators/grouping/key_layout.h"
#include "engine/operators/grouping/radix_partitions.h"

namespace stoa {
class Aggregation;

/// Where nearly every row has a key of its own, a state sums up nothing, and is several times as large as the arguments
/// that made it. Writing the partitions and reading them back is then most of the work. Immutable.
class InputRows {
 public:
  /// `arguments` lists for each function the positions of its arguments among `types`, which are all numbers.
  InputRows(size_t key_words, std::vector<DataType> types, std::vector<std::vector<size_t>> arguments);

  size_t rowWords() const { return key_words_ + (values_.keyCount() > 0 ? values_.keyWords() : 0); }
  /// The keys hold no strings. `arguments` are each function's.
  void scatter(const KeyLayout& layout, std::span<const Vector> keys,
               std::span<const std::span<const Vector>> arguments, size_t begin, size_t end,
               RadixPartitions& partitions) const;
  /// Makes a group of each row.
  RowChunk toGroups(const RowChunk& inputs, const Aggregation& aggregation, Arena& arena) const;

 private:
  size_t key_words_;
  KeyLayout values_;
  std::vector<std::vector<size_t>> arguments_;
};
}  // namespace stoa
