// Gathers all of a group's values, for functions that need to see them together.
#pragma once
#include "engine/aggregates/aggregate_registry.h"

namespace stoa {
/// Its results are lists of each group's first `limit` values of `type`, in the order met.
AggregatePtr collectValues(const DataType& type, UInt64 limit = UINT64_MAX);

/// Gives `inner` each distinct tuple of `arguments` once per group. It keeps every value until the end, so it is only
/// for what the aggregation operator cannot deduplicate itself: the elements of arrays.
AggregatePtr overDistinctValues(AggregatePtr inner, std::vector<DataType> arguments);
}  // namespace stoa
