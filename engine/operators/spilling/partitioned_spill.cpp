#include "engine/operators/spilling/partitioned_spill.h"
#include <algorithm>
#include "common/scheduler/task_group.h"
#include "common/vectors/columns_at.h"
#include "common/vectors/vector_ops.h"
#include "engine/operators/grouping/packed_rows.h"

namespace stoa {
namespace {
/// Short pieces are read together, until they have this many rows or stored bytes.
constexpr size_t kEnoughRows = 4096;
constexpr size_t kEnoughBytes = size_t{128} << 10;
constexpr size_t kMaxPieceRows = kMaxBlockRows - kEnoughRows;
}  // namespace

PartitionedSpill::PartitionedSpill(SpillSpace& space, KeyLayout layout, std::vector<size_t> keys,
                                   std::span<const size_t> others, HashBits bits)
    : space_(space), layout_(std::move(layout)), keys_(std::move(keys)), bits_(bits), kept_(keys_) {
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
    partitions[row] = spill_.bits_.partitionOf(hashWords(packed.data() + row * layout.keyWords(), layout.fixedWords()));
  }
  const Block& kept = blocks_.emplace_back(Block{columnsAt(block, spill_.kept_), block.rows});
  bytes_ += flatByteSize(kept) + kept.rows * sizeof(UInt64);
  if (bytes_ >= spill_.space_.bufferBytes()) flush();
}

void PartitionedSpill::Writer::flush() {
  if (blocks_.empty()) return;
  if (!file_) file_ = std::make_shared<SpillFile>(spill_.space_);
  const Block all = concatenate(std::exchange(blocks_, {}));
  std::vector<Selection> rows(spill_.bits_.partitions());
  for (UInt32 row = 0; row < all.rows; ++row) rows[partitions_[row]].append(row);
  partitions_.clear();
  bytes_ = 0;
  const size_t row_bytes = 1 + byteSize(all) / all.rows;
  const size_t longest = std::ranges::max_element(rows, {}, &Selection::size)->size();
  for (size_t first = 0; first < longest; first += kMaxPieceRows) {
    std::vector<Rows> pieces;
    for (const Rows own : rows) {
      const Rows rest = own.subspan(std::min(first, own.size()));
      pieces.push_back(rest.first(std::min(rest.size(), kMaxPieceRows)));
    }
    spill_.addStripe(all, pieces, row_bytes, file_);
  }
}

void PartitionedSpill::addStripe(const Block& all, std::span<const Rows> rows, size_t row_bytes,
                                 const std::shared_ptr<SpillFile>& file) {
  Stripe stripe{file, Buffer<UInt64>(rows.size() + 1)};
  stripe.offsets[0] = file->size();
  for (size_t partition = 0; partition < rows.size(); ++partition) {
    checkCancelled();
    if (!rows[partition].empty()) file->write(gather(all, rows[partition]));
    stripe.offsets[partition + 1] = file->size();
  }
  const LockGuard lock(mutex_);
  stripes_.push_back(std::move(stripe));
  sizes_.resize(rows.size());
  for (size_t partition = 0; partition < rows.size(); ++partition) {
    sizes_[partition].rows += rows[partition].size();
    sizes_[partition].bytes += rows[partition].size() * row_bytes;
  }
}

const PartitionedSpill::Stripe* PartitionedSpill::stripeAt(size_t index) const {
  const LockGuard lock(mutex_);
  return index < stripes_.size() ? &stripes_[index] : nullptr;
}

PartitionedSpill::Size PartitionedSpill::sizeOf(size_t partition) const {
  const LockGuard lock(mutex_);
  return sizes_.empty() ? Size() : sizes_[partition];
}

bool PartitionedSpill::Reader::next(Block& block) {
  checkCancelled();
  std::vector<Block> pieces;
  for (size_t rows = 0, bytes = 0; rows < kEnoughRows && bytes < kEnoughBytes; ++next_stripe_) {
    const Stripe* stripe = spill_->stripeAt(next_stripe_);
    if (!stripe) break;
    const SpillFile::Extent extent{stripe->offsets[partition_],
                                   stripe->offsets[partition_ + 1] - stripe->offsets[partition_]};
    if (extent.bytes == 0) continue;
    rows += pieces.emplace_back(stripe->file->read(extent)).rows;
    bytes += extent.bytes;
  }
  if (pieces.empty()) return false;
  Block stored = pieces.size() == 1 ? std::move(pieces[0]) : concatenate(pieces);
  const std::vector<size_t>& kept = spill_->kept_;
  block = {std::vector<Vector>(kept.empty() ? 0 : kept.back() + 1), stored.rows};
  for (size_t i = 0; i < kept.size(); ++i) block.columns[kept[i]] = std::move(stored.columns[i]);
  return true;
}

std::shared_ptr<const PartitionedSpill> PartitionedSpill::split(size_t partition, unsigned count) const {
  const auto finer =
      std::make_shared<PartitionedSpill>(space_, layout_, keys_, kept_, HashBits{bits_.taken + bits_.count, count});
  Writer writer(*finer);
  Reader reader(*this, partition);
  for (Block block; reader.next(block);) writer.add(block);
  writer.flush();
  return finer;
}
}  // namespace stoa
