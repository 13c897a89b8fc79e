// Streaming compression of answers, and the choice of a Content-Encoding.
#pragma once
#include <memory>
#include <string>
#include <string_view>

namespace stoa {
/// Used by one thread at a time.
class Compressor {
 public:
  Compressor() = default;
  Compressor(const Compressor&) = delete;
  Compressor& operator=(const Compressor&) = delete;
  virtual ~Compressor() = default;

  /// Holds nothing back: what it has returned so far decodes to all that it has been given.
  virtual std::string compress(std::string_view bytes, bool is_last) = 0;
};

struct ContentEncoding {
  std::string_view name;
  /// Takes a level from 1 to 9.
  std::unique_ptr<Compressor> (*make_compressor)(int level);
};

/// The one that an Accept-Encoding field weighs highest; null if the answer is to stay plain.
const ContentEncoding* chooseEncoding(std::string_view accepted);
}  // namespace stoa
