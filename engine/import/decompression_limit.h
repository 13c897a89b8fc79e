// Stops data that expands out of all proportion to what was sent.
#pragma once
#include <atomic>
#include <cstdint>
#include <memory>

namespace stoa {
class ChunkQueue;
struct InputOptions;

/// Counts for one pass over a body or over all the files of an insert, so many small bombs are one large one.
/// Thread-safe.
class DecompressionLimit {
 public:
  /// If the data comes through a `carrier` that was compressed as well, what was sent for that is the measure: else the
  /// ratios of the layers would multiply.
  explicit DecompressionLimit(const InputOptions& options, std::shared_ptr<const ChunkQueue> carrier = nullptr);

  /// Bytes as they were sent or stored, whether compressed or not.
  void countSent(uint64_t bytes) { sent_bytes_ += bytes; }
  /// What a decompressor has made, or is about to. Throws TOO_LARGE_SIZE_COMPRESSED beyond the limit.
  void countDecompressed(uint64_t bytes);
  uint64_t sentBytes() const;

 private:
  const uint64_t max_ratio_;
  const uint64_t free_bytes_;
  const std::shared_ptr<const ChunkQueue> carrier_;
  std::atomic<uint64_t> sent_bytes_ = 0;
  std::atomic<uint64_t> decompressed_bytes_ = 0;
};
}  // namespace stoa
