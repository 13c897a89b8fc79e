// What a source can add to the morsels that it takes from another.
#pragma once
#include <atomic>
#include "engine/pipeline/pipeline.h"

namespace stoa {
/// Has `change` see each block of `morsel` that has rows.
std::unique_ptr<Morsel> changeBlocks(std::unique_ptr<Morsel> morsel, std::function<void(Block&)> change);

/// Lets a source hold back later morsels until earlier ones have ended. Outlives the morsels that it counts.
class RunningMorsels {
 public:
  /// Counts `morsel` until it is destroyed. The last to go calls its `wake`.
  std::unique_ptr<Morsel> add(std::unique_ptr<Morsel> morsel, Waker wake);
  bool any() const { return count_ > 0; }

 private:
  std::atomic<size_t> count_ = 0;
};
}  // namespace stoa
