#include "common/simd/runs.h"
#include <array>
#include <bit>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "common/simd/runs.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace stoa::HWY_NAMESPACE {
namespace {
namespace hn = hwy::HWY_NAMESPACE;

/// For the start bits of eight rows, each row's run, counted from the first row's. Narrow values are shuffled as bytes.
template <class T>
constexpr auto kRunsOfRows = [] {
  std::array<std::array<T, 8>, 256> table{};
  for (unsigned starts = 0; starts < table.size(); ++starts) {
    for (unsigned row = 0; row < 8; ++row) {
      const int run = std::popcount(starts & ((2U << row) - 2));
      table[starts][row] = static_cast<T>(sizeof(T) == 2 ? 0x0100 + 0x0202 * run : run);
    }
  }
  return table;
}();

template <class T>
void expand(const T* values, const UInt8* starts, size_t count, T* out) {
  const hn::CappedTag<T, 8> tag;
  const size_t lanes = hn::Lanes(tag);
  size_t begun = 1 - (starts[0] & 1);
  for (size_t row = 0; row < count; row += lanes) {
    const unsigned bits = (starts[row / 8] >> (row % 8)) & ((1U << lanes) - 1);
    const auto some = hn::LoadU(tag, values + (begun + (bits & 1) - 1));
    const auto runs = hn::LoadU(tag, kRunsOfRows<T>[bits].data());
    if constexpr (sizeof(T) <= 2) {
      hn::StoreU(hn::TableLookupBytes(some, runs), tag, out + row);
    } else {
      hn::StoreU(hn::TableLookupLanes(some, hn::IndicesFromVec(tag, runs)), tag, out + row);
    }
    begun += std::popcount(bits);
  }
}

void expandRunsKernel(size_t width, const void* values, const UInt8* starts, size_t count, void* out) {
  dispatchWidth(width, [&]<class T> { expand(static_cast<const T*>(values), starts, count, static_cast<T*>(out)); });
}

/// A loop that the compiler vectorises for each target.
template <class T>
void markChangesOf(const T* __restrict values, size_t count, UInt8* __restrict marks) {
  for (size_t i = 1; i < count; ++i) marks[i] |= values[i] != values[i - 1];
}

void markChangesKernel(size_t width, const void* values, size_t count, UInt8* marks) {
  if (width > sizeof(UInt64)) return markChangesOf(static_cast<const std::array<UInt64, 2>*>(values), count, marks);
  dispatchWidth(width, [&]<class T> { markChangesOf(static_cast<const T*>(values), count, marks); });
}
}  // namespace
}  // namespace stoa::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace stoa {
HWY_EXPORT(expandRunsKernel);
HWY_EXPORT(markChangesKernel);

void markChanges(size_t width, const void* values, size_t count, UInt8* marks) {
  HWY_DYNAMIC_DISPATCH(markChangesKernel)(width, values, count, marks);
}

void expandRuns(size_t width, const void* values, const UInt8* starts, size_t count, void* out) {
  HWY_DYNAMIC_DISPATCH(expandRunsKernel)(width, values, starts, count, out);
}
}  // namespace stoa
#endif
