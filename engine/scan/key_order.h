// Where the parts of a table lie in the order of its sorting key.
#pragma once
#include <memory>
#include <vector>
#include "common/vectors/vector.h"

namespace stoa {
struct MergeTreeView;

/// About a prefix of the key that is made of plain columns. Immutable.
class KeyOrder {
 public:
  /// For TableReader::keyOrder(). Null if the prefix is empty, or there are too many parts to look at.
  static std::shared_ptr<const KeyOrder> of(const MergeTreeView& view, std::span<const size_t> indexes);

  /// The prefix, as positions in the table's schema.
  std::span<const size_t> columns() const { return columns_; }
  /// Whether a scan yields all the rows sorted.
  bool partsAscend() const;
  /// Whether some part shares with the others only its first and last values of the leading columns.
  bool hasLonePart() const;

  /// `keys` are the first columns of the prefix, for `rows` rows of one part, in its order. Returns the rows whose
  /// keys no other block of a scan can have: all between the first key and the last, or none.
  std::pair<size_t, size_t> privateRows(std::span<const Vector> keys, size_t rows) const;

 private:
  /// Sorted keys, of which the first and last count.
  struct Range {
    std::span<const Vector> keys;
    size_t last;
  };
  /// Whether only one part reaches into the range, whose ends do not count.
  bool isLone(Range range) const;

  std::vector<size_t> columns_;
  std::vector<std::vector<Vector>> ends_;  ///< Of each part, two rows: its first key and its last.
};
}  // namespace stoa
