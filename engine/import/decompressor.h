// Streaming decompression of imported files and request bodies, and how its method is found.
#pragma once
#include <memory>
#include <span>
#include <string_view>

namespace stoa {
/// Decodes members or frames that follow one another as one stream. Throws on damaged data.
class Decompressor {
 public:
  virtual ~Decompressor() = default;
  /// Removes what it has read from `input` and returns how much it has written, which is less than fits only if
  /// `input` is used up.
  virtual size_t decompress(std::string_view& input, std::span<char> output) = 0;
  /// The input has ended: throws if it did so in the middle of a member.
  virtual void finish() = 0;
};

/// How many of a file's first bytes compressionOf() wants to see, unless the file is shorter.
constexpr size_t kMagicBytes = 16;

/// gzip, zstd, lz4, xz or bzip2; empty for a file that is not compressed. Refuses zip archives by name.
std::string_view compressionOf(std::string_view first_bytes);
/// The method that a name such as rows.csv.gz announces, or nothing. Only this can tell br and deflate.
std::string_view compressionOfExtension(std::string_view file_name);

/// By a method's name or extension, in any case. Null for an empty name, `none` and `identity`; refuses any other.
std::unique_ptr<Decompressor> decompressorNamed(std::string_view name);
}  // namespace stoa
