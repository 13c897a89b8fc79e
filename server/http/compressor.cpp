// An adapter for each compression library. Setting one up can cost more than a small query, so each waits for its
// first bytes, and takes a smaller state if those are the whole answer.
#include "server/http/compressor.h"
#define ZLIB_CONST
#include <brotli/encode.h>
#include <lz4frame.h>
#include <zlib.h>
#include <zstd.h>
#include <algorithm>
#include <bit>
#include "common/error.h"
#include "common/memory/memory_budget.h"
#include "common/text/ascii.h"
#include "common/text/scalar_parsing.h"

namespace stoa {
namespace {
/// For what a library writes beyond its own bound when it flushes, or starts a stream.
constexpr size_t kSpareBytes = 64;

void require(bool succeeded, std::string_view encoding) {
  if (!succeeded) throw Error(ErrorCode::CANNOT_COMPRESS, "Cannot compress the answer with {}", encoding);
}

/// The logarithm of a window that is no larger than the answer needs.
int windowBits(std::string_view first_bytes, bool is_last, int least, int most) {
  return is_last ? std::clamp(static_cast<int>(std::bit_width(first_bytes.size())) + 1, least, most) : most;
}

class ZlibCompressor : public Compressor {
 public:
  explicit ZlibCompressor(int level, bool is_gzip = false) : level_(level), is_gzip_(is_gzip) {}
  ~ZlibCompressor() override { deflateEnd(&stream_); }

  std::string compress(std::string_view bytes, bool is_last) override {
    if (!stream_.state) start(windowBits(bytes, is_last, 10, MAX_WBITS));
    std::string out(deflateBound(&stream_, bytes.size()) + kSpareBytes, '\0');
    require(out.size() <= UINT32_MAX, "zlib");
    stream_.next_in = reinterpret_cast<const Bytef*>(bytes.data());
    stream_.avail_in = static_cast<uInt>(bytes.size());
    stream_.next_out = reinterpret_cast<Bytef*>(out.data());
    stream_.avail_out = static_cast<uInt>(out.size());
    const int status = deflate(&stream_, is_last ? Z_FINISH : Z_SYNC_FLUSH);
    require(status == (is_last ? Z_STREAM_END : Z_OK) && stream_.avail_out > 0, "zlib");
    out.resize(out.size() - stream_.avail_out);
    return out;
  }

 private:
  void start(int window_bits) {
    constexpr int kGzipHeader = 16;
    const int memory_level = window_bits - 7;  // In the ratio of zlib's defaults.
    memory_.resize(size_t{8} << window_bits);
    const int header = is_gzip_ ? kGzipHeader : 0;
    require(deflateInit2(&stream_, level_, Z_DEFLATED, window_bits + header, memory_level, Z_DEFAULT_STRATEGY) == Z_OK,
            "zlib");
  }

  const int level_;
  const bool is_gzip_;
  z_stream stream_{};
  MemoryCharge memory_;
};

class GzipCompressor final : public ZlibCompressor {
 public:
  explicit GzipCompressor(int level) : ZlibCompressor(level, true) {}
};

class ZstdCompressor final : public Compressor {
 public:
  explicit ZstdCompressor(int level) : level_(level) {}
  ~ZstdCompressor() override { ZSTD_freeCCtx(stream_); }

  std::string compress(std::string_view bytes, bool is_last) override {
    if (!stream_) {
      stream_ = ZSTD_createCCtx();
      require(stream_ && !ZSTD_isError(ZSTD_CCtx_setParameter(stream_, ZSTD_c_compressionLevel, level_)), "zstd");
    }
    std::string out(ZSTD_compressBound(bytes.size()) + kSpareBytes, '\0');
    ZSTD_inBuffer from{bytes.data(), bytes.size(), 0};
    ZSTD_outBuffer to{out.data(), out.size(), 0};
    require(ZSTD_compressStream2(stream_, &to, &from, is_last ? ZSTD_e_end : ZSTD_e_flush) == 0, "zstd");
    memory_.resize(ZSTD_sizeof_CCtx(stream_));
    out.resize(to.pos);
    return out;
  }

 private:
  const int level_;
  ZSTD_CCtx* stream_ = nullptr;
  MemoryCharge memory_;
};

class Lz4Compressor final : public Compressor {
 public:
  explicit Lz4Compressor(int level) {
    preferences_.compressionLevel = level;
    preferences_.autoFlush = 1;
    preferences_.frameInfo.blockMode = LZ4F_blockIndependent;  // Java's decoder has no other.
  }
  ~Lz4Compressor() override { LZ4F_freeCompressionContext(stream_); }

  std::string compress(std::string_view bytes, bool is_last) override {
    std::string out(LZ4F_compressBound(bytes.size(), &preferences_) + kSpareBytes, '\0');
    size_t size = 0;
    const auto count = [&](size_t written) {
      require(!LZ4F_isError(written), "lz4");
      size += written;
    };
    if (!stream_) {
      count(LZ4F_createCompressionContext(&stream_, LZ4F_VERSION));
      count(LZ4F_compressBegin(stream_, out.data(), out.size(), &preferences_));
    }
    count(LZ4F_compressUpdate(stream_, out.data() + size, out.size() - size, bytes.data(), bytes.size(), nullptr));
    if (is_last) count(LZ4F_compressEnd(stream_, out.data() + size, out.size() - size, nullptr));
    out.resize(size);
    return out;
  }

 private:
  LZ4F_preferences_t preferences_{};
  LZ4F_cctx* stream_ = nullptr;
};

class BrotliCompressor final : public Compressor {
 public:
  explicit BrotliCompressor(int level) : level_(level) {}
  ~BrotliCompressor() override { BrotliEncoderDestroyInstance(stream_); }

  std::string compress(std::string_view bytes, bool is_last) override {
    if (!stream_) start(windowBits(bytes, is_last, BROTLI_MIN_WINDOW_BITS, 18));
    const BrotliEncoderOperation operation = is_last ? BROTLI_OPERATION_FINISH : BROTLI_OPERATION_FLUSH;
    const auto* in = reinterpret_cast<const uint8_t*>(bytes.data());
    size_t unread = bytes.size();
    std::string out;
    // A call that gives nothing once all has been read shows that the operation is complete.
    for (size_t size = 1; unread > 0 || size > 0;) {
      size = 0;
      require(BrotliEncoderCompressStream(stream_, operation, &unread, &in, &size, nullptr, nullptr), "br");
      const uint8_t* const piece = BrotliEncoderTakeOutput(stream_, &size);
      out.append(reinterpret_cast<const char*>(piece), size);
    }
    return out;
  }

 private:
  void start(int window_bits) {
    memory_.resize(size_t{1} << (level_ < 5 ? 21 : 16 + level_));  // The library does not tell; this is its order.
    stream_ = BrotliEncoderCreateInstance(nullptr, nullptr, nullptr);
    require(stream_ && BrotliEncoderSetParameter(stream_, BROTLI_PARAM_QUALITY, level_) &&
                BrotliEncoderSetParameter(stream_, BROTLI_PARAM_LGWIN, window_bits),
            "br");
  }

  const int level_;
  BrotliEncoderState* stream_ = nullptr;
  MemoryCharge memory_;
};

template <class T>
std::unique_ptr<Compressor> make(int level) {
  return std::make_unique<T>(level);
}

/// Of equal weights the first wins.
constexpr ContentEncoding kEncodings[] = {{"zstd", make<ZstdCompressor>},
                                          {"br", make<BrotliCompressor>},
                                          {"lz4", make<Lz4Compressor>},
                                          {"gzip", make<GzipCompressor>},
                                          {"deflate", make<ZlibCompressor>}};

std::string_view trimmed(std::string_view text) {
  while (!text.empty() && isAsciiSpace(text.front())) text.remove_prefix(1);
  while (!text.empty() && isAsciiSpace(text.back())) text.remove_suffix(1);
  return text;
}

/// 0 unless `accepted`, such as `gzip, br;q=0.5`, names the encoding.
double weightOf(std::string_view encoding, std::string_view accepted) {
  while (!accepted.empty()) {
    const std::string_view item = accepted.substr(0, accepted.find(','));
    accepted.remove_prefix(std::min(accepted.size(), item.size() + 1));
    if (!equalsIgnoringCase(trimmed(item.substr(0, item.find(';'))), encoding)) continue;
    const size_t equals = item.find('=');
    double weight = 1;
    return equals == std::string_view::npos || parseNumber(trimmed(item.substr(equals + 1)), weight) ? weight : 0;
  }
  return 0;
}
}  // namespace

const ContentEncoding* chooseEncoding(std::string_view accepted) {
  const ContentEncoding* best = nullptr;
  double best_weight = 0;
  for (const ContentEncoding& encoding : kEncodings) {
    const double weight = weightOf(encoding.name, accepted);
    if (weight > best_weight) {
      best = &encoding;
      best_weight = weight;
    }
  }
  return weightOf("identity", accepted) > best_weight ? nullptr : best;
}
}  // namespace stoa
