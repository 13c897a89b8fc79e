#include "engine/operators/spilling/partitioned_spill.h"
#include <algorithm>
#include "common/scheduler/task_group.h"
#include "common/vectors/columns_at.h"
#include "common/vectors/vector_ops.h"
#include "engine/operators/grouping/packed_rows.h"

namespace stoa {
PartitionedSpill::PartitionedSpill(SpillSpace& space, KeyLayout layout, std::vector<size_t> keys,
                                   std::span<const size_t> others, unsigned bits_taken)
    : space_(space), layout_(std::move(layout)), keys_(std::move(keys)), shift_(64 - bits_taken - kBits), kept_(keys_) {
  kept_.insert(kept_.end(), others.begin(), others.end());
  std::ranges::sort(kept_);
  kept_.erase(std::unique(kept_.begin(), kept_.end()), kept_.end());
}

void PartitionedSpill::Writer::add(const Block& block) {
  const KeyLayout& layout = spill_.layout_;
  Buffer<UInt64> packed(block.rows * layout.keyWords());
  layout.pack(layout.prepare(columnsAt(block, spill_.keys_)), 0, block.rows, packed.data());
  UInt8* partitions = partitions_.extend(block.rows);
  for (size_t row = 0; row < block.rows; ++row) {
    partitions[row] = hashWords(packed.data() + row * layout.keyWords(), layout.fixedWords()) >> spill_.shift_;
  }
  const Block& kept = blocks_.emplace_back(Block{columnsAt(block, spill_.kept_), block.rows});
  // They are flattened before they are written.
  bytes_ += byteSize(kept) + kept.rows * kept.columns.size() * sizeof(UInt64);
  if (bytes_ >= spill_.space_.bufferBytes()) flush();
}

void PartitionedSpill::Writer::flush() {
  if (blocks_.empty()) return;
  const Block all = concatenate(std::exchange(blocks_, {}));
  std::vector<Selection> rows(kPartitions);
  for (UInt32 row = 0; row < all.rows; ++row) rows[partitions_[row]].append(row);
  partitions_.clear();
  bytes_ = 0;
  for (size_t partition = 0; partition < kPartitions; ++partition) {
    checkCancelled();
    for (Rows left = rows[partition]; !left.empty();) {
      const Rows some = left.first(std::min(left.size(), kMaxBlockRows));
      left = left.subspan(some.size());
      const Piece piece{file_, file_->write(gather(all, some))};
      const LockGuard lock(spill_.mutex_);
      spill_.pieces_.resize(kPartitions);
      spill_.pieces_[partition].push_back(piece);
    }
  }
}

bool PartitionedSpill::empty() const {
  const LockGuard lock(mutex_);
  return pieces_.empty();
}

std::vector<PartitionedSpill::Piece> PartitionedSpill::take(size_t partition) {
  const LockGuard lock(mutex_);
  return pieces_.empty() ? std::vector<Piece>() : std::move(pieces_[partition]);
}

Block PartitionedSpill::read(const Piece& piece) const {
  Block stored = piece.file->read(piece.extent);
  Block block{std::vector<Vector>(kept_.back() + 1), stored.rows};
  for (size_t i = 0; i < kept_.size(); ++i) block.columns[kept_[i]] = std::move(stored.columns[i]);
  return block;
}
}  // namespace stoa
