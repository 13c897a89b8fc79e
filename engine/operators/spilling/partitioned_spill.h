// Rows on disk, split by the hash of their keys, so that each partition can be grouped or joined on its own.
#pragma once
#include <deque>
#include "engine/operators/grouping/key_layout.h"
#include "engine/operators/spilling/spill_space.h"
#include "metrics/mutex.h"

namespace stoa {
/// Which bits of a hash choose a partition: `count` of them, after the `taken` highest.
struct HashBits {
  static constexpr unsigned kMaxCount = 8;
  unsigned taken = 0;
  unsigned count = kMaxCount;

  size_t partitions() const { return size_t{1} << count; }
  unsigned shift() const { return 64 - taken - count; }
  size_t partitionOf(UInt64 hash) const { return (hash >> shift()) & (partitions() - 1); }
};

/// Thread-safe. It is read only while no writer is at work.
class PartitionedSpill {
 public:
  /// Keeps the columns at the positions `keys` and `others`. They come back in the same positions.
  PartitionedSpill(SpillSpace& space, KeyLayout layout, std::vector<size_t> keys, std::span<const size_t> others,
                   HashBits bits = {});

  /// For one lane. A partition keeps the order of one writer's rows.
  class Writer {
   public:
    explicit Writer(PartitionedSpill& spill) : spill_(spill) {}
    void add(const Block& block);
    /// Makes all that was added readable.
    void flush();

   private:
    PartitionedSpill& spill_;
    std::shared_ptr<SpillFile> file_;
    std::vector<Block> blocks_;
    Buffer<UInt8> partitions_;  ///< Of the rows of `blocks_`.
    size_t bytes_ = 0;
  };

  /// Yields one partition's rows.
  class Reader {
   public:
    Reader(const PartitionedSpill& spill, size_t partition) : spill_(&spill), partition_(partition) {}
    /// Returns false at the end. The block has rows.
    bool next(Block& block);

   private:
    const PartitionedSpill* spill_;
    size_t partition_;
    size_t next_stripe_ = 0;
  };

  struct Size {
    size_t rows = 0;
    size_t bytes = 0;  ///< Roughly, in memory.
  };
  bool empty() const STOA_EXCLUDES(mutex_) { return stripeAt(0) == nullptr; }
  Size sizeOf(size_t partition) const STOA_EXCLUDES(mutex_);
  SpillSpace& space() const { return space_; }
  const KeyLayout& layout() const { return layout_; }
  HashBits bits() const { return bits_; }
  /// Writes one partition's rows again, split by `count` further bits.
  std::shared_ptr<const PartitionedSpill> split(size_t partition, unsigned count) const;

 private:
  /// A block of each partition that had rows, one after another.
  struct Stripe {
    std::shared_ptr<const SpillFile> file;
    Buffer<UInt64> offsets;  ///< Partition i lies from [i] to [i + 1].
  };
  void addStripe(const Block& all, std::span<const Rows> rows, size_t row_bytes, const std::shared_ptr<SpillFile>& file)
      STOA_EXCLUDES(mutex_);
  /// Null past the last.
  const Stripe* stripeAt(size_t index) const STOA_EXCLUDES(mutex_);

  SpillSpace& space_;
  const KeyLayout layout_;
  const std::vector<size_t> keys_;
  const HashBits bits_;
  std::vector<size_t> kept_;  ///< Ascending.
  mutable Mutex mutex_;
  std::deque<Stripe> stripes_ STOA_GUARDED_BY(mutex_);
  std::vector<Size> sizes_ STOA_GUARDED_BY(mutex_);
};
}  // namespace stoa
