// The least and the greatest of many integers.
#pragma once
#include "common/types/physical_type.h"

namespace stoa {
/// Signed values are sign-extended, so that `max - min` is their distance whatever the type.
struct Extremes {
  UInt64 min;
  UInt64 max;
};

/// `count` is at least 1.
Extremes findExtremes(PhysicalType type, const void* values, size_t count);
}  // namespace stoa
