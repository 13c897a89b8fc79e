// Decides which values of its keys ORDER BY ... WITH FILL adds between the rows that it is given.
#pragma once
#include <functional>
#include "common/types/value.h"
#include "common/vectors/sorting.h"

namespace stoa {
struct FillKey {
  /// Gives NULL where the key's type ends.
  using Step = std::function<Value(const Value&)>;

  SortOrder order;
  Value from;  ///< NULL if there is none; and so is `to`, which is left out.
  Value to;
  Step step;
  Step staleness;  ///< If there is one, filling after a row ends this far from it.
};

/// Counts through the keys' values like an odometer. A later key runs up to its TO, if it has one, before an earlier
/// key moves; it then starts again at its FROM, or at the value of the first row that comes.
class FillGrid {
 public:
  /// The keys of a row, each by placeOf().
  using Target = std::vector<Value>;

  explicit FillGrid(std::vector<FillKey> keys);

  /// NULL and NaN become the infinity at whose end they are sorted. Nothing is filled towards one without a TO.
  Value placeOf(size_t key, Value value) const;
  /// What comes after all rows.
  const Target& end() const { return end_; }

  /// Moves to the next point, if one comes before `target`.
  bool next(const Target& target);
  /// NULL for a key that has no value there.
  const std::vector<Value>& point() const { return point_; }
  /// To be called for each row, once no point comes before it.
  void pass(const Target& row);
  void restart();

 private:
  bool advance(const Target& target);
  bool skipStale(const Target& target);
  bool hasEnd(size_t key) const;
  size_t firstDifference(const Target& target);
  bool isBefore(size_t key, const Value& left, const Value& right) const;
  bool isWithinBounds(size_t key, const Value& value) const;
  void restartFrom(size_t key);

  const std::vector<FillKey> keys_;
  Target end_;
  std::vector<Value> point_;
  std::vector<Value> stale_at_;
  bool waiting_ = true;  ///< The point has been neither given out nor met by a row.
};
}  // namespace stoa
