// A page is a checksum, a version tag, a codec, its stored and its plain size, and its content. The checksum covers
// all that follows it and is seeded with the page's offset, so a page in the wrong place is damage too.
#include "storage/part/pages.h"
#include <zstd.h>
#include <algorithm>
#include <memory>
#include "common/io/checksum.h"
#include "storage/part/front_coding.h"

namespace stoa {
namespace {
constexpr size_t kPageBytes = size_t{256} << 10;
constexpr size_t kSmallestCompressed = 128;
constexpr size_t kFlushBytes = size_t{1} << 20;
constexpr int kZstdLevel = 1;

enum class Codec : UInt8 { None, Zstd, FrontCodedZstd };

struct [[gnu::packed]] PageHeader {
  UInt64 checksum;
  UInt8 version;
  Codec codec;
  UInt32 stored_bytes;
  UInt32 bytes;
};

UInt64 checksumOf(const char* page, const PageHeader& header, UInt64 offset) {
  return checksum({page + sizeof(UInt64), sizeof(PageHeader) - sizeof(UInt64) + header.stored_bytes}, offset);
}

/// The compressed size, or 0 if that would not save a tenth of the page.
size_t compress(std::string_view bytes, char* out, size_t page_bytes) {
  if (page_bytes < kSmallestCompressed) return 0;
  thread_local const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(), ZSTD_freeCCtx);
  const size_t size =
      ZSTD_compressCCtx(context.get(), out, page_bytes / 10 * 9, bytes.data(), bytes.size(), kZstdLevel);
  return ZSTD_isError(size) ? 0 : size;
}

/// The plain size, which is more than `out` holds on any failure.
size_t decompress(std::string_view stored, std::span<char> out) {
  thread_local const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(ZSTD_createDCtx(), ZSTD_freeDCtx);
  return ZSTD_decompressDCtx(context.get(), out.data(), out.size(), stored.data(), stored.size());
}

bool decodePage(Codec codec, std::string_view stored, std::span<char> page, std::string_view source) {
  if (codec == Codec::Zstd) return decompress(stored, page) == page.size();
  Buffer<char> coded(page.size());
  const size_t size = decompress(stored, coded);
  if (codec != Codec::FrontCodedZstd || size > page.size()) return false;
  decodeFrontCoded({coded.data(), size}, page, source);
  return true;
}
}  // namespace

Segment PageWriter::add(std::string_view bytes, std::span<const UInt32> lengths) {
  FrontCoder coder(lengths);
  const UInt64 offset = flushed_bytes_ + pending_.size();
  for (size_t at = 0; at < bytes.size(); at += kPageBytes) {
    const std::string_view page = bytes.substr(at, kPageBytes);
    const std::string_view coded = lengths.empty() ? page : coder.encode(page);
    addPage(page, coded.size() < page.size() / 10 * 9 ? coded : "");
    if (pending_.size() >= kFlushBytes) flush();
  }
  return {offset, flushed_bytes_ + pending_.size() - offset, bytes.size()};
}

void PageWriter::addPage(std::string_view bytes, std::string_view front_coded) {
  const size_t start = pending_.size();
  char* page = pending_.extend(sizeof(PageHeader) + bytes.size());
  const size_t compressed =
      compress(front_coded.empty() ? bytes : front_coded, page + sizeof(PageHeader), bytes.size());
  const Codec codec = front_coded.empty() ? Codec::Zstd : Codec::FrontCodedZstd;
  if (compressed == 0) std::memcpy(page + sizeof(PageHeader), bytes.data(), bytes.size());
  const PageHeader header{0, kPartFormatVersion, compressed ? codec : Codec::None,
                          static_cast<UInt32>(compressed ? compressed : bytes.size()),
                          static_cast<UInt32>(bytes.size())};
  std::memcpy(page, &header, sizeof header);
  const UInt64 sum = checksumOf(page, header, flushed_bytes_ + start);
  std::memcpy(page, &sum, sizeof sum);
  pending_.resize(start + sizeof header + header.stored_bytes);
}

void PageWriter::flush() {
  write_({pending_.data(), pending_.size()});
  flushed_bytes_ += pending_.size();
  pending_.clear();
}

void PageWriter::finish(std::string_view trailer) {
  pending_.append(trailer);
  flush();
}

Buffer<char> decodePages(std::string_view pages, const Segment& segment, std::string_view source) {
  BinaryReader in(pages, source);
  if (segment.bytes > segment.stored_bytes / sizeof(PageHeader) * kPageBytes) in.fail("a segment's size is impossible");
  Buffer<char> bytes;
  bytes.reserve(segment.bytes);
  while (!in.atEnd()) {
    const UInt64 offset = segment.offset + segment.stored_bytes - in.rest().size();
    const char* page = in.readBytes(sizeof(PageHeader)).data();
    PageHeader header{};
    std::memcpy(&header, page, sizeof header);
    const std::string_view stored = in.readBytes(header.stored_bytes);
    if (header.checksum != checksumOf(page, header, offset)) {
      in.fail(fmt::format("the checksum of the page at byte {} does not match", offset));
    }
    if (header.version > kPartFormatVersion || header.bytes > kPageBytes) in.fail("a page has an unknown format");
    if (header.bytes > segment.bytes - std::min(segment.bytes, bytes.size())) in.fail("a segment has the wrong size");
    if (header.codec == Codec::None) {
      bytes.append(stored);
    } else if (!decodePage(header.codec, stored, {bytes.extend(header.bytes), header.bytes}, source)) {
      in.fail("a page does not decompress");
    }
  }
  if (bytes.size() != segment.bytes) in.fail("a segment has the wrong size");
  return bytes;
}
}  // namespace stoa
