// Finds the neighbouring rows of a block that have equal keys.
#pragma once
#include "common/vectors/vector.h"

namespace stoa {
/// Compares bits, codes and addresses, so equal keys may still lie in two runs.
class KeyRuns {
 public:
  /// `rows` is at least 1.
  KeyRuns(std::span<const Vector> keys, size_t rows);

  /// The first row of each run.
  Rows heads() const { return heads_; }
  size_t rows() const { return begins_run_.size(); }
  /// Gives each row the number that its run has in `of_runs`.
  Selection expand(const Selection& of_runs) const;

 private:
  void markChangesIn(const Vector& key);

  Buffer<UInt8> begins_run_;
  Selection heads_;
};
}  // namespace stoa
