// Sorted blocks, and the source that merges them in parallel.
#pragma once
#include <optional>
#include "common/vectors/sorting.h"
#include "engine/pipeline/pipeline.h"

namespace stoa {
/// What the two halves of a sort share. Thread-safe.
class SortedRuns {
 public:
  struct Key {
    size_t position;
    SortOrder order;
  };

  /// Only the first `limit` rows are wanted.
  SortedRuns(std::vector<Key> keys, std::optional<UInt64> limit) : keys_(std::move(keys)), limit_(limit) {}

  std::span<const Key> keys() const { return keys_; }
  std::optional<UInt64> limit() const { return limit_; }
  /// The block's row numbers in order, up to the limit.
  Selection order(const Block& block) const;

  void add(Block run) STOA_EXCLUDES(mutex_);
  std::vector<Block> take() STOA_EXCLUDES(mutex_);

 private:
  const std::vector<Key> keys_;
  const std::optional<UInt64> limit_;
  Mutex mutex_;
  std::vector<Block> runs_ STOA_GUARDED_BY(mutex_);
};

/// Each morsel is one range of keys, cut from every run.
std::shared_ptr<Source> makeSortedSource(std::shared_ptr<SortedRuns> runs);
}  // namespace stoa
