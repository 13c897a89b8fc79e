#include "common/scheduler/chunk_queue.h"
#include <utility>

namespace stoa {
namespace {
/// Calls the waker that it is given at the end of its scope. Declared before a lock, it does so with the lock free.
struct WakeLater {
  WakeLater() = default;
  WakeLater(const WakeLater&) = delete;
  WakeLater& operator=(const WakeLater&) = delete;
  ~WakeLater() {
    if (waker) waker();
  }
  Waker waker;
};

/// Chunks without bytes take memory too.
size_t weightOf(const Chunk& chunk) { return chunk.bytes.size() + sizeof(Chunk); }
}  // namespace

bool ChunkQueue::hasRoom(const Waker& wake) {
  const LockGuard lock(mutex_);
  if (bytes_ < capacity_bytes_) return true;
  producer_ = wake;
  return false;
}

void ChunkQueue::push(Chunk chunk) {
  WakeLater consumer;
  const LockGuard lock(mutex_);
  if (aborted_) return;
  bytes_ += weightOf(chunk);
  chunks_.push_back(std::move(chunk));
  consumer.waker.swap(consumer_);
}

void ChunkQueue::finish() {
  WakeLater consumer;
  const LockGuard lock(mutex_);
  finished_ = true;
  consumer.waker.swap(consumer_);
}

void ChunkQueue::abort(Error reason) {
  WakeLater consumer;
  WakeLater producer;
  const LockGuard lock(mutex_);
  if (!aborted_) aborted_ = std::move(reason);
  chunks_.clear();
  bytes_ = 0;
  consumer.waker.swap(consumer_);
  producer.waker.swap(producer_);
}

bool ChunkQueue::isAborted() const {
  const LockGuard lock(mutex_);
  return aborted_.has_value();
}

ChunkQueue::Status ChunkQueue::pop(Chunk& chunk, const Waker& wake) {
  WakeLater producer;
  const LockGuard lock(mutex_);
  if (aborted_) throw Error(*aborted_);
  if (chunks_.empty()) {
    if (finished_) return Status::Finished;
    consumer_ = wake;
    return Status::Blocked;
  }
  chunk = std::move(chunks_.front());
  chunks_.pop_front();
  bytes_ -= weightOf(chunk);
  if (bytes_ < capacity_bytes_) producer.waker.swap(producer_);
  return Status::Ready;
}
}  // namespace stoa
