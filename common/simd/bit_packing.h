// Frame-of-reference bit-packing, laid out so that whole SIMD registers unpack with shifts alone.
//
// A block holds 512 values of an unsigned type T, as rows of 64 bytes. Each lane of T is a bit stream of its own:
// value i lies in lane i % lanes, at bit (i / lanes) * bits. The layout is part of the storage format.
#pragma once
#include <cstring>
#include "common/types/physical_type.h"

namespace stoa {
constexpr size_t kPackedBlockValues = 512;

constexpr size_t packedBlockBytes(unsigned bits) { return kPackedBlockValues / 8 * bits; }

/// Each value is `base` plus a number of `bits` bits, with wrap-around, in `width` bytes. `bits` is at least 1.
struct Packing {
  size_t width;
  unsigned bits;
  UInt64 base;
};

void packBlocks(const Packing& packing, const void* values, size_t blocks, char* packed);
void unpackBlocks(const Packing& packing, const char* packed, size_t blocks, void* values);

template <class T>
T unpackOne(const Packing& packing, const char* packed, size_t index) {
  constexpr size_t kLanes = 64 / sizeof(T);
  constexpr size_t kLaneBits = 8 * sizeof(T);
  const size_t bit = index / kLanes * packing.bits;
  const size_t shift = bit % kLaneBits;
  const char* at = packed + bit / kLaneBits * 64 + index % kLanes * sizeof(T);
  T low;
  T high;
  std::memcpy(&low, at, sizeof(T));
  std::memcpy(&high, shift + packing.bits > kLaneBits ? at + 64 : at, sizeof(T));
  const UInt64 value = UInt64{low} >> shift | UInt64{high} << 1 << (kLaneBits - 1 - shift);
  return static_cast<T>((value & (~UInt64{0} >> (64 - packing.bits))) + packing.base);
}
}  // namespace stoa
