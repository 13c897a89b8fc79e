// A GROUP BY within each group: for maps, frequencies, and whatever else has a state for each value of a key.
#pragma once
#include <optional>
#include "engine/aggregates/aggregate_registry.h"

namespace stoa {
/// The first argument is the key, and `inner` is given the others. Its results are packed lists of (key, result), in
/// the order of the keys, which are as toValueBytes() gives them.
AggregatePtr byKeyBytes(AggregatePtr inner);

/// The same with the keys decoded: a Map.
TypedAggregate byKey(const DataType& key, const TypedAggregate& inner);

// The parts of such results.
inline const Vector& keysOf(const Vector& maps) { return maps.children()[0].children()[0]; }
inline const Vector& resultsOf(const Vector& maps) { return maps.children()[0].children()[1]; }

/// Takes keys that are UInt32 positions, and makes arrays of `length`, or else as long as their last key needs.
/// The places without a key get the one row of `filler`.
TypedAggregate byPosition(const TypedAggregate& inner, Vector filler, std::optional<UInt32> length = {});
}  // namespace stoa
