// Finds the pairs of rows with equal keys between one left block and a join's table.
#pragma once
#include "engine/operators/joins/join_table.h"

namespace stoa {
/// Rows of the two sides, in the order of the left's and then of the right's.
struct RowPairs {
  Selection left;
  Selection right;

  size_t size() const { return left.size(); }
  void append(UInt32 left_row, UInt32 right_row) {
    left.append(left_row);
    right.append(right_row);
  }
};

class KeyMatcher {
 public:
  KeyMatcher(const JoinTable& table, const Block& block, const JoinColumns& columns);

  /// For each left row, leaves out the right rows for which `is_before(left, right)`. In the order of their numbers,
  /// those must come first.
  void skipWhile(const std::function<bool(UInt32, UInt32)>& is_before);
  /// The next pairs, from the first `per_row` of each left row. With the left rows passed, they fit in a block.
  RowPairs next(UInt32 per_row);
  /// The left rows before this one have no more pairs.
  UInt32 finishedRows() const { return row_; }
  /// Gives up the rest of the pairs of the row at which next() stopped.
  void skipRow() { ranges_[row_].begin = ranges_[row_].end; }

 private:
  bool sameStrings(const UInt64* key, const UInt64* entry) const;

  const JoinTable& table_;
  KeyLayout::Prepared keys_;
  Buffer<UInt64> packed_;
  Buffer<JoinTable::Range> ranges_;
  UInt32 row_ = 0;
};
}  // namespace stoa
