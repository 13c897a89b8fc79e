#include "engine/operators/grouping/radix_partitions.h"
#include <algorithm>
#include "engine/operators/grouping/packed_rows.h"

namespace stoa {
namespace {
// Chunks double in size, so that little is wasted whether there are few rows or many.
constexpr size_t kFirstChunkBytes = size_t{1} << 10;
constexpr size_t kDoublings = 6;
}  // namespace

RadixPartitions::RadixPartitions(size_t fixed_words, size_t row_words, unsigned bits, unsigned bits_taken)
    : fixed_words_(fixed_words),
      row_words_(row_words),
      shift_(64 - bits_taken - bits),
      cursors_(size_t{1} << bits),
      chunks_(cursors_.size()) {}

void RadixPartitions::addChunk(size_t partition) {
  RowChunks& chunks = chunks_[partition];
  const size_t bytes = (kFirstChunkBytes << std::min(chunks.size(), kDoublings)) - kBufferPadding;
  Buffer<UInt64>& chunk = chunks.emplace_back(std::max<size_t>(1, bytes / sizeof(UInt64) / row_words_) * row_words_);
  cursors_[partition] = {chunk.begin(), chunk.end()};
}

void RadixPartitions::scatter(std::span<const UInt64> rows) {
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
    Buffer<UInt64>& last = chunks_[partition].back();
    last.resize(cursors_[partition].next - last.data());
  }
  return std::move(chunks_);
}
}  // namespace stoa
