// Rows on disk, split by the hash of their keys, so that each partition can be grouped or joined on its own.
#pragma once
#include "engine/operators/grouping/key_layout.h"
#include "engine/operators/spilling/spill_space.h"
#include "metrics/mutex.h"

namespace stoa {
/// Thread-safe.
class PartitionedSpill {
 public:
  static constexpr unsigned kBits = 8;
  static constexpr size_t kPartitions = size_t{1} << kBits;

  /// Keeps the columns at the positions `keys` and `others`. They come back in the same positions. The partition is the
  /// bits of the hash after the `bits_taken` highest.
  PartitionedSpill(SpillSpace& space, KeyLayout layout, std::vector<size_t> keys, std::span<const size_t> others,
                   unsigned bits_taken = 0);

  /// For one lane. A partition keeps the order of one writer's rows.
  class Writer {
   public:
    explicit Writer(PartitionedSpill& spill) : spill_(spill), file_(std::make_shared<SpillFile>(spill.space_)) {}
    void add(const Block& block);
    /// Call it last.
    void flush();

   private:
    PartitionedSpill& spill_;
    const std::shared_ptr<SpillFile> file_;
    std::vector<Block> blocks_;
    Buffer<UInt8> partitions_;  ///< Of the rows of `blocks_`.
    size_t bytes_ = 0;
  };

  struct Piece {
    std::shared_ptr<const SpillFile> file;
    SpillFile::Extent extent;
  };
  bool empty() const STOA_EXCLUDES(mutex_);
  /// Once for each partition, after the writers have flushed.
  std::vector<Piece> take(size_t partition) STOA_EXCLUDES(mutex_);
  Block read(const Piece& piece) const;

 private:
  SpillSpace& space_;
  const KeyLayout layout_;
  const std::vector<size_t> keys_;
  const unsigned shift_;
  std::vector<size_t> kept_;  ///< Ascending.
  mutable Mutex mutex_;
  std::vector<std::vector<Piece>> pieces_ STOA_GUARDED_BY(mutex_);
};
}  // namespace stoa
