#include "common/simd/bit_packing.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "common/simd/bit_packing.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace stoa::HWY_NAMESPACE {
/// The layout fixes a row at 64 bytes, which the compiler splits into whatever registers the target has.
template <class T>
struct Rows {
  using Row __attribute__((vector_size(64))) = T;
  static constexpr unsigned kLaneBits = 8 * sizeof(T);

  static void pack(const Packing& packing, const char* values, size_t blocks, char* packed) {
    const unsigned bits = packing.bits;
    const T base = static_cast<T>(packing.base);
    Row word{};
    unsigned shift = 0;
    for (size_t row = 0; row < blocks * kLaneBits; ++row) {
      Row value;
      std::memcpy(&value, values + row * sizeof(Row), sizeof(Row));
      value -= base;
      word |= value << static_cast<T>(shift);
      shift += bits;
      if (shift < kLaneBits) continue;
      std::memcpy(packed, &word, sizeof(Row));
      packed += sizeof(Row);
      shift -= kLaneBits;
      word = shift == 0 ? Row{} : value >> static_cast<T>(bits - shift);
    }
  }

  static void unpack(const Packing& packing, const char* packed, size_t blocks, char* values) {
    const unsigned bits = packing.bits;
    const T base = static_cast<T>(packing.base);
    const T mask = static_cast<T>(~UInt64{0} >> (64 - bits));
    for (size_t row = 0, bit = 0; row < blocks * kLaneBits; ++row, bit += bits) {
      const char* at = packed + bit / kLaneBits * sizeof(Row);
      const unsigned shift = bit % kLaneBits;
      Row low;
      Row high;
      std::memcpy(&low, at, sizeof(Row));
      std::memcpy(&high, shift + bits > kLaneBits ? at + sizeof(Row) : at, sizeof(Row));
      const Row value =
          ((low >> static_cast<T>(shift) | (high + high) << static_cast<T>(kLaneBits - 1 - shift)) & mask) + base;
      std::memcpy(values + row * sizeof(Row), &value, sizeof(Row));
    }
  }
};

void packKernel(const Packing& packing, const char* values, size_t blocks, char* packed) {
  dispatchWidth(packing.width, [&]<class T> { Rows<T>::pack(packing, values, blocks, packed); });
}

void unpackKernel(const Packing& packing, const char* packed, size_t blocks, char* values) {
  dispatchWidth(packing.width, [&]<class T> { Rows<T>::unpack(packing, packed, blocks, values); });
}
}  // namespace stoa::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace stoa {
HWY_EXPORT(packKernel);
HWY_EXPORT(unpackKernel);

void packBlocks(const Packing& packing, const void* values, size_t blocks, char* packed) {
  HWY_DYNAMIC_DISPATCH(packKernel)(packing, static_cast<const char*>(values), blocks, packed);
}

void unpackBlocks(const Packing& packing, const char* packed, size_t blocks, void* values) {
  HWY_DYNAMIC_DISPATCH(unpackKernel)(packing, packed, blocks, static_cast<char*>(values));
}
}  // namespace stoa
#endif
