// Puts the blocks that lanes make in parallel back in source order.
#pragma once
#include <deque>
#include <functional>
#include <map>
#include "common/vectors/vector.h"
#include "metrics/mutex.h"

namespace stoa {
/// Whichever lane brings the next block in order passes it on, and then those that waited for it. Thread-safe.
class Gate {
 public:
  /// `pass` gets the blocks one at a time. `wake` is called when a lane that was held back may go on.
  Gate(size_t max_waiting_blocks, std::function<void(Block)> pass, std::function<void()> wake);

  /// Whether the lane that has morsel `sequence` may make a block now.
  bool admits(UInt64 sequence) STOA_EXCLUDES(mutex_);
  void push(UInt64 sequence, Block block) STOA_EXCLUDES(mutex_);
  void endMorsel(UInt64 sequence) STOA_EXCLUDES(mutex_);

 private:
  struct Waiting {
    std::deque<Block> blocks;
    bool ended = false;
  };
  void drain() STOA_EXCLUDES(mutex_);
  bool takeNext(Block& block) STOA_REQUIRES(mutex_);

  const size_t max_waiting_blocks_;
  const std::function<void(Block)> pass_;
  const std::function<void()> wake_;
  Mutex mutex_;
  std::map<UInt64, Waiting> waiting_ STOA_GUARDED_BY(mutex_);
  size_t waiting_blocks_ STOA_GUARDED_BY(mutex_) = 0;
  UInt64 head_ STOA_GUARDED_BY(mutex_) = 0;  ///< The morsel whose turn it is.
  bool draining_ STOA_GUARDED_BY(mutex_) = false;
  bool holds_back_ STOA_GUARDED_BY(mutex_) = false;
};
}  // namespace stoa
