// Primitives over rows of 64-bit words: a packed key, followed by aggregate states.
#pragma once
#include <cstring>
#include <type_traits>
#include "common/hash.h"

namespace stoa {
/// Calls `visit` with `count`, as a compile-time constant if it is small, so that loops over a key's words unroll.
template <class Visitor>
decltype(auto) dispatchWords(size_t count, const Visitor& visit) {
  if (count == 1) return visit(std::integral_constant<size_t, 1>());
  if (count == 2) return visit(std::integral_constant<size_t, 2>());
  if (count == 3) return visit(std::integral_constant<size_t, 3>());
  if (count == 4) return visit(std::integral_constant<size_t, 4>());
  return visit(count);
}

/// Tables use the low half, and partitions the high bits.
inline UInt64 hashWords(const UInt64* key, auto words) {
  UInt64 hash = 0;
  for (size_t i = 0; i < words; ++i) hash = hashWord(key[i], hash);
  return hash;
}

inline bool equalWords(const UInt64* left, const UInt64* right, auto words) {
  UInt64 difference = 0;
  for (size_t i = 0; i < words; ++i) difference |= left[i] ^ right[i];
  return difference == 0;
}

/// Rounds up to four words, so both rows must lie in Buffers, and nothing that matters may follow `target`.
inline void copyRow(UInt64* target, const UInt64* source, size_t words) {
  const UInt64* end = source + words;
  do {
    std::memcpy(target, source, 4 * sizeof(UInt64));
    target += 4;
    source += 4;
  } while (source < end);
}
}  // namespace stoa
