// Merges an aggregation's partitions in parallel, and yields its groups.
#pragma once
#include "engine/pipeline/pipeline.h"

namespace stoa {
class Aggregation;
class TopThreshold;

/// Blocks hold the keys, then the functions' results. With a `threshold` on the column at `threshold_column`, the other
/// columns are computed only for groups that can reach the top.
std::shared_ptr<Source> makeGroupSource(std::shared_ptr<Aggregation> aggregation,
                                        std::shared_ptr<const TopThreshold> threshold = nullptr,
                                        size_t threshold_column = 0);
}  // namespace stoa
