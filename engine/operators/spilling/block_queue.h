// Blocks that wait for a later pipeline: in memory or, while that is short, on disk.
#pragma once
#include <deque>
#include "engine/operators/spilling/spill_space.h"

namespace stoa {
/// First in, first out. For one thread at a time.
class BlockQueue {
 public:
  explicit BlockQueue(SpillSpace& space) : space_(space) {}

  /// `block` has rows.
  void push(Block block);
  size_t size() const { return entries_.size(); }
  /// May be changed in place, as long as it keeps a row.
  Block& front();
  void pop() { entries_.pop_front(); }

 private:
  struct Entry {
    Block block;  ///< Has no rows while they are on disk.
    SpillFile::Extent extent{};
  };

  SpillSpace& space_;
  std::deque<Entry> entries_;
  size_t pushed_bytes_ = 0;
  std::unique_ptr<SpillFile> file_;
};
}  // namespace stoa
