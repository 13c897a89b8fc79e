// Highway compiles the middle of this file once for each instruction set.
#include "common/simd/compare.h"
#include <cstring>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "common/simd/compare.cpp"
#include <hwy/foreach_target.h>  // Must come before highway.h.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace stoa::HWY_NAMESPACE {
namespace {
namespace hn = hwy::HWY_NAMESPACE;

template <class T>
struct InRange {
  T low;
  T high;

  template <class D>
  HWY_INLINE auto operator()(D tag, hn::Vec<D> values) const {
    if constexpr (std::is_floating_point_v<T>) {
      return hn::And(hn::Ge(values, hn::Set(tag, low)), hn::Le(values, hn::Set(tag, high)));
    } else {  // Subtraction that wraps around moves the range to zero, for signed and unsigned numbers alike.
      return hn::Not(hn::Gt(hn::Sub(values, hn::Set(tag, low)), hn::Set(tag, static_cast<T>(high - low))));
    }
  }
};

template <class T>
struct AnyOf {
  std::span<const UInt64> candidates;

  template <class D>
  HWY_INLINE auto operator()(D tag, hn::Vec<D> values) const {
    auto found = hn::FirstN(tag, 0);
    for (const UInt64 candidate : candidates)
      found = hn::Or(found, hn::Eq(values, hn::Set(tag, static_cast<T>(candidate))));
    return found;
  }
};

template <class T, class Test>
HWY_INLINE void markOneVector(const T* values, const Test& test, bool negate, UInt8* marks) {
  const hn::ScalableTag<T> tag;
  const hn::RebindToUnsigned<decltype(tag)> unsigned_tag;
  const hn::Rebind<UInt8, decltype(tag)> byte_tag;
  const auto passed = hn::RebindMask(unsigned_tag, test(tag, hn::LoadU(tag, values)));
  const auto wide = hn::IfThenElse(passed, hn::Set(unsigned_tag, !negate), hn::Set(unsigned_tag, negate));
  if constexpr (sizeof(T) == 1) {
    hn::StoreU(wide, byte_tag, marks);
  } else {
    hn::StoreU(hn::TruncateTo(byte_tag, wide), byte_tag, marks);
  }
}

template <class T, class Test>
void markAll(const T* values, size_t count, const Test test, bool negate, UInt8* HWY_RESTRICT marks) {
  const size_t lanes = hn::Lanes(hn::ScalableTag<T>());
  size_t done = 0;
  for (; done + lanes <= count; done += lanes) markOneVector(values + done, test, negate, marks + done);
  if (done == count) return;
  T last_values[HWY_MAX_BYTES / sizeof(T)] = {};
  UInt8 last_marks[HWY_MAX_BYTES];
  std::memcpy(last_values, values + done, (count - done) * sizeof(T));
  markOneVector(last_values, test, negate, last_marks);
  std::memcpy(marks + done, last_marks, count - done);
}

void markInRangeKernel(PhysicalType type, const void* values, size_t count, const void* bounds, bool negate,
                       UInt8* marks) {
  const auto run = [&]<class T> {
    const auto* range = static_cast<const T*>(bounds);
    markAll(static_cast<const T*>(values), count, InRange<T>{range[0], range[1]}, negate, marks);
  };
  if (type == PhysicalType::Float32) return run.operator()<Float32>();
  if (type == PhysicalType::Float64) return run.operator()<Float64>();
  dispatchWidth(widthOf(type), run);
}

void markAnyOfKernel(size_t width, const void* values, size_t count, std::span<const UInt64> candidates, bool negate,
                     UInt8* marks) {
  dispatchWidth(width,
                [&]<class T> { markAll(static_cast<const T*>(values), count, AnyOf<T>{candidates}, negate, marks); });
}
}  // namespace
}  // namespace stoa::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace stoa {
HWY_EXPORT(markInRangeKernel);
HWY_EXPORT(markAnyOfKernel);

void detail::markInRange(PhysicalType type, const void* values, size_t count, const void* bounds, bool negate,
                         UInt8* marks) {
  HWY_DYNAMIC_DISPATCH(markInRangeKernel)(type, values, count, bounds, negate, marks);
}

void markAnyOf(size_t width, const void* values, size_t count, std::span<const UInt64> candidates, bool negate,
               UInt8* marks) {
  HWY_DYNAMIC_DISPATCH(markAnyOfKernel)(width, values, count, candidates, negate, marks);
}
}  // namespace stoa
#endif
