// gzip and zstd, recognised by their first bytes.
#include "engine/import/decompressor.h"
#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>
#include <algorithm>
#include <climits>
#include "common/error.h"
#include "common/memory/memory_budget.h"

namespace stoa {
namespace {
using namespace std::string_view_literals;

class GzipDecompressor final : public Decompressor {
 public:
  GzipDecompressor() {
    constexpr int kGzipHeader = 16;
    if (inflateInit2(&stream_, MAX_WBITS + kGzipHeader) != Z_OK) throw std::bad_alloc();
  }
  ~GzipDecompressor() override { inflateEnd(&stream_); }
  GzipDecompressor(const GzipDecompressor&) = delete;
  GzipDecompressor& operator=(const GzipDecompressor&) = delete;

  size_t decompress(std::string_view& input, std::span<char> output) override {
    stream_.next_out = reinterpret_cast<Bytef*>(output.data());
    stream_.avail_out = static_cast<uInt>(output.size());
    do {
      if (!in_member_ && !startMember(input)) break;
      const auto offered = static_cast<uInt>(std::min<size_t>(input.size(), UINT_MAX));
      stream_.next_in = reinterpret_cast<const Bytef*>(input.data());
      stream_.avail_in = offered;
      const int status = inflate(&stream_, Z_NO_FLUSH);
      input.remove_prefix(offered - stream_.avail_in);
      if (status == Z_STREAM_END) {
        in_member_ = false;
      } else if (status != Z_OK && status != Z_BUF_ERROR) {
        throw Error(ErrorCode::ZLIB_INFLATE_FAILED, "the gzip data is damaged ({})",
                    stream_.msg ? stream_.msg : zError(status));
      }
    } while (!input.empty() && stream_.avail_out > 0);
    return output.size() - stream_.avail_out;
  }

  void finish() override {
    if (in_member_) throw Error(ErrorCode::ZLIB_INFLATE_FAILED, "the gzip data is truncated");
  }

 private:
  /// Zeros after a member are padding, as for the gzip program.
  bool startMember(std::string_view& input) {
    input.remove_prefix(std::min(input.find_first_not_of('\0'), input.size()));
    in_member_ = !input.empty();
    inflateReset(&stream_);
    return in_member_;
  }

  z_stream stream_{};
  bool in_member_ = false;
};

class ZstdDecompressor final : public Decompressor {
 public:
  size_t decompress(std::string_view& input, std::span<char> output) override {
    if (!stream_) throw std::bad_alloc();
    ZSTD_inBuffer in{input.data(), input.size(), 0};
    ZSTD_outBuffer out{output.data(), output.size(), 0};
    while (in_frame_ || in.pos < in.size) {
      const size_t status = ZSTD_decompressStream(stream_.get(), &out, &in);
      if (ZSTD_isError(status)) {
        throw Error(ErrorCode::ZSTD_DECODER_FAILED, "cannot decompress the zstd data ({})", ZSTD_getErrorName(status));
      }
      in_frame_ = status != 0;
      if (in.pos == in.size || out.pos == out.size) break;
    }
    window_.resize(ZSTD_sizeof_DStream(stream_.get()));
    input.remove_prefix(in.pos);
    return out.pos;
  }

  void finish() override {
    if (in_frame_) throw Error(ErrorCode::ZSTD_DECODER_FAILED, "the zstd data is truncated");
  }

 private:
  std::unique_ptr<ZSTD_DStream, decltype(&ZSTD_freeDStream)> stream_{ZSTD_createDStream(), ZSTD_freeDStream};
  MemoryCharge window_;
  bool in_frame_ = false;
};

struct ForeignMethod {
  std::string_view name;
  size_t offset;
  std::string_view magic;
};
constexpr ForeignMethod kForeignMethods[] = {
    {"bzip2", 4, "1AY&SY"}, {"xz", 0, "\xFD\x37zXZ\0"sv}, {"LZ4", 0, "\x04\x22\x4D\x18"}, {"zip", 0, "PK\x03\x04"}};
}  // namespace

std::unique_ptr<Decompressor> decompressorFor(std::string_view first_bytes) {
  if (first_bytes.starts_with("\x1F\x8B")) return std::make_unique<GzipDecompressor>();
  // The parallel zstd program starts with a skippable frame.
  if (first_bytes.starts_with("\x28\xB5\x2F\xFD") || first_bytes.starts_with("\x50\x2A\x4D\x18")) {
    return std::make_unique<ZstdDecompressor>();
  }
  for (const ForeignMethod& method : kForeignMethods) {
    if (first_bytes.size() > method.offset && first_bytes.substr(method.offset).starts_with(method.magic)) {
      throw Error(ErrorCode::NOT_IMPLEMENTED, "{} compression is not supported. Unpack the file, or use gzip or zstd",
                  method.name);
    }
  }
  return nullptr;
}
}  // namespace stoa
