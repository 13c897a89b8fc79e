// Compares numbers with constants at the numbers' own width, with the widest instructions that the CPU has.
// Each function writes one byte a value, 1 or 0, flipped if `negate`, and touches nothing beyond its arrays.
#pragma once
#include <span>
#include "common/types/physical_type.h"

namespace stoa {
namespace detail {
void markInRange(PhysicalType type, const void* values, size_t count, const void* bounds, bool negate, UInt8* marks);
}  // namespace detail

/// Marks the values from `low` to `high`, both included. For integers, `low` is at most `high`.
template <class T>
void markInRange(std::span<const T> values, T low, T high, bool negate, UInt8* marks) {
  const T bounds[] = {low, high};
  detail::markInRange(physicalTypeOf<T>(), values.data(), values.size(), bounds, negate, marks);
}

/// Marks the values, each `width` bytes, whose bits are those of a candidate. Takes time for each candidate.
void markAnyOf(size_t width, const void* values, size_t count, std::span<const UInt64> candidates, bool negate,
               UInt8* marks);
}  // namespace stoa
