// Aggregates the spilled input of one partition, and puts it with the groups that stayed in memory.
#pragma once
#include "engine/operators/grouping/aggregation.h"
#include "engine/pipeline/pipeline.h"

namespace stoa {
/// All the rows that there are of some groups, still to be merged.
struct PartialGroups {
  RowChunks chunks;
  Owner memory;                                       ///< What their keys and states point into.
  unsigned bits_taken = Aggregation::kPartitionBits;  ///< The highest bits of their hashes, which may all be the same.
};

/// Yields what `merge` makes of the partition's groups, which it is given in as many pieces as memory calls for.
/// `aggregation` must outlive the morsel.
std::unique_ptr<Morsel> mergeWithSpilled(const Aggregation& aggregation, size_t partition, RowChunks resident,
                                         std::function<std::unique_ptr<Morsel>(PartialGroups)> merge);
}  // namespace stoa
