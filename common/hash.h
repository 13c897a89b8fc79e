// Hashes for tables in memory. Never stored or shown, so they may change between releases.
#pragma once
#include <cstring>
#include <string_view>
#include "common/types/physical_type.h"

namespace stoa {
/// Mixes `word` into `hash`. All 64 bits of the result are usable.
inline UInt64 hashWord(UInt64 word, UInt64 hash = 0) {
  constexpr UInt64 kOdd = 0x9E3779B97F4A7C15;
  const UInt128 product = static_cast<UInt128>(word ^ hash ^ 0x2545F4914F6CDD1D) * kOdd;
  return (static_cast<UInt64>(product) ^ static_cast<UInt64>(product >> 64)) * kOdd;
}

UInt64 hashBytes(std::string_view bytes);
}  // namespace stoa
