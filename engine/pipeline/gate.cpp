#include "engine/pipeline/gate.h"
#include <utility>

namespace stoa {
Gate::Gate(size_t max_waiting_blocks, std::function<void(Block)> pass, std::function<void()> wake)
    : max_waiting_blocks_(max_waiting_blocks), pass_(std::move(pass)), wake_(std::move(wake)) {}

bool Gate::admits(UInt64 sequence) {
  const LockGuard lock(mutex_);
  if (waiting_blocks_ < max_waiting_blocks_ || (sequence == head_ && !draining_)) return true;
  holds_back_ = true;
  return false;
}

void Gate::push(UInt64 sequence, Block block) {
  {
    const LockGuard lock(mutex_);
    waiting_[sequence].blocks.push_back(std::move(block));
    ++waiting_blocks_;
    if (std::exchange(draining_, true)) return;
  }
  drain();
}

void Gate::endMorsel(UInt64 sequence) {
  {
    const LockGuard lock(mutex_);
    waiting_[sequence].ended = true;
    if (std::exchange(draining_, true)) return;
  }
  drain();
}

void Gate::drain() {
  for (bool found = true; found;) {
    Block block;
    bool wake = false;
    {
      const LockGuard lock(mutex_);
      draining_ = found = takeNext(block);
      wake = std::exchange(holds_back_, false);
    }
    if (wake) wake_();
    if (found) pass_(std::move(block));
  }
}

bool Gate::takeNext(Block& block) {
  while (!waiting_.empty() && waiting_.begin()->first == head_) {
    Waiting& morsel = waiting_.begin()->second;
    if (!morsel.blocks.empty()) {
      block = std::move(morsel.blocks.front());
      morsel.blocks.pop_front();
      --waiting_blocks_;
      return true;
    }
    if (!morsel.ended) break;
    waiting_.erase(waiting_.begin());
    ++head_;
  }
  return false;
}
}  // namespace stoa
