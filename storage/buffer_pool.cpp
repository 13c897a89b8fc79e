// The buffer pool's index. A hit locks one shard of it; only misses and evictions lock the order of eviction too.
#include "storage/buffer_pool.h"
#include <array>
#include <map>
#include <vector>
#include "common/memory/memory_budget.h"
#include "metrics/mutex.h"
#include "metrics/profile_events.h"
#include "storage/eviction_order.h"

namespace stoa {
namespace {
constexpr int kShardBits = 5;
/// What the pool itself spends on an entry, so that the capacity bounds a great many tiny ones too.
constexpr size_t kEntryOverheadBytes = 384;

using Pointer = std::shared_ptr<const void>;
using Clock = std::atomic<UInt64>;

void noteUse(PoolSlot& slot, Clock& clock) {
  if (slot.last_user.isCurrent()) return;
  slot.last_user = PoolUser::current();
  slot.use_before = slot.last_use.exchange(clock += slot.entry.bytes);
}

/// Slots leave a shard by being returned, so that they are freed outside the locks.
class alignas(64) Shard {
 public:
  using Index = std::map<PoolSlot::Key, PoolSlot>;
  using Removed = Index::node_type;

  Pointer find(PoolSlot::Key key, Clock& clock) STOA_EXCLUDES(mutex_) {
    const LockGuard lock(mutex_);
    const auto found = index_.find(key);
    if (found == index_.end()) return nullptr;
    noteUse(found->second, clock);
    return found->second.entry.value;
  }

  bool contains(PoolSlot::Key key) STOA_EXCLUDES(mutex_) {
    const LockGuard lock(mutex_);
    return index_.contains(key);
  }

  /// The key must be new.
  PoolSlot& insert(PoolSlot::Key key, const BufferPool::Entry& entry, Clock& clock) STOA_EXCLUDES(mutex_) {
    const LockGuard lock(mutex_);
    PoolSlot& slot = index_[key];
    slot.key = key;
    slot.entry = entry;
    noteUse(slot, clock);
    return slot;
  }

  Removed remove(PoolSlot::Key key) STOA_EXCLUDES(mutex_) {
    const LockGuard lock(mutex_);
    return index_.extract(key);
  }

  void removeFile(UInt64 file, std::vector<Removed>& removed) STOA_EXCLUDES(mutex_) {
    const LockGuard lock(mutex_);
    for (auto next = index_.lower_bound({file, 0}); next != index_.end() && next->first.first == file;) {
      removed.push_back(index_.extract(next++));
    }
  }

 private:
  Mutex mutex_;
  /// Ordered, so that a file's entries can be found.
  Index index_ STOA_GUARDED_BY(mutex_);
};
}  // namespace

struct BufferPool::State {
  std::array<Shard, size_t{1} << kShardBits> shards;
  alignas(64) Clock clock = 0;
  alignas(64) std::shared_ptr<MemoryBudget> budget;
  std::atomic<size_t> capacity_bytes = 0;
  std::atomic<size_t> used_bytes = 0;
  std::atomic<UInt64> misses = 0;
  /// Held to add a slot to a shard or to remove one, and taken before the shard's.
  Mutex mutex;
  EvictionOrder order STOA_GUARDED_BY(mutex);

  Shard& shardOf(PoolSlot::Key key) {
    constexpr UInt64 kGoldenRatio = 0x9E3779B97F4A7C15;
    return shards[((key.first * kGoldenRatio + key.second) * kGoldenRatio) >> (64 - kShardBits)];
  }

  size_t excessBytes() const {
    const size_t used = used_bytes;
    return used - std::min(used, capacity_bytes.load());
  }

  /// The value now under `key`: another thread's if that came first.
  Pointer insert(PoolSlot::Key key, const Entry& entry) STOA_EXCLUDES(mutex) {
    const LockGuard lock(mutex);
    if (Pointer value = shardOf(key).find(key, clock)) return value;
    order.add(shardOf(key).insert(key, entry, clock));
    used_bytes += entry.bytes;
    return entry.value;
  }

  Shard::Removed evict() STOA_EXCLUDES(mutex) {
    const LockGuard lock(mutex);
    const PoolSlot* victim = order.takeVictim(clock);
    if (!victim) return {};
    used_bytes -= victim->entry.bytes;
    Shard::Removed removed = shardOf(victim->key).remove(victim->key);
    order.rememberEvicted(removed.mapped());
    return removed;
  }
};

BufferPool::BufferPool(size_t capacity_bytes, std::shared_ptr<MemoryBudget> budget)
    : state_(std::make_unique<State>()) {
  state_->capacity_bytes = capacity_bytes;
  state_->budget = std::move(budget);
  if (state_->budget)
    state_->budget->setCache({[this] { return usedBytes(); }, [this](size_t bytes) { shrink(bytes); }});
}

BufferPool::~BufferPool() {
  if (state_->budget) state_->budget->setCache({});
}

std::shared_ptr<const void> BufferPool::get(Key key, const std::function<Entry()>& load) {
  const PoolSlot::Key slot_key{key.file, key.offset};
  if (Pointer value = state_->shardOf(slot_key).find(slot_key, state_->clock)) {
    countEvent(ProfileEvent::BufferPoolHits);
    return value;
  }

  countEvent(ProfileEvent::BufferPoolMisses);
  ++state_->misses;
  Entry entry;
  {
    const MemoryScope scope(state_->budget);
    entry = load();
  }
  entry.bytes += kEntryOverheadBytes;
  Pointer value = state_->insert(slot_key, entry);
  shrink(state_->excessBytes());
  return value;
}

bool BufferPool::contains(Key key) const {
  const PoolSlot::Key slot_key{key.file, key.offset};
  return state_->shardOf(slot_key).contains(slot_key);
}

void BufferPool::shrink(size_t bytes) {
  for (size_t freed = 0; freed < bytes;) {
    const Shard::Removed victim = state_->evict();
    if (!victim) return;
    freed += victim.mapped().entry.bytes;
    countEvent(ProfileEvent::BufferPoolEvictions);
  }
}

void BufferPool::forget(UInt64 file) {
  std::vector<Shard::Removed> removed;
  const LockGuard lock(state_->mutex);
  for (Shard& shard : state_->shards) shard.removeFile(file, removed);
  for (const Shard::Removed& slot : removed) {
    state_->order.remove(slot.mapped());
    state_->used_bytes -= slot.mapped().entry.bytes;
  }
}

void BufferPool::setCapacity(size_t capacity_bytes) {
  state_->capacity_bytes = capacity_bytes;
  shrink(state_->excessBytes());
}

size_t BufferPool::usedBytes() const { return state_->used_bytes; }
UInt64 BufferPool::misses() const { return state_->misses; }
}  // namespace stoa
