// ClickHouse's own compression, which compress=1 and decompress=1 ask for. A body is a row of frames:
//
//   checksum (16 bytes) | method (1) | frame's size without the checksum (4) | plain size (4) | data
//
// Numbers are little-endian, and the checksum is the CityHash128 of all that follows it.
#pragma once
#include "common/scheduler/chunk_queue.h"
#include "server/http/compressor.h"

namespace stoa {
class Context;

/// `method` is a value of network_compression_method.
std::unique_ptr<Compressor> makeFrameCompressor(std::string_view method, int zstd_level);

/// Moves the content of `frames` to `plain` on the workers, since a frame can only be decoded whole and may be large.
/// Damage, or a limit of `context`, aborts both queues. It ends when `frames` has finished or been aborted, which the
/// caller must see to.
void startDecodingFrames(std::shared_ptr<ChunkQueue> frames, std::shared_ptr<ChunkQueue> plain, const Context& context);
}  // namespace stoa
