#include "storage/store/preamble.h"

#include "common/io/checksum.h"

namespace stoa {
namespace {
UInt32 checksumOf(std::string_view magic, UInt32 version) { return static_cast<UInt32>(checksum(magic, version)); }
}  // namespace

void writePreamble(BinaryWriter& out, std::string_view magic) {
  out.writeBytes(magic);
  out.writeFixed(kStoreFormatVersion);
  out.writeFixed(checksumOf(magic, kStoreFormatVersion));
}

void readPreamble(BinaryReader& in, std::string_view magic, std::string_view path) {
  if (in.readBytes(magic.size()) != magic) in.fail(fmt::format("it does not begin with '{}'", magic));
  const auto version = in.readFixed<UInt32>();
  if (in.readFixed<UInt32>() != checksumOf(magic, version)) in.fail("its version does not match its checksum");
  if (version > kStoreFormatVersion) {
    throw Error(ErrorCode::UNKNOWN_FORMAT_VERSION,
                "{} is in format version {}, and this release of Stoa reads only up to version {}. Use a newer release",
                path, version, kStoreFormatVersion);
  }
}
}  // namespace stoa
