// The sink of ORDER BY, with or without a limit.
#pragma once
#include "engine/operators/sorting/sorted_runs.h"

namespace stoa {
class TopThreshold;

/// Each lane sorts its own runs. With a `threshold`, which needs a limit, a lane keeps only its best rows: a top-N.
std::shared_ptr<Sink> makeSortSink(std::shared_ptr<SortedRuns> runs, std::shared_ptr<TopThreshold> threshold);
}  // namespace stoa
