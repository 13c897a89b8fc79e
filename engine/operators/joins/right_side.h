// Collects the right side of a join: in its table or, once memory is short, all of it on disk.
#pragma once
#include "engine/operators/joins/join_table.h"
#include "engine/operators/spilling/partitioned_spill.h"

namespace stoa {
struct RightSide {
  /// It does not spill without a space.
  RightSide(JoinTable::Options options, SpillSpace* spill_space);

  /// For rows of either side.
  std::shared_ptr<PartitionedSpill> makeSpill(std::vector<size_t> keys, std::span<const size_t> others) const;

  SpillSpace* const space;
  const std::shared_ptr<JoinTable> table;  ///< Empty if the rows are spilled.
  const std::shared_ptr<PartitionedSpill> spill;
};

std::shared_ptr<Sink> makeRightSideSink(std::shared_ptr<RightSide> side);
}  // namespace stoa
