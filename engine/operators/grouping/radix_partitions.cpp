#include "engine/operators/grouping/radix_partitions.h"
#include <algorithm>
#include "engine/operators/grouping/packed_rows.h"

namespace stoa {
namespace {
// A new chunk has room for a partition's share of all the rows so far, so that there are few and little is wasted.
constexpr size_t kSmallestFirstChunkWords = 128;
/// With many lanes, each has few rows, and reading short chunks would be mostly waiting for their starts.
constexpr size_t kSmallestLaterChunkWords = 1024;
constexpr size_t kLargestChunkWords = 4096;
constexpr size_t kUsualChunks = 4;
constexpr size_t kPaddingWords = kBufferPadding / sizeof(UInt64);
constexpr size_t kFirstSlabWords = size_t{16} << 10;
constexpr size_t kLargestSlabWords = size_t{512} << 10;
}  // namespace

RowChunk RowChunk::of(Buffer<UInt64> rows) {
  auto memory = std::make_shared<Buffer<UInt64>>(std::move(rows));
  return {*memory, memory};
}

size_t wordsOf(const RowChunks& chunks) {
  size_t words = 0;
  for (const RowChunk& chunk : chunks) words += chunk.words.size();
  return words;
}

RadixPartitions::RadixPartitions(size_t fixed_words, size_t row_words, unsigned bits, unsigned bits_taken)
    : fixed_words_(fixed_words),
      row_words_(row_words),
      shift_(64 - bits_taken - bits),
      cursors_(size_t{1} << bits),
      chunks_(cursors_.size()) {}

void RadixPartitions::addChunk(size_t partition) {
  RowChunks& chunks = chunks_[partition];
  chunks.reserve(kUsualChunks);
  const size_t smallest = chunks.empty() ? kSmallestFirstChunkWords : kSmallestLaterChunkWords;
  const size_t share = std::clamp(scattered_words_ / cursors_.size() / 4 * 5, smallest, kLargestChunkWords);
  const size_t words = std::max<size_t>(1, share / row_words_) * row_words_;
  if (!slab_ || slab_used_ + words > slab_->size()) {
    const size_t usual = slab_ ? std::min(2 * (slab_->size() + kPaddingWords), kLargestSlabWords) : kFirstSlabWords;
    slab_ = std::make_shared<Buffer<UInt64>>(std::max(words, usual - kPaddingWords));
    slab_used_ = 0;
  }
  UInt64* first = slab_->data() + std::exchange(slab_used_, slab_used_ + words + kPaddingWords);
  chunks.push_back({{first, words}, slab_});
  cursors_[partition] = {first, first + words};
}

void RadixPartitions::scatter(std::span<const UInt64> rows) {
  scattered_words_ += rows.size();
  dispatchWords(fixed_words_, [&, row_words = row_words_, shift = shift_](auto words) {
    Cursor* const cursors = cursors_.data();
    const size_t mask = cursors_.size() - 1;
    for (const UInt64* row = rows.data(); row != rows.data() + rows.size(); row += row_words) {
      const size_t partition = (hashWords(row, words) >> shift) & mask;
      Cursor& cursor = cursors[partition];
      if (cursor.next == cursor.end) [[unlikely]]
        addChunk(partition);
      UInt64* target = std::exchange(cursor.next, cursor.next + row_words);
      copyRow(target, row, row_words);
      __builtin_prefetch(reinterpret_cast<char*>(target) + 2 * kBufferPadding, 1);
    }
  });
}

std::vector<RowChunks> RadixPartitions::finish() && {
  for (size_t partition = 0; partition < chunks_.size(); ++partition) {
    if (chunks_[partition].empty()) continue;
    std::span<UInt64>& last = chunks_[partition].back().words;
    last = {last.data(), cursors_[partition].next};
  }
  return std::move(chunks_);
}
}  // namespace stoa
