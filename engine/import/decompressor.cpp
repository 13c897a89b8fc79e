// A thin adapter for each compression library, under one loop that joins members and notices truncation.
#include "engine/import/decompressor.h"
#define ZLIB_CONST
#include <brotli/decode.h>
#include <bzlib.h>
#include <lz4frame.h>
#include <lzma.h>
#include <zlib.h>
#include <zstd.h>
#include <algorithm>
#include "common/error.h"
#include "common/memory/memory_budget.h"
#include "common/text/ascii.h"
#include "common/text/escaping.h"

namespace stoa {
namespace {
using namespace std::string_view_literals;

/// Decodes one member after another.
class Codec {
 public:
  struct Step {
    size_t unread = 0;
    size_t unwritten = 0;
    bool ended_member = false;
    /// Not null if the data is damaged.
    const char* fault = nullptr;
  };

  Codec() = default;
  Codec(const Codec&) = delete;
  Codec& operator=(const Codec&) = delete;
  virtual ~Codec() = default;

  /// False if memory has run out.
  virtual bool startMember() = 0;
  virtual Step step(std::string_view input, std::span<char> output) = 0;
  /// What it holds now, or the most that the method can need.
  virtual size_t memoryBytes() const = 0;
};

/// With either header: gzip's or zlib's.
class ZlibCodec final : public Codec {
 public:
  ~ZlibCodec() override { inflateEnd(&stream_); }
  bool startMember() override {
    constexpr int kEitherHeader = 32;
    return (stream_.state ? inflateReset(&stream_) : inflateInit2(&stream_, MAX_WBITS + kEitherHeader)) == Z_OK;
  }
  Step step(std::string_view input, std::span<char> output) override {
    stream_.next_in = reinterpret_cast<const Bytef*>(input.data());
    stream_.avail_in = static_cast<uInt>(input.size());
    stream_.next_out = reinterpret_cast<Bytef*>(output.data());
    stream_.avail_out = static_cast<uInt>(output.size());
    const int status = inflate(&stream_, Z_NO_FLUSH);
    if (status != Z_OK && status != Z_STREAM_END && status != Z_BUF_ERROR) {
      return {.fault = stream_.msg ? stream_.msg : zError(status)};
    }
    return {stream_.avail_in, stream_.avail_out, status == Z_STREAM_END};
  }
  size_t memoryBytes() const override { return 40 << 10; }

 private:
  z_stream stream_{};
};

class ZstdCodec final : public Codec {
 public:
  ~ZstdCodec() override { ZSTD_freeDStream(stream_); }
  bool startMember() override { return stream_ != nullptr; }
  Step step(std::string_view input, std::span<char> output) override {
    ZSTD_inBuffer in{input.data(), input.size(), 0};
    ZSTD_outBuffer out{output.data(), output.size(), 0};
    const size_t status = ZSTD_decompressStream(stream_, &out, &in);
    if (ZSTD_isError(status)) return {.fault = ZSTD_getErrorName(status)};
    return {in.size - in.pos, out.size - out.pos, status == 0};
  }
  size_t memoryBytes() const override { return ZSTD_sizeof_DStream(stream_); }

 private:
  ZSTD_DStream* const stream_ = ZSTD_createDStream();
};

class Lz4Codec final : public Codec {
 public:
  ~Lz4Codec() override { LZ4F_freeDecompressionContext(stream_); }
  bool startMember() override {
    return stream_ || !LZ4F_isError(LZ4F_createDecompressionContext(&stream_, LZ4F_VERSION));
  }
  Step step(std::string_view input, std::span<char> output) override {
    size_t read = input.size();
    size_t written = output.size();
    const size_t status = LZ4F_decompress(stream_, output.data(), &written, input.data(), &read, nullptr);
    if (LZ4F_isError(status)) return {.fault = LZ4F_getErrorName(status)};
    return {input.size() - read, output.size() - written, status == 0};
  }
  size_t memoryBytes() const override { return 8 << 20; }

 private:
  LZ4F_dctx* stream_ = nullptr;
};

class XzCodec final : public Codec {
 public:
  ~XzCodec() override { lzma_end(&stream_); }
  bool startMember() override {
    constexpr size_t kMaxMemoryBytes = 256 << 20;  // Four times what xz -9 needs.
    return lzma_stream_decoder(&stream_, kMaxMemoryBytes, 0) == LZMA_OK;
  }
  Step step(std::string_view input, std::span<char> output) override {
    stream_.next_in = reinterpret_cast<const uint8_t*>(input.data());
    stream_.avail_in = input.size();
    stream_.next_out = reinterpret_cast<uint8_t*>(output.data());
    stream_.avail_out = output.size();
    const lzma_ret status = lzma_code(&stream_, LZMA_RUN);
    if (status == LZMA_MEMLIMIT_ERROR) return {.fault = "its dictionary is larger than 256 MiB"};
    if (status == LZMA_FORMAT_ERROR) return {.fault = "incorrect header"};
    if (status != LZMA_OK && status != LZMA_STREAM_END) return {.fault = "invalid data or checksum"};
    return {stream_.avail_in, stream_.avail_out, status == LZMA_STREAM_END};
  }
  size_t memoryBytes() const override { return lzma_memusage(&stream_); }

 private:
  lzma_stream stream_{};
};

class Bzip2Codec final : public Codec {
 public:
  ~Bzip2Codec() override { BZ2_bzDecompressEnd(&stream_); }
  bool startMember() override {
    BZ2_bzDecompressEnd(&stream_);
    return BZ2_bzDecompressInit(&stream_, 0, 0) == BZ_OK;
  }
  Step step(std::string_view input, std::span<char> output) override {
    stream_.next_in = const_cast<char*>(input.data());
    stream_.avail_in = static_cast<unsigned>(input.size());
    stream_.next_out = output.data();
    stream_.avail_out = static_cast<unsigned>(output.size());
    const int status = BZ2_bzDecompress(&stream_);
    if (status == BZ_DATA_ERROR_MAGIC) return {.fault = "incorrect header"};
    if (status != BZ_OK && status != BZ_STREAM_END) return {.fault = "invalid data or checksum"};
    return {stream_.avail_in, stream_.avail_out, status == BZ_STREAM_END};
  }
  size_t memoryBytes() const override { return 4 << 20; }

 private:
  bz_stream stream_{};
};

class BrotliCodec final : public Codec {
 public:
  bool startMember() override {
    stream_.reset(BrotliDecoderCreateInstance(nullptr, nullptr, nullptr));
    return stream_ != nullptr;
  }
  Step step(std::string_view input, std::span<char> output) override {
    Step done{input.size(), output.size()};
    const auto* in = reinterpret_cast<const uint8_t*>(input.data());
    auto* out = reinterpret_cast<uint8_t*>(output.data());
    const BrotliDecoderResult status =
        BrotliDecoderDecompressStream(stream_.get(), &done.unread, &in, &done.unwritten, &out, nullptr);
    if (status == BROTLI_DECODER_RESULT_ERROR) {
      done.fault = BrotliDecoderErrorString(BrotliDecoderGetErrorCode(stream_.get()));
    }
    done.ended_member = status == BROTLI_DECODER_RESULT_SUCCESS;
    return done;
  }
  size_t memoryBytes() const override { return 16 << 20; }

 private:
  std::unique_ptr<BrotliDecoderState, decltype(&BrotliDecoderDestroyInstance)> stream_{nullptr,
                                                                                       BrotliDecoderDestroyInstance};
};

template <class T>
std::unique_ptr<Codec> make() {
  return std::make_unique<T>();
}

struct Method {
  std::string_view name;
  std::string_view extension;
  ErrorCode fault;
  std::unique_ptr<Codec> (*make_codec)();
  /// Zeros may stand between and after its members.
  bool is_padded = false;
};
constexpr Method kMethods[] = {{"gzip", "gz", ErrorCode::ZLIB_INFLATE_FAILED, make<ZlibCodec>, true},
                               {"deflate", "zz", ErrorCode::ZLIB_INFLATE_FAILED, make<ZlibCodec>},
                               {"zstd", "zst", ErrorCode::ZSTD_DECODER_FAILED, make<ZstdCodec>},
                               {"lz4", "lz4", ErrorCode::LZ4_DECODER_FAILED, make<Lz4Codec>},
                               {"br", "brotli", ErrorCode::BROTLI_READ_FAILED, make<BrotliCodec>},
                               {"xz", "xz", ErrorCode::LZMA_STREAM_DECODER_FAILED, make<XzCodec>, true},
                               {"bzip2", "bz2", ErrorCode::BZIP2_STREAM_DECODER_FAILED, make<Bzip2Codec>}};

struct Magic {
  std::string_view method;
  std::string_view bytes;
  size_t offset = 0;
};
constexpr Magic kMagics[] = {{"gzip", "\x1F\x8B"},         {"zstd", "\x28\xB5\x2F\xFD"},
                             {"zstd", "\x50\x2A\x4D\x18"},  // The parallel program starts with a skippable frame.
                             {"lz4", "\x04\x22\x4D\x18"},  {"xz", "\xFD\x37zXZ\0"sv},
                             {"bzip2", "1AY&SY", 4},       {"bzip2", "\x17rE8P\x90", 4}};  // Of an empty file.

const Method* findMethod(std::string_view name) {
  for (const Method& method : kMethods) {
    if (equalsIgnoringCase(name, method.name) || equalsIgnoringCase(name, method.extension)) return &method;
  }
  return nullptr;
}

class MemberDecompressor final : public Decompressor {
 public:
  explicit MemberDecompressor(const Method& method) : method_(method), codec_(method.make_codec()) {}

  size_t decompress(std::string_view& input, std::span<char> output) override {
    constexpr size_t kMaxStepBytes = 1 << 30;  // Some of the libraries count in 32 bits.
    std::span<char> room = output.first(std::min(output.size(), kMaxStepBytes));
    const size_t capacity = room.size();
    while (!room.empty() && (!input.empty() || holds_output_) && (in_member_ || startMember(input))) {
      const std::string_view offered = input.substr(0, kMaxStepBytes);
      const Codec::Step step = codec_->step(offered, room);
      if (step.fault) throw Error(method_.fault, "the {} data is damaged ({})", method_.name, step.fault);
      input.remove_prefix(offered.size() - step.unread);
      room = room.last(step.unwritten);
      in_member_ = !step.ended_member;
      holds_output_ = in_member_ && room.empty();
      memory_.resize(codec_->memoryBytes());
    }
    return capacity - room.size();
  }

  void finish() override {
    if (in_member_) throw Error(method_.fault, "the {} data is truncated", method_.name);
  }

 private:
  bool startMember(std::string_view& input) {
    if (method_.is_padded) input.remove_prefix(std::min(input.find_first_not_of('\0'), input.size()));
    if (input.empty()) return false;
    if (!codec_->startMember()) throw std::bad_alloc();
    return true;
  }

  const Method& method_;
  const std::unique_ptr<Codec> codec_;
  MemoryCharge memory_;
  bool in_member_ = false;
  /// Whether the codec may have more to give without more input. Asked in vain too often, some report an error.
  bool holds_output_ = false;
};
}  // namespace

std::string_view compressionOf(std::string_view first_bytes) {
  for (const Magic& magic : kMagics) {
    if (first_bytes.substr(std::min(magic.offset, first_bytes.size())).starts_with(magic.bytes)) return magic.method;
  }
  if (first_bytes.starts_with("PK\x03\x04")) {
    throw Error(ErrorCode::NOT_IMPLEMENTED, "zip compression is not supported. Unpack the file, or use gzip or zstd");
  }
  return {};
}

std::string_view compressionOfExtension(std::string_view file_name) {
  const size_t dot = file_name.rfind('.');
  const Method* method = dot == std::string_view::npos ? nullptr : findMethod(file_name.substr(dot + 1));
  return method ? method->name : "";
}

std::unique_ptr<Decompressor> decompressorNamed(std::string_view name) {
  if (name.empty() || equalsIgnoringCase(name, "none") || equalsIgnoringCase(name, "identity")) return nullptr;
  if (const Method* method = findMethod(equalsIgnoringCase(name, "x-gzip") ? "gzip" : name)) {
    return std::make_unique<MemberDecompressor>(*method);
  }
  std::string known;
  for (const Method& method : kMethods) known.append(known.empty() ? "" : ", ").append(method.name);
  throw Error(ErrorCode::NOT_IMPLEMENTED, "Unknown compression {}. Stoa reads {}", quoteExcerpt(name), known);
}
}  // namespace stoa
