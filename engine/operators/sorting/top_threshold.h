// The value that a row must beat to enter a top-N, shared with the operators that feed it.
#pragma once
#include <atomic>
#include "common/vectors/sorting.h"
#include "metrics/mutex.h"

namespace stoa {
struct ColumnBounds;

/// About the first sort key. It only ever tightens. Thread-safe.
class TopThreshold {
 public:
  /// `ties_pass` if later keys may still break a tie.
  TopThreshold(SortOrder order, bool ties_pass) : order_(order), ties_pass_(ties_pass) {}

  SortOrder order() const { return order_; }
  /// Says that N rows are known that sort no later than this one.
  void offer(const Vector& values, size_t row) STOA_EXCLUDES(mutex_);
  bool isSet() const { return is_set_.load(std::memory_order_acquire); }

  // Once it is set:
  /// The rows that may enter the top.
  Selection select(const Vector& values) const STOA_EXCLUDES(mutex_);
  /// Whether none of the rows within `bounds` may.
  bool excludes(const ColumnBounds& bounds) const STOA_EXCLUDES(mutex_);
  /// The least value that may, if the order is that of descending counts.
  UInt64 leastCount() const STOA_EXCLUDES(mutex_) { return current().data<UInt64>()[0] + !ties_pass_; }

 private:
  Vector current() const STOA_EXCLUDES(mutex_);

  const SortOrder order_;
  const bool ties_pass_;
  std::atomic<bool> is_set_ = false;
  mutable Mutex mutex_;
  Vector value_ STOA_GUARDED_BY(mutex_);  ///< One row.
};
}  // namespace stoa
