// Joins one partition of two sides that are on disk.
#pragma once
#include "engine/operators/joins/join_probe.h"
#include "engine/operators/joins/right_side.h"

namespace stoa {
/// A partition that does not fit in memory is split again. If that cannot help, because its right rows share a key or
/// the join has none, they are taken a stretch at a time, and the left rows are read once for each.
/// `join` and `right` must outlive the morsel.
std::unique_ptr<Morsel> joinSpilled(const HashJoin& join, const RightSide& right,
                                    std::shared_ptr<const PartitionedSpill> left, size_t partition);
}  // namespace stoa
