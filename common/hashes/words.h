// What the published hash algorithms share: reading little-endian words, and joining them.
#pragma once
#include <cstring>
#include <string_view>
#include "common/types/physical_type.h"

namespace stoa {
template <class Word = UInt64>
Word wordAt(const char* bytes) {
  Word word;
  std::memcpy(&word, bytes, sizeof(word));
  return word;
}

/// At most 8 bytes, filled up with zeros.
inline UInt64 partialWord(std::string_view bytes) {
  UInt64 word = 0;
  for (size_t i = 0; i < bytes.size(); ++i) word |= UInt64{static_cast<UInt8>(bytes[i])} << (8 * i);
  return word;
}

constexpr UInt128 joinWords(UInt64 low, UInt64 high) { return UInt128{high} << 64 | low; }
}  // namespace stoa
