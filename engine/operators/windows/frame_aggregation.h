// Computes an aggregate function over every row's frame.
#pragma once
#include <span>
#include "engine/aggregates/aggregate_function.h"
#include "engine/operators/windows/frames.h"

namespace stoa {
/// Takes time in proportion to the rows, however wide the frames are, unless the function keepsRows(), or is DISTINCT
/// and the frames slide.
Vector aggregateFrames(const BoundAggregate& aggregate, std::span<const Vector> arguments, RowRanges frames);
}  // namespace stoa
