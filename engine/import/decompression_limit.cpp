#include "engine/import/decompression_limit.h"
#include "common/scheduler/chunk_queue.h"
#include "common/types/physical_type.h"
#include "engine/formats/format_options.h"

namespace stoa {
DecompressionLimit::DecompressionLimit(const InputOptions& options, std::shared_ptr<const ChunkQueue> carrier)
    : max_ratio_(options.max_decompression_ratio),
      free_bytes_(options.bytes_at_any_ratio),
      carrier_(std::move(carrier)) {}

uint64_t DecompressionLimit::sentBytes() const {
  const uint64_t for_carrier = carrier_ ? carrier_->compressedBytes() : 0;
  return for_carrier > 0 ? for_carrier : sent_bytes_.load();
}

void DecompressionLimit::countDecompressed(uint64_t bytes) {
  const UInt128 total = UInt128{decompressed_bytes_.fetch_add(bytes)} + bytes;
  const uint64_t sent = sentBytes();
  if (max_ratio_ == 0 || total <= free_bytes_ || total <= UInt128{sent} * max_ratio_) return;
  throw Error(ErrorCode::TOO_LARGE_SIZE_COMPRESSED,
              "{} bytes decompress to more than {}, and to more than {} times their size. If they are meant to, raise "
              "max_decompression_ratio or max_decompressed_bytes_at_any_ratio",
              sent, free_bytes_, max_ratio_);
}
}  // namespace stoa
