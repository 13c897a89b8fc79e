// Lets the scans of a join's left side drop rows whose key the right side lacks.
#pragma once
#include <atomic>
#include "common/simd/extremes.h"
#include "common/vectors/vector.h"
#include "engine/expressions/expression.h"

namespace stoa {
/// A set of integers that may answer yes wrongly: one bit for each value of a narrow range, else a Bloom filter.
/// It is filled before any scan asks it, and passes every row until then, or once it has proved to remove few.
class KeyFilter {
 public:
  /// `keys` are flat, and of the type of those that will be tested.
  void fill(std::span<const Vector> keys);
  /// A UInt8 for each row of a flat vector. Thread-safe.
  Vector test(const Vector& keys) const;

 private:
  enum class Form : UInt8 { Off, Bitmap, Bloom };
  bool removesFew() const;

  Form form_ = Form::Off;
  Extremes range_{};
  Buffer<UInt64> words_;
  mutable std::atomic<UInt64> rows_seen_ = 0;
  mutable std::atomic<UInt64> rows_passed_ = 0;
};

/// The condition that `key` may be in the filter. It counts as random, so that no cache remembers what it removed.
ExpressionPtr makeKeyTest(std::shared_ptr<const KeyFilter> filter, ExpressionPtr key);
}  // namespace stoa
