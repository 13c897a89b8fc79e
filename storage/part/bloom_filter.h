// Bloom filters as parts store them: a byte that says how many bits each hash sets, and then the bits.
#pragma once
#include <string>
#include "common/vectors/vector.h"

namespace stoa {
/// A hash for each row, which is part of the storage format. Values that compare equal have equal hashes. That of
/// NULL, and of anything nested, is `seed`.
Buffer<UInt64> stableHashes(const Vector& values, UInt64 seed);

/// Collects the distinct hashes first, so that the filter is just as large as they need.
class BloomFilterBuilder {
 public:
  void add(UInt64 hash);
  std::string finish(double false_positive_rate) const;

 private:
  Buffer<UInt64> slots_ = Buffer<UInt64>(256, 0);  ///< Open addressing; 0 is empty.
  size_t count_ = 0;
};

bool mayContain(std::string_view bloom_filter, UInt64 hash);
}  // namespace stoa
