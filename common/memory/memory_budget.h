// Memory accounting: the server's budget, and under it one for each query.
#pragma once
#include <atomic>
#include <cstddef>
#include <functional>
#include <memory>
#include <string>

namespace stoa {
/// Counts bytes against a limit, and against its parent's. Thread-safe.
class MemoryBudget {
 public:
  /// `setting` names the limit in errors. A limit of 0 means none.
  MemoryBudget(std::string setting, size_t limit_bytes, std::shared_ptr<MemoryBudget> parent = nullptr);

  /// Throws MEMORY_LIMIT_EXCEEDED, with nothing charged, if the bytes do not fit even after reclaiming.
  void charge(size_t bytes);
  void release(size_t bytes) noexcept;

  size_t usedBytes() const { return used_.load(std::memory_order_relaxed); }
  size_t peakBytes() const { return peak_.load(std::memory_order_relaxed); }
  void setLimit(size_t limit_bytes) { limit_.store(limit_bytes, std::memory_order_relaxed); }
  /// The tightest limit of this budget and its parents; SIZE_MAX if there is none.
  size_t effectiveLimit() const;
  /// Whether this budget or a parent is nearly used up, so that operators should trade speed for memory.
  bool underPressure() const;
  /// What could still be charged once the cache has given way, if only this share of each limit might be used.
  size_t roomBytes(double share = 1) const;

  /// Memory that is charged here, and is asked to shrink before a charge fails.
  struct Cache {
    std::function<size_t()> used_bytes;
    std::function<void(size_t)> shrink;
  };
  /// Set it while nothing is being charged.
  void setCache(Cache cache) { cache_ = std::move(cache); }
  /// Has the cache of this budget, or of a parent, free that much if it can.
  void shrinkCache(size_t bytes) const;
  /// Notes that so much of the cache cannot give way until unpin(). Refuses beyond half of any limit.
  bool tryPin(size_t bytes);
  void unpin(size_t bytes) noexcept;

  /// The budget that this thread's allocations are charged to; null outside every MemoryScope.
  static const std::shared_ptr<MemoryBudget>& current();

 private:
  void chargeOwn(size_t bytes);

  const std::string setting_;
  const std::shared_ptr<MemoryBudget> parent_;
  Cache cache_;
  std::atomic<size_t> limit_;
  alignas(64) std::atomic<size_t> used_ = 0;
  std::atomic<size_t> peak_ = 0;
  std::atomic<size_t> pinned_ = 0;
};

/// Makes a budget this thread's current one for a scope.
class MemoryScope {
 public:
  explicit MemoryScope(std::shared_ptr<MemoryBudget> budget);
  ~MemoryScope();
  MemoryScope(const MemoryScope&) = delete;
  MemoryScope& operator=(const MemoryScope&) = delete;

 private:
  std::shared_ptr<MemoryBudget> outer_;
};

/// Bytes held against the budget that was current when they were first asked for, until destruction.
/// For memory that no Buffer or Arena holds.
class MemoryCharge {
 public:
  MemoryCharge() = default;
  explicit MemoryCharge(size_t bytes) { resize(bytes); }
  MemoryCharge(MemoryCharge&& other) noexcept;
  MemoryCharge& operator=(MemoryCharge&& other) noexcept;
  ~MemoryCharge();

  void resize(size_t bytes);
  size_t bytes() const { return bytes_; }

 private:
  std::shared_ptr<MemoryBudget> budget_;
  size_t bytes_ = 0;
};
}  // namespace stoa
