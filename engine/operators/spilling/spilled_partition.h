// The rows that several spills hold for one partition, which can be split again until they fit in memory.
#pragma once
#include "engine/operators/spilling/partitioned_spill.h"
#include "engine/pipeline/pipeline.h"

namespace stoa {
class SpilledPartition {
 public:
  using Spills = std::vector<std::shared_ptr<const PartitionedSpill>>;

  /// The `inputs`, at least one, are split by the same bits of the same hash.
  SpilledPartition(Spills inputs, size_t number) : inputs_(std::move(inputs)), number_(number) {}

  PartitionedSpill::Size sizeOf(size_t input) const { return inputs_[input]->sizeOf(number_); }
  /// The most that a hash table of all the inputs' rows would take, with so many words for each.
  size_t tableBytes(size_t row_words) const;
  /// The reader must not outlive this.
  PartitionedSpill::Reader read(size_t input) const { return {*inputs_[input], number_}; }
  /// How many bits of the hash, from the highest, have gone into choosing these rows.
  unsigned bitsTaken() const { return inputs_[0]->bits().taken + inputs_[0]->bits().count; }
  /// Whether a key with this hash, of the partition that this was split from, belongs here.
  bool takes(UInt64 hash) const { return (hash & hash_mask_) == hash_bits_; }

  /// If the work on these rows would need more memory than a lane may have: pieces, of
  /// which each needs little enough. None if there is no need; or no use, because what is left to split is a few keys
  /// with many rows.
  std::vector<SpilledPartition> splitIfOver(size_t needed_bytes) const;

 private:
  /// A hash has some 32 bits that no table uses, and the first split has taken 8.
  static constexpr unsigned kMaxFurtherBits = 16;

  Spills inputs_;
  size_t number_;
  unsigned useful_bits_ = kMaxFurtherBits;
  UInt64 hash_mask_ = 0;
  UInt64 hash_bits_ = 0;
};

/// Splits `partition` as far as `needed_bytes` asks for, and yields what `work` makes of each piece, one at a time.
/// `work` may return null.
std::unique_ptr<Morsel> workThrough(SpilledPartition partition,
                                    std::function<size_t(const SpilledPartition&)> needed_bytes,
                                    std::function<std::unique_ptr<Morsel>(SpilledPartition)> work);
}  // namespace stoa
