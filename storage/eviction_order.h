// The buffer pool's choice of what to evict.
#pragma once
#include <atomic>
#include <map>
#include "storage/buffer_pool.h"

namespace stoa {
/// A query, known by its memory budget. However often it comes back to an entry, that is one use.
class PoolUser {
 public:
  static PoolUser current();
  /// Work outside any query is never the same.
  bool isCurrent() const;

 private:
  std::weak_ptr<MemoryBudget> budget_;
};

/// An entry of the pool. Times are on the pool's clock, which counts the bytes of the entries that have been used.
struct PoolSlot {
  using Key = std::pair<UInt64, UInt64>;
  using Queue = std::multimap<UInt64, PoolSlot*>;

  Key key;
  BufferPool::Entry entry;
  // A hit only sets these three. The first is guarded by the pool's index.
  PoolUser last_user;
  std::atomic<UInt64> last_use = 0;
  std::atomic<UInt64> use_before = 0;  ///< By another query than the last; 0 if there was none.

  Queue::iterator place;
  bool is_protected = false;
};

/// New entries queue on probation, which has about a tenth of the bytes. The rest is protected: once that is full, an
/// entry gets in only by being used twice since the one that it replaces was used, and soon enough for the pool to have
/// spanned the gap. So no scan that is larger than the pool flushes it, even if it is repeated. The last uses of
/// evicted entries are remembered, so that a new working set gets in on its second pass. Not thread-safe.
class EvictionOrder {
 public:
  void add(PoolSlot& slot);
  void remove(PoolSlot& slot);
  /// Removes the least useful slot that is not pinned. Null if there is none.
  PoolSlot* takeVictim(UInt64 now);
  /// For a victim that no hit can reach any more.
  void rememberEvicted(const PoolSlot& slot);

 private:
  struct LastUse {
    UInt64 time;
    PoolUser user;
  };

  PoolSlot* chooseVictim(UInt64 now);
  PoolSlot* firstUnpinned(PoolSlot::Queue& queue, UInt64 now);
  bool replaces(const PoolSlot& candidate, const PoolSlot& rival, UInt64 now) const;
  void protect(PoolSlot& slot);

  PoolSlot::Queue probation_;
  /// By last use, as of when each was last looked at. Those that only one query has used come first.
  PoolSlot::Queue protected_;
  size_t bytes_ = 0;
  size_t protected_bytes_ = 0;
  /// The last uses of evicted entries: the newer generation, and the older.
  std::map<PoolSlot::Key, LastUse> evicted_[2];
};
}  // namespace stoa
