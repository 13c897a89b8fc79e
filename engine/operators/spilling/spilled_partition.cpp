#include "engine/operators/spilling/spilled_partition.h"
#include <algorithm>
#include "common/scheduler/worker_pool.h"

namespace stoa {
namespace {
class Walk final : public Morsel {
 public:
  Walk(SpilledPartition partition, std::function<size_t(const SpilledPartition&)> needed_bytes,
       std::function<std::unique_ptr<Morsel>(SpilledPartition)> work)
      : pending_{std::move(partition)}, needed_bytes_(std::move(needed_bytes)), work_(std::move(work)) {}

  bool next(Block& block) override {
    if (current_ && current_->next(block)) return true;
    current_.reset();
    block = {};
    if (pending_.empty()) return false;
    SpilledPartition partition = std::move(pending_.back());
    pending_.pop_back();
    std::vector<SpilledPartition> pieces = partition.splitIfOver(needed_bytes_(partition));
    if (pieces.empty()) current_ = work_(std::move(partition));
    std::ranges::move(pieces, std::back_inserter(pending_));
    return true;
  }

 private:
  std::vector<SpilledPartition> pending_;
  const std::function<size_t(const SpilledPartition&)> needed_bytes_;
  const std::function<std::unique_ptr<Morsel>(SpilledPartition)> work_;
  std::unique_ptr<Morsel> current_;
};
}  // namespace

size_t SpilledPartition::tableBytes(size_t row_words) const {
  constexpr size_t kCopiesWhileGrowing = 3;
  size_t bytes = 0;
  for (size_t input = 0; input < inputs_.size(); ++input) {
    const PartitionedSpill::Size size = sizeOf(input);
    bytes += (size.bytes + size.rows * row_words * sizeof(UInt64)) * kCopiesWhileGrowing;
  }
  return bytes;
}

std::vector<SpilledPartition> SpilledPartition::splitIfOver(size_t needed_bytes) const {
  const size_t allowed_bytes = inputs_[0]->space().workingBytes();
  if (needed_bytes <= allowed_bytes || useful_bits_ == 0 || inputs_[0]->layout().keyCount() == 0) return {};
  // With these bits a piece needs under half of what is allowed, unless its rows share their keys.
  const unsigned wanted = std::min<unsigned>(std::bit_width(needed_bytes / allowed_bytes) + 1, useful_bits_);
  const HashBits finer{bitsTaken(), std::min(wanted, HashBits::kMaxCount)};

  const WorkerPool::StandIn stand_in;
  Spills spills;
  for (const auto& input : inputs_) spills.push_back(input->split(number_, finer.count));
  std::vector<SpilledPartition> pieces;
  for (size_t number = 0; number < finer.partitions(); ++number) {
    SpilledPartition& piece = pieces.emplace_back(spills, number);
    piece.useful_bits_ = wanted - finer.count;
    piece.hash_mask_ = hash_mask_ | (finer.partitions() - 1) << finer.shift();
    piece.hash_bits_ = hash_bits_ | number << finer.shift();
  }
  return pieces;
}

std::unique_ptr<Morsel> workThrough(SpilledPartition partition,
                                    std::function<size_t(const SpilledPartition&)> needed_bytes,
                                    std::function<std::unique_ptr<Morsel>(SpilledPartition)> work) {
  return std::make_unique<Walk>(std::move(partition), std::move(needed_bytes), std::move(work));
}
}  // namespace stoa
