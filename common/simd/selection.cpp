#include "common/simd/selection.h"
#include <bit>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "common/simd/selection.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace stoa::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

/// One bit for each of 64 bytes.
HWY_INLINE UInt64 nonZeroBits(const UInt8* flags) {
  const hn::CappedTag<UInt8, 64> bytes;
  UInt64 bits = 0;
  for (size_t i = 0; i < 64; i += hn::Lanes(bytes)) {
    UInt64 some = 0;
    hn::StoreMaskBits(bytes, hn::Ne(hn::LoadU(bytes, flags + i), hn::Zero(bytes)), reinterpret_cast<UInt8*>(&some));
    bits |= some << i;
  }
  return bits;
}

size_t selectNonZeroKernel(const UInt8* flags, size_t count, UInt32* rows) {
  const hn::CappedTag<UInt32, 16> words;
  UInt32* out = rows;
  UInt32 first = 0;
  for (; first + 64 <= count; first += 64) {
    const UInt64 bits = nonZeroBits(flags + first);
    // Whether a word of rare flags is empty cannot be predicted, so all such words take the same way.
    if (const int set = std::popcount(bits); set <= 2) {
      out[0] = first + std::countr_zero(bits);
      out[1] = first + std::countr_zero(bits & (bits - 1));
      out += set;
      continue;
    }
    for (UInt32 i = 0; i < 64; i += hn::Lanes(words)) {
      const UInt64 some = bits >> i;
      const auto mask = hn::LoadMaskBits(words, reinterpret_cast<const UInt8*>(&some));
      hn::StoreU(hn::Compress(hn::Add(hn::Iota(words, 0), hn::Set(words, first + i)), mask), words, out);
      out += hn::CountTrue(words, mask);
    }
  }
  for (; first < count; ++first) {
    *out = first;
    out += flags[first] != 0;
  }
  return out - rows;
}
}  // namespace stoa::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace stoa {
HWY_EXPORT(selectNonZeroKernel);

size_t selectNonZero(std::span<const UInt8> flags, UInt32* rows) {
  return HWY_DYNAMIC_DISPATCH(selectNonZeroKernel)(flags.data(), flags.size(), rows);
}
}  // namespace stoa
#endif
