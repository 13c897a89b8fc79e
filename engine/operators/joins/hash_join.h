// Joins the blocks of a pipeline with a right side that earlier pipelines have collected.
#pragma once
#include "engine/operators/joins/join_probe.h"
#include "engine/operators/joins/right_side.h"

namespace stoa {
/// Left rows keep their order, and the right rows that stay without a match come after them all. But if the right side
/// was spilled, the left is too, and they are joined a partition at a time.
void probeJoin(Pipeline& left, HashJoin join, std::shared_ptr<const RightSide> right);
}  // namespace stoa
