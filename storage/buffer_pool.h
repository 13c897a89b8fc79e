// The cache of part footers and of verified, still light-encoded pages.
#pragma once
#include <functional>
#include <memory>
#include "common/types/physical_type.h"

namespace stoa {
class MemoryBudget;

/// Bounded, sharded and thread-safe. An entry is pinned, and so stays in memory, while anyone holds it.
class BufferPool {
 public:
  struct Key {
    UInt64 file;
    UInt64 offset;
    bool operator==(const Key&) const = default;
  };
  struct Entry {
    std::shared_ptr<const void> value;
    size_t bytes = 0;  ///< Counts toward the capacity. The value's own Buffers charge the budget.
  };

  /// Entries are charged to `budget`, the server's, and the pool shrinks when that runs short.
  BufferPool(size_t capacity_bytes, std::shared_ptr<MemoryBudget> budget);
  ~BufferPool();

  /// On a miss calls `load`, holding no lock, with the pool's budget as the current one.
  std::shared_ptr<const void> get(Key key, const std::function<Entry()>& load);
  /// Does not count as a use of the entry.
  bool contains(Key key) const;
  /// Drops unpinned entries, the least useful first, until `bytes` are freed or none is left.
  void shrink(size_t bytes);
  /// Drops all the entries of a file that has been deleted.
  void forget(UInt64 file);
  void setCapacity(size_t capacity_bytes);
  size_t usedBytes() const;
  /// How many entries have had to be loaded so far.
  UInt64 misses() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};
}  // namespace stoa
