// Gathers all of a group's values, for functions that need to see them together.
#pragma once
#include "engine/aggregates/aggregate_registry.h"

namespace stoa {
/// Its results are lists of each group's first `limit` values of `type`, in the order met.
AggregatePtr collectValues(const DataType& type, UInt64 limit = UINT64_MAX);

/// Its results are tuples of such lists, one for each of the first arguments, which have these types.
AggregatePtr collectColumns(std::span<const DataType> types, UInt64 limit = UINT64_MAX);
}  // namespace stoa
