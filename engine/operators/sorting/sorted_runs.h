// Sorted runs of rows, in memory or on disk, and the source that merges them in parallel.
#pragma once
#include <atomic>
#include <optional>
#include "common/vectors/sorting.h"
#include "engine/operators/spilling/spill_space.h"
#include "engine/pipeline/pipeline.h"

namespace stoa {
/// Sorted rows, in pieces of `piece_rows`.
struct SortedRun {
  size_t rows = 0;
  size_t piece_rows = 0;
  // Of a run on disk, on average: a row, and what stays in memory of a piece.
  size_t row_bytes = 0;
  size_t key_bytes = 0;
  Block heads;  ///< The keys of each piece's first row.
  Block resident;
  MemoryCharge pinned;
  /// If there is a file, the pieces are there and not resident.
  std::shared_ptr<const SpillFile> file;
  Buffer<SpillFile::Extent> extents;

  /// Of the pieces from `begin` up to `end`.
  Block read(size_t begin, size_t end) const;
  /// What a merge must hold of this run, two or three times over, whatever range of keys it works on.
  size_t spilledPieceBytes() const { return file ? piece_rows * row_bytes : 0; }
};

/// What the two halves of a sort share. Thread-safe.
class SortedRuns {
 public:
  struct Key {
    size_t position;
    SortOrder order;
  };

  /// Only the first `limit` rows are wanted: what comes after them may be in any order, or missing.
  SortedRuns(std::vector<Key> keys, std::optional<UInt64> limit, SpillSpace& space)
      : keys_(std::move(keys)), limit_(limit), space_(space) {}

  std::span<const Key> keys() const { return keys_; }
  std::optional<UInt64> limit() const { return limit_; }
  SpillSpace& space() const { return space_; }
  void addLane() { ++lanes_; }
  /// What one lane may spend on merging runs on disk. Wide rows leave room for few lanes, which then get more each.
  size_t mergeBytes() const { return space_.bufferBytes(lanes_); }
  /// The block's rows in order, up to the limit. If they are in order already, none is moved.
  Block sort(const Block& block) const;

  /// The key columns of some rows, in memory of their own and at their positions.
  Block keysOf(const Block& block, Rows rows) const;

  /// Keeps the rows in memory, as a run.
  void add(Block sorted) STOA_EXCLUDES(mutex_);
  void add(std::vector<SortedRun> runs) STOA_EXCLUDES(mutex_);
  /// Once memory has run short, and from then on: a run that is in memory, to be written to disk.
  std::optional<Block> takeToSpill() STOA_EXCLUDES(mutex_);
  std::vector<SortedRun> take() STOA_EXCLUDES(mutex_);

 private:
  const std::vector<Key> keys_;
  const std::optional<UInt64> limit_;
  SpillSpace& space_;
  std::atomic<size_t> lanes_ = 0;
  std::atomic<size_t> added_bytes_ = 0;
  std::atomic<bool> spills_ = false;
  Mutex mutex_;
  std::vector<SortedRun> runs_ STOA_GUARDED_BY(mutex_);
};

/// Each morsel is one range of keys, cut from every run.
std::shared_ptr<Source> makeSortedSource(std::shared_ptr<SortedRuns> runs);
}  // namespace stoa
