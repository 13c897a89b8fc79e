#include "storage/part/bloom_filter.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>
#include "common/io/checksum.h"
#include "common/vectors/vector_ops.h"

namespace stoa {
namespace {
constexpr double kMaxBitsPerHash = 16;

template <class T>
UInt64 hashOf(T value, UInt64 seed) {
  if constexpr (std::is_same_v<T, std::string_view>) {
    return checksum(value, seed);
  } else {
    if constexpr (std::is_floating_point_v<T>) value = value == 0 || std::isnan(value) ? 0 : value;
    return checksum({reinterpret_cast<const char*>(&value), sizeof value}, seed);
  }
}

/// The lowest bit of a hash is not used, which leaves 0 free to mark the builder's empty slots.
size_t bitOf(UInt64 hash, UInt32 round, size_t bits) {
  const UInt32 mixed = static_cast<UInt32>(hash >> 32) + round * static_cast<UInt32>(hash | 1);
  return UInt64{mixed} * bits >> 32;
}
}  // namespace

Buffer<UInt64> stableHashes(const Vector& values, UInt64 seed) {
  Buffer<UInt64> hashes(values.size(), seed);
  if (isNested(values.type())) return hashes;
  const Vector flat = flatten(values);
  dispatchScalar(flat.type(), [&]<class T> {
    for (size_t row = 0; row < flat.size(); ++row) {
      if (!flat.isNull(row)) hashes[row] = hashOf(flat.data<T>()[row], seed);
    }
  });
  return hashes;
}

void BloomFilterBuilder::add(UInt64 hash) {
  hash |= 1;
  const size_t mask = slots_.size() - 1;
  size_t slot = (hash >> 32) & mask;
  while (slots_[slot] != 0 && slots_[slot] != hash) slot = (slot + 1) & mask;
  if (std::exchange(slots_[slot], hash) != 0 || ++count_ * 2 < slots_.size()) return;
  count_ = 0;
  for (const UInt64 kept : std::exchange(slots_, Buffer<UInt64>(slots_.size() * 4, 0))) {
    if (kept != 0) add(kept);
  }
}

std::string BloomFilterBuilder::finish(double false_positive_rate) const {
  const double rounds = std::clamp(std::ceil(-std::log2(false_positive_rate)), 1.0, kMaxBitsPerHash);
  const auto bytes = 8 + static_cast<size_t>(static_cast<double>(count_) * rounds / std::numbers::ln2 / 8);
  std::string filter(1 + bytes, 0);
  filter[0] = static_cast<char>(rounds);
  for (const UInt64 hash : slots_) {
    for (UInt32 round = 0; hash != 0 && round < rounds; ++round) {
      const size_t bit = bitOf(hash, round, bytes * 8);
      filter[1 + bit / 8] = static_cast<char>(filter[1 + bit / 8] | 1 << bit % 8);
    }
  }
  return filter;
}

bool mayContain(std::string_view bloom_filter, UInt64 hash) {
  if (bloom_filter.size() < 2) return true;
  for (UInt32 round = 0; round < static_cast<UInt8>(bloom_filter[0]); ++round) {
    const size_t bit = bitOf(hash, round, (bloom_filter.size() - 1) * 8);
    if ((bloom_filter[1 + bit / 8] >> bit % 8 & 1) == 0) return false;
  }
  return true;
}
}  // namespace stoa
