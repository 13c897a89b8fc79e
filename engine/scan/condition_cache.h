// The query condition cache: which granules are known to hold no row that passes a condition.
#pragma once
#include <array>
#include <deque>
#include <unordered_map>
#include "engine/catalog/merge_tree_view.h"
#include "engine/catalog/table_reader.h"
#include "metrics/shared_mutex.h"

namespace stoa {
/// Parts never change and their ids are never reused, so nothing here goes stale. Bounded: the oldest entries go
/// first. Looking up takes a shard's lock shared, and only adding an entry takes it exclusively. Thread-safe.
class ConditionCache {
 public:
  /// A 128-bit hash of all that a condition's result depends on.
  using Condition = std::array<UInt64, 2>;

  /// One bit for each granule of a part. Bits are set without a lock, and never cleared.
  class Granules {
   public:
    explicit Granules(size_t count) : words_((count + 63) / 64) {}
    bool isEmpty(size_t granule) const {
      return (words_[granule / 64].load(std::memory_order_relaxed) >> (granule % 64)) & 1;
    }
    void markEmpty(size_t granule) {
      words_[granule / 64].fetch_or(UInt64{1} << (granule % 64), std::memory_order_relaxed);
    }
    size_t bytes() const { return words_.size() * sizeof(UInt64); }

   private:
    std::vector<std::atomic<UInt64>> words_;
  };

  /// Of the request's filters; nothing if there are none, or they might give another answer next time.
  static std::optional<Condition> conditionOf(const ScanRequest& request, const MergeTreeView& view);

  /// Adds an entry with no bit set if there is none.
  std::shared_ptr<Granules> find(UInt64 part, size_t granules, const Condition& condition);
  void setCapacity(size_t capacity_bytes) { capacity_bytes_ = capacity_bytes; }
  void clear();

 private:
  struct Key {
    UInt64 part;
    Condition condition;
    bool operator==(const Key&) const = default;
  };
  struct KeyHash {
    size_t operator()(const Key& key) const;
  };
  struct alignas(64) Shard {
    SharedMutex mutex;
    std::unordered_map<Key, std::shared_ptr<Granules>, KeyHash> entries STOA_GUARDED_BY(mutex);
    std::deque<Key> ages STOA_GUARDED_BY(mutex);  ///< The oldest first.
    size_t bytes STOA_GUARDED_BY(mutex) = 0;
  };

  std::atomic<size_t> capacity_bytes_ = 0;
  std::array<Shard, 16> shards_;
};
}  // namespace stoa
