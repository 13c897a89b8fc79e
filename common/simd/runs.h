// Finds runs of equal values, and repeats values to fill runs.
#pragma once
#include "common/types/physical_type.h"

namespace stoa {
/// Sets to 1 the mark of each value, of `width` bytes up to 16, whose bits differ from those of the one before it.
/// Leaves the other marks as they are.
void markChanges(size_t width, const void* values, size_t count, UInt8* marks);

/// Writes `count` values of `width` bytes, up to 8. The first is `values[0]`, and the next of `values` begins at each
/// later row whose bit is set in `starts`. `values` and `out` lie in Buffers, whose padding is used.
void expandRuns(size_t width, const void* values, const UInt8* starts, size_t count, void* out);
}  // namespace stoa
