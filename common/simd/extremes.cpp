#include "common/simd/extremes.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "common/simd/extremes.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace stoa::HWY_NAMESPACE {
/// A loop that the compiler vectorises for each target.
template <class T>
Extremes extremesOf(const T* values, size_t count) {
  T min = values[0];
  T max = values[0];
  for (size_t i = 0; i < count; ++i) {
    min = values[i] < min ? values[i] : min;
    max = values[i] > max ? values[i] : max;
  }
  return {static_cast<UInt64>(min), static_cast<UInt64>(max)};
}

Extremes extremesKernel(PhysicalType type, const void* values, size_t count) {
  return dispatchInteger(type, [&]<class T> { return extremesOf(static_cast<const T*>(values), count); });
}
}  // namespace stoa::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace stoa {
HWY_EXPORT(extremesKernel);

Extremes findExtremes(PhysicalType type, const void* values, size_t count) {
  return HWY_DYNAMIC_DISPATCH(extremesKernel)(type, values, count);
}
}  // namespace stoa
#endif
