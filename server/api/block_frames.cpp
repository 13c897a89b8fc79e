#include "server/api/block_frames.h"
#include <lz4.h>
#include <lz4hc.h>
#include <zstd.h>
#include <algorithm>
#include <cstring>
#include <utility>
#include "common/hashes/city_hash.h"
#include "common/memory/buffer.h"
#include "common/scheduler/worker_pool.h"
#include "engine/context/context.h"
#include "engine/context/context_shared_part.h"
#include "engine/import/decompression_limit.h"

namespace stoa {
namespace {
enum class Method : UInt8 { None = 0x02, Lz4 = 0x82, Zstd = 0x90 };

struct [[gnu::packed]] FrameHeader {
  UInt128 checksum;
  Method method;
  UInt32 checked_bytes;
  UInt32 plain_bytes;
};
constexpr size_t kChecksumBytes = sizeof(UInt128);
constexpr size_t kMaxFrameBytes = 1 << 30;
/// The plain size of the frames that are written, and of the chunks that are made of a larger one.
constexpr size_t kSliceBytes = 1 << 20;

class FrameCompressor final : public Compressor {
 public:
  FrameCompressor(Method method, int level) : method_(method), level_(level) {}

  std::string compress(std::string_view bytes, bool /*is_last*/) override {
    std::string out;
    for (size_t at = 0; at < bytes.size(); at += kSliceBytes) appendFrame(bytes.substr(at, kSliceBytes), out);
    return out;
  }

 private:
  void appendFrame(std::string_view plain, std::string& out) const {
    const size_t start = out.size();
    const size_t room = std::max<size_t>(ZSTD_compressBound(plain.size()), LZ4_COMPRESSBOUND(plain.size()));
    out.resize(start + sizeof(FrameHeader) + room);
    char* const frame = out.data() + start;
    const size_t size = sizeof(FrameHeader) + pack(plain, frame + sizeof(FrameHeader), room);
    FrameHeader header{0, method_, static_cast<UInt32>(size - kChecksumBytes), static_cast<UInt32>(plain.size())};
    std::memcpy(frame, &header, sizeof(header));
    header.checksum = cityHash128({frame + kChecksumBytes, header.checked_bytes});
    std::memcpy(frame, &header, sizeof(header));
    out.resize(start + size);
  }

  size_t pack(std::string_view plain, char* out, size_t room) const {
    if (method_ == Method::None) return plain.copy(out, room);
    const auto size = static_cast<int>(plain.size());
    const size_t packed = method_ == Method::Zstd ? ZSTD_compress(out, room, plain.data(), size, level_)
                          : level_ > 0 ? LZ4_compress_HC(plain.data(), out, size, static_cast<int>(room), level_)
                                       : LZ4_compress_default(plain.data(), out, size, static_cast<int>(room));
    if (packed == 0 || packed > room) throw Error(ErrorCode::CANNOT_COMPRESS, "Cannot compress a block of the answer");
    return packed;
  }

  const Method method_;
  /// For LZ4, 0 is the fast compressor.
  const int level_;
};

FrameHeader readHeader(std::string_view frame) {
  FrameHeader header{};
  std::memcpy(&header, frame.data(), sizeof(header));
  if (header.method != Method::None && header.method != Method::Lz4 && header.method != Method::Zstd) {
    throw Error(ErrorCode::UNKNOWN_COMPRESSION_METHOD,
                "A block of the body has the unknown method {:#04x}. With decompress=1 it must be in ClickHouse's "
                "frames, of LZ4, ZSTD or none",
                static_cast<int>(header.method));
  }
  if (header.checked_bytes > kMaxFrameBytes || header.plain_bytes > kMaxFrameBytes) {
    throw Error(ErrorCode::TOO_LARGE_SIZE_COMPRESSED, "A block of the body claims to be larger than 1 GiB");
  }
  if (kChecksumBytes + header.checked_bytes < sizeof(header)) {
    throw Error(ErrorCode::CANNOT_DECOMPRESS, "A block of the body claims to be smaller than its own header");
  }
  return header;
}

bool unpack(Method method, std::string_view packed, char* out, size_t size) {
  if (method == Method::None) return packed.size() == size && packed.copy(out, size) == size;
  if (method == Method::Zstd) return ZSTD_decompress(out, size, packed.data(), packed.size()) == size;
  return std::cmp_equal(
      LZ4_decompress_safe(packed.data(), out, static_cast<int>(packed.size()), static_cast<int>(size)), size);
}

Buffer<char> decodeFrame(const FrameHeader& header, std::string_view frame) {
  if (cityHash128(frame.substr(kChecksumBytes)) != header.checksum) {
    throw Error(ErrorCode::CHECKSUM_DOESNT_MATCH, "The checksum of a block of the body does not match its bytes");
  }
  Buffer<char> plain(header.plain_bytes);
  if (header.plain_bytes > 0 && !unpack(header.method, frame.substr(sizeof(header)), plain.data(), plain.size())) {
    throw Error(ErrorCode::CANNOT_DECOMPRESS, "A block of the body does not decompress to the {} bytes that it claims",
                plain.size());
  }
  return plain;
}

/// One task at a time works on it: a task leaves a waker with a queue, or submits the next, as its last act.
class FrameDecoder : public std::enable_shared_from_this<FrameDecoder> {
 public:
  FrameDecoder(std::shared_ptr<ChunkQueue> frames, std::shared_ptr<ChunkQueue> plain, const Context& context)
      : frames_(std::move(frames)),
        plain_(std::move(plain)),
        limit_(context.settings()->format.input, frames_),
        workers_(context.workers()),
        group_(std::make_shared<TaskGroup>(std::make_shared<MemoryBudget>(
            "max_memory_usage", context.settings()->max_memory_usage, context.shared().memory()))) {}

  void schedule() {
    workers_.submit(group_, [self = shared_from_this()] { self->work(); });
  }

 private:
  void work() {
    constexpr size_t kStepsPerTask = 16;
    try {
      const Waker wake = [self = shared_from_this()] { self->schedule(); };
      for (size_t steps = 0; steps < kStepsPerTask; ++steps) {
        if (plain_->isAborted()) throw Error(ErrorCode::ABORTED, "The query has ended");
        if (!plain_->hasRoom(wake) || !(passOn() || decodeNext() || receive(wake))) return;
      }
      schedule();
    } catch (...) {
      const Error error = Error::from(std::current_exception());
      plain_->abort(error);
      frames_->abort(error);
    }
  }

  bool passOn() {
    if (unsent_.empty()) return false;
    plain_->push({std::string(unsent_.substr(0, kSliceBytes))});
    unsent_.remove_prefix(std::min(unsent_.size(), kSliceBytes));
    return true;
  }

  bool decodeNext() {
    const std::string_view unread = std::string_view(received_).substr(read_bytes_);
    if (unread.size() < sizeof(FrameHeader)) return false;
    const FrameHeader header = readHeader(unread);
    const size_t size = kChecksumBytes + header.checked_bytes;
    if (unread.size() < size) return false;
    limit_.countSent(size);
    limit_.countDecompressed(header.plain_bytes);
    plain_->setCompressedBytes(limit_.sentBytes());
    decoded_ = {};
    decoded_ = decodeFrame(header, unread.substr(0, size));
    unsent_ = {decoded_.data(), decoded_.size()};
    read_bytes_ += size;
    return true;
  }

  bool receive(const Waker& wake) {
    received_.erase(0, std::exchange(read_bytes_, 0));
    Chunk chunk;
    const ChunkQueue::Status status = frames_->pop(chunk, wake);
    if (status == ChunkQueue::Status::Blocked) return false;
    if (status == ChunkQueue::Status::Finished) {
      if (!received_.empty()) throw Error(ErrorCode::CANNOT_READ_ALL_DATA, "The body ends inside a compressed block");
      plain_->finish();
      return false;
    }
    received_ += chunk.bytes;
    received_charge_.resize(received_.capacity());
    return true;
  }

  const std::shared_ptr<ChunkQueue> frames_;
  const std::shared_ptr<ChunkQueue> plain_;
  DecompressionLimit limit_;
  WorkerPool& workers_;
  const std::shared_ptr<TaskGroup> group_;
  std::string received_;
  MemoryCharge received_charge_;
  size_t read_bytes_ = 0;
  Buffer<char> decoded_;
  std::string_view unsent_;
};
}  // namespace

std::unique_ptr<Compressor> makeFrameCompressor(std::string_view method, int zstd_level) {
  if (method == "ZSTD") return std::make_unique<FrameCompressor>(Method::Zstd, zstd_level);
  if (method == "NONE") return std::make_unique<FrameCompressor>(Method::None, 0);
  return std::make_unique<FrameCompressor>(Method::Lz4, method == "LZ4HC" ? LZ4HC_CLEVEL_DEFAULT : 0);
}

void startDecodingFrames(std::shared_ptr<ChunkQueue> frames, std::shared_ptr<ChunkQueue> plain,
                         const Context& context) {
  std::make_shared<FrameDecoder>(std::move(frames), std::move(plain), context)->schedule();
}
}  // namespace stoa
