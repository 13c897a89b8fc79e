// Splits rows by their keys' hashes, so that each part can be merged on its own and within the cache.
#pragma once
#include <vector>
#include "common/memory/buffer.h"
#include "common/types/physical_type.h"

namespace stoa {
/// A whole number of packed rows, followed by kBufferPadding readable bytes.
struct RowChunk {
  static RowChunk of(Buffer<UInt64> rows);

  std::span<UInt64> words;
  std::shared_ptr<Buffer<UInt64>> memory;
  bool holds_inputs = false;  ///< The rows are InputRows, and not groups.
};
using RowChunks = std::vector<RowChunk>;

size_t wordsOf(const RowChunks& chunks);

class RadixPartitions {
 public:
  /// Uses `bits` of the hash, after the `bits_taken` highest ones that an earlier split used.
  RadixPartitions(size_t fixed_words, size_t row_words, unsigned bits, unsigned bits_taken = 0);

  /// `rows` lie in a Buffer.
  void scatter(std::span<const UInt64> rows);
  /// The chunks of each partition.
  std::vector<RowChunks> finish() &&;

 private:
  struct Cursor {
    UInt64* next = nullptr;
    UInt64* end = nullptr;
  };
  void addChunk(size_t partition);

  size_t fixed_words_;
  size_t row_words_;
  unsigned shift_;
  std::vector<Cursor> cursors_;
  std::vector<RowChunks> chunks_;
  /// Chunks are cut from a few large slabs, which the allocator can reuse whole without faulting their pages in again.
  std::shared_ptr<Buffer<UInt64>> slab_;
  size_t slab_used_ = 0;
  size_t scattered_words_ = 0;
};
}  // namespace stoa
