// Streaming decompression of imported files.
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

/// How many of a file's first bytes decompressorFor() wants to see, unless the file is shorter.
constexpr size_t kMagicBytes = 16;

/// Null for a file that is not compressed. Refuses methods other than gzip and zstd by name.
std::unique_ptr<Decompressor> decompressorFor(std::string_view first_bytes);
}  // namespace stoa
