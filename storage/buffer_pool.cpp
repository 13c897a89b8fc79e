// The buffer pool's shards and its choice of what to evict.
//
// An entry starts on probation, and moves to the main queue if it has been asked for again by the time its turn comes.
// Probation is emptied first, so one pass over a large table cannot flush what is read again and again. A hit only
// bumps a counter.
#include "storage/buffer_pool.h"
#include <array>
#include <list>
#include <map>
#include <vector>
#include "common/memory/memory_budget.h"
#include "metrics/mutex.h"
#include "metrics/profile_events.h"

namespace stoa {
namespace {
constexpr int kShardBits = 5;
constexpr size_t kShards = size_t{1} << kShardBits;
/// What the pool itself spends on an entry, so that the capacity bounds a great many tiny ones too.
constexpr size_t kEntryOverheadBytes = 160;
/// How many turns in the main queue an entry can earn in advance.
constexpr UInt8 kMaxHits = 3;

using Key = BufferPool::Key;
using Pointer = std::shared_ptr<const void>;

/// Values leave a shard by being returned, so that they are freed outside its lock.
class alignas(64) Shard {
 public:
  Pointer find(Key key) STOA_EXCLUDES(mutex_) {
    const LockGuard lock(mutex_);
    const auto found = index_.find({key.file, key.offset});
    if (found == index_.end()) return nullptr;
    Slot& slot = *found->second;
    if (slot.hits < kMaxHits) ++slot.hits;
    return slot.entry.value;
  }

  bool contains(Key key) STOA_EXCLUDES(mutex_) {
    const LockGuard lock(mutex_);
    return index_.contains({key.file, key.offset});
  }

  /// The value now under `key`: another thread's if that came first. Counts a new entry in `used`.
  Pointer insert(Key key, const BufferPool::Entry& entry, std::atomic<size_t>& used) STOA_EXCLUDES(mutex_) {
    Queue fresh{{key, entry}};
    const LockGuard lock(mutex_);
    const auto [found, added] = index_.try_emplace({key.file, key.offset}, fresh.begin());
    if (added) {
      probation_.splice(probation_.end(), fresh);
      used += entry.bytes;
    }
    return found->second->entry.value;
  }

  /// The least useful entry that is not pinned, or an empty one.
  BufferPool::Entry evict() STOA_EXCLUDES(mutex_) {
    const LockGuard lock(mutex_);
    // Probation keeps a tenth of the entries, or new ones would never get the time to prove themselves.
    for (size_t turns = probation_.size(); turns > 0 && probation_.size() * 10 > index_.size(); --turns) {
      if (takeTurn(probation_)) return remove(probation_.begin());
    }
    for (size_t turns = main_.size() * (kMaxHits + 1); turns > 0; --turns) {
      if (takeTurn(main_)) return remove(main_.begin());
    }
    for (auto slot = probation_.begin(); slot != probation_.end(); ++slot) {
      if (!slot->isPinned()) return remove(slot);
    }
    return {};
  }

  std::vector<BufferPool::Entry> removeFile(UInt64 file) STOA_EXCLUDES(mutex_) {
    std::vector<BufferPool::Entry> removed;
    const LockGuard lock(mutex_);
    for (auto next = index_.lower_bound({file, 0}); next != index_.end() && next->first.first == file;) {
      removed.push_back(remove((next++)->second));
    }
    return removed;
  }

 private:
  struct Slot {
    Key key;
    BufferPool::Entry entry;
    UInt8 hits = 0;
    bool in_main = false;

    bool isPinned() const { return entry.value.use_count() > 1; }
  };
  using Queue = std::list<Slot>;

  /// Whether the queue's first entry should go. If not, sends it to the back of the queue that it has earned.
  bool takeTurn(Queue& queue) STOA_REQUIRES(mutex_) {
    Slot& slot = queue.front();
    if (slot.hits == 0 && !slot.isPinned()) return true;
    if (slot.hits > 0) {
      --slot.hits;
      slot.in_main = true;
    }
    Queue& earned = slot.in_main ? main_ : probation_;
    earned.splice(earned.end(), queue, queue.begin());
    return false;
  }

  BufferPool::Entry remove(Queue::iterator slot) STOA_REQUIRES(mutex_) {
    BufferPool::Entry entry = std::move(slot->entry);
    index_.erase({slot->key.file, slot->key.offset});
    (slot->in_main ? main_ : probation_).erase(slot);
    return entry;
  }

  Mutex mutex_;
  /// Ordered, so that a file's entries can be found.
  std::map<std::pair<UInt64, UInt64>, Queue::iterator> index_ STOA_GUARDED_BY(mutex_);
  Queue probation_ STOA_GUARDED_BY(mutex_);
  Queue main_ STOA_GUARDED_BY(mutex_);
};
}  // namespace

struct BufferPool::State {
  std::array<Shard, kShards> shards;
  std::shared_ptr<MemoryBudget> budget;
  std::atomic<size_t> capacity_bytes = 0;
  std::atomic<size_t> used_bytes = 0;
  std::atomic<size_t> next_victim = 0;

  Shard& shardOf(Key key) {
    constexpr UInt64 kGoldenRatio = 0x9E3779B97F4A7C15;
    return shards[((key.file * kGoldenRatio + key.offset) * kGoldenRatio) >> (64 - kShardBits)];
  }
  size_t excessBytes() const {
    const size_t used = used_bytes;
    return used - std::min(used, capacity_bytes.load());
  }
};

BufferPool::BufferPool(size_t capacity_bytes, std::shared_ptr<MemoryBudget> budget)
    : state_(std::make_unique<State>()) {
  state_->capacity_bytes = capacity_bytes;
  state_->budget = std::move(budget);
  if (state_->budget) state_->budget->setReclaimer([this](size_t bytes) { shrink(bytes); });
}

BufferPool::~BufferPool() {
  if (state_->budget) state_->budget->setReclaimer(nullptr);
}

std::shared_ptr<const void> BufferPool::get(Key key, const std::function<Entry()>& load) {
  Shard& shard = state_->shardOf(key);
  if (Pointer value = shard.find(key)) {
    countEvent(ProfileEvent::BufferPoolHits);
    return value;
  }

  countEvent(ProfileEvent::BufferPoolMisses);
  const MemoryScope scope(state_->budget);
  Entry entry = load();
  entry.bytes += kEntryOverheadBytes;
  Pointer value = shard.insert(key, entry, state_->used_bytes);
  shrink(state_->excessBytes());
  return value;
}

bool BufferPool::contains(Key key) const { return state_->shardOf(key).contains(key); }

void BufferPool::shrink(size_t bytes) {
  if (bytes == 0) return;
  size_t shard = state_->next_victim;
  for (size_t freed = 0, fruitless = 0; freed < bytes && fruitless < kShards; ++shard) {
    const Entry victim = state_->shards[shard % kShards].evict();
    state_->used_bytes -= victim.bytes;
    freed += victim.bytes;
    if (victim.bytes > 0) countEvent(ProfileEvent::BufferPoolEvictions);
    fruitless = victim.bytes == 0 ? fruitless + 1 : 0;
  }
  state_->next_victim = shard;
}

void BufferPool::forget(UInt64 file) {
  for (Shard& shard : state_->shards) {
    for (const Entry& entry : shard.removeFile(file)) state_->used_bytes -= entry.bytes;
  }
}

void BufferPool::setCapacity(size_t capacity_bytes) {
  state_->capacity_bytes = capacity_bytes;
  shrink(state_->excessBytes());
}

const std::shared_ptr<MemoryBudget>& BufferPool::budget() const { return state_->budget; }

size_t BufferPool::usedBytes() const { return state_->used_bytes; }
}  // namespace stoa
