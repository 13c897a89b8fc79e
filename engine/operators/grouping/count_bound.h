// Leaves out of a merge the groups whose counts cannot reach a top-N.
#pragma once
#include "engine/operators/grouping/radix_partitions.h"

namespace stoa {
class Aggregation;

/// Adds up the rows' partial counts by hash bin. No group counts more than its bin does, so only the rows in bins that
/// reach `least` have to be kept. `function` is a count, whose state is its number.
void dropLightBins(RowChunks& chunks, const Aggregation& aggregation, size_t function, UInt64 least);
}  // namespace stoa
