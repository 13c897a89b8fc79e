// The ways to round down that toStartOfInterval shares with the functions for one unit.
#pragma once
#include "engine/functions/dates/time_argument.h"

namespace stoa {
/// The first day of the last multiple of `months`, counted from January of `origin_year`, that is not after `day`.
Int32 startOfMonths(Int32 day, Int64 months, Int32 origin_year = 0);

/// Steps of `step` seconds on the wall clock, from midnight.
BoundFunction startOfClockSteps(const TimeArgument& argument, const DataType& result, Int64 step);
}  // namespace stoa
