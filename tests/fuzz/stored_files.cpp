#include "tests/fuzz/stored_files.h"
#include <algorithm>
#include "common/io/checksum.h"
#include "storage/part/part_trailer.h"
#include "storage/store/preamble.h"
#include "tests/fuzz/target.h"

namespace stoa::fuzz {
namespace {
constexpr size_t kChecksumBytes = sizeof(UInt64);
constexpr size_t kPageHeaderBytes = 18;
constexpr size_t kStoredSizeOffset = 10;
constexpr size_t kMarkBytes = 16;

void sealPages(std::span<char> file) {
  for (size_t at = 0; file.size() - at >= kPageHeaderBytes;) {
    UInt32 stored_bytes = 0;
    std::memcpy(&stored_bytes, &file[at + kStoredSizeOffset], sizeof(stored_bytes));
    const size_t size = kPageHeaderBytes + stored_bytes;
    if (size > file.size() - at) return;
    const UInt64 sum = checksum({&file[at + kChecksumBytes], size - kChecksumBytes}, at);
    std::memcpy(&file[at], &sum, kChecksumBytes);
    at += size;
  }
}
}  // namespace

std::string unsealPart(std::string_view file) {
  PartTrailer trailer;
  std::memcpy(&trailer, file.end() - sizeof(trailer), sizeof(trailer));
  const Segment footer{trailer.footer_offset, file.size() - sizeof(trailer) - trailer.footer_offset,
                       trailer.footer_bytes};
  const Buffer<char> plain = decodePages(file.substr(footer.offset, footer.stored_bytes), footer, "A sample");
  return std::string(file.substr(0, footer.offset)).append(kSeparator).append(viewOf(plain));
}

std::string sealPart(std::string_view input) {
  const std::vector<std::string_view> pieces = splitPieces(input);
  std::string file(pieces[0]);
  const size_t trailer_bytes = pieces.size() == 1 ? std::min(file.size(), sizeof(PartTrailer)) : 0;
  sealPages({file.data(), file.size() - trailer_bytes});
  if (pieces.size() == 1) return file;

  BinaryWriter page;
  page.writeFixed(kPartFormatVersion);
  page.writeFixed(UInt8{0});
  page.writeFixed(static_cast<UInt32>(pieces[1].size()));
  page.writeFixed(static_cast<UInt32>(pieces[1].size()));
  page.writeBytes(pieces[1]);
  const PartTrailer trailer{file.size(), pieces[1].size()};
  BinaryWriter end;
  end.writeFixed(checksum(page.view(), file.size()));
  end.writeBytes(page.view());
  end.writeBytes({reinterpret_cast<const char*>(&trailer), sizeof(trailer)});
  return file.append(end.view());
}

std::string unsealLog(std::string_view file) {
  std::string input;
  for (BinaryReader in(file.substr(kPreambleBytes + kMarkBytes), "A sample"); !in.atEnd();) {
    in.readFixed<UInt64>();
    const auto size = in.readFixed<UInt64>();
    in.readBytes(kChecksumBytes);
    input.append(input.empty() ? "" : kSeparator).append(in.readBytes(size));
  }
  return input;
}

std::string sealLog(std::span<const std::string_view> records, UInt64 first_number) {
  BinaryWriter mark;  // Nothing is known to be synced, so the end may be torn.
  mark.writeFixed<UInt64>(kPreambleBytes + kMarkBytes);
  mark.writeFixed(checksum(mark.view()));
  BinaryWriter out;
  writePreamble(out, "STOA.LOG");
  out.writeBytes(mark.view());
  UInt64 number = first_number;
  for (const std::string_view record : records) {
    out.writeFixed(number);
    out.writeFixed<UInt64>(record.size());
    out.writeFixed(checksum(record, number++));
    out.writeBytes(record);
  }
  return std::move(out).finish();
}

std::string unsealManifest(std::string_view file) {
  return std::string(file.substr(kPreambleBytes, file.size() - kPreambleBytes - kChecksumBytes));
}

std::string sealManifest(std::string_view content) {
  BinaryWriter out;
  writePreamble(out, "STOA.TBL");
  out.writeBytes(content);
  out.writeFixed(checksum(out.view()));
  return std::move(out).finish();
}
}  // namespace stoa::fuzz
