// The constants of the Native format that its reader and writer share.
#pragma once
#include "common/types/data_type.h"

namespace stoa::native {
/// A column starts with this UInt64 once for each LowCardinality in its type.
constexpr UInt64 kDictionaryVersion = 1;

// The UInt64 before a dictionary. Its low byte is the binary logarithm of a code's size.
constexpr UInt64 kCodeSizeMask = 0xFF;
constexpr UInt64 kHasOwnEntries = 1 << 9;
constexpr UInt64 kReplacesEntries = 1 << 10;

inline size_t countDictionaries(const DataType& type) {
  size_t count = type.isLowCardinality() ? 1 : 0;
  for (const DataType& child : type.children()) count += countDictionaries(child);
  return count;
}
}  // namespace stoa::native
