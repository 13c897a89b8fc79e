// How many lanes a pipeline may run at once. Each needs memory of its own, so there are fewer while that is short.
#pragma once
#include <atomic>
#include "common/vectors/vector.h"

namespace stoa {
/// Counts the lanes, beginning with one. Thread-safe.
class LaneLimit {
 public:
  /// A lane is started only if there is this much room for it, or more if its blocks are large.
  static constexpr size_t kMinLaneBytes = size_t{32} << 20;

  LaneLimit(const MemoryBudget& memory, size_t wanted_lanes);

  /// Told of the blocks that lanes hold, empty ones too.
  void noteBlock(const Block& block);
  /// Counts one more lane, if it is wanted and there is room.
  bool admit();
  /// Whether admit() has refused a lane that is wanted, or one was dismissed. Then it is worth asking again.
  bool holdsBack() const { return holds_back_.load(std::memory_order_relaxed); }
  /// Counts one lane less, if there are far too many. By one thread at a time.
  bool dismiss();

 private:
  /// SIZE_MAX if memory is ample.
  size_t roomIfTight();

  const MemoryBudget& memory_;
  const size_t wanted_lanes_;
  std::atomic<size_t> lanes_ = 1;
  /// A sink keeps something of each lane that it has had, so they may not come and go for ever.
  std::atomic<Int64> admissions_left_;
  std::atomic<size_t> lane_bytes_ = 0;  ///< Measured only while memory is tight.
  std::atomic<bool> is_tight_ = false;
  std::atomic<bool> holds_back_ = false;
};

/// The most rows that a source should put in a block, so that one lane fits in the current budget.
size_t affordableBlockRows();
}  // namespace stoa
