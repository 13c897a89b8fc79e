// Segments, the units in which a part file is read, and the checksummed pages that they are stored as.
#pragma once
#include <functional>
#include "common/io/binary.h"
#include "common/memory/buffer.h"

namespace stoa {
/// The version tag of new part files and of each of their pages. All earlier ones can be read.
constexpr UInt8 kPartFormatVersion = 2;

inline std::string_view viewOf(const Buffer<char>& bytes) { return {bytes.data(), bytes.size()}; }

/// Consecutive pages of a file.
struct Segment {
  UInt64 offset = 0;
  UInt64 stored_bytes = 0;
  UInt64 bytes = 0;  ///< Once decompressed.
};

/// Appends segments to a file.
class PageWriter {
 public:
  explicit PageWriter(std::function<void(std::string_view)> write) : write_(std::move(write)) {}

  /// Cuts `bytes` into pages, and compresses those that it makes a tenth smaller.
  /// If the bytes are strings, their `lengths` let pages be front-coded first.
  Segment add(std::string_view bytes, std::span<const UInt32> lengths = {});
  /// Appends `trailer` as it is, and writes all that is still buffered.
  void finish(std::string_view trailer);

 private:
  void addPage(std::string_view bytes, std::string_view front_coded);
  void flush();

  std::function<void(std::string_view)> write_;
  Buffer<char> pending_;
  UInt64 flushed_bytes_ = 0;
};

/// Verifies and decompresses `segment`, whose stored bytes are `pages`. `source` names them in errors.
Buffer<char> decodePages(std::string_view pages, const Segment& segment, std::string_view source);
}  // namespace stoa
