// Builds a vector of new strings.
#pragma once
#include "common/memory/arena.h"
#include "common/vectors/vector.h"

namespace stoa {
class StringBuilder {
 public:
  explicit StringBuilder(size_t expected_rows = 0) { views_.reserve(expected_rows); }

  void append(std::string_view text) { views_.append(bytes_.copy(text)); }
  /// Appends a string of at most `max_bytes`, which `write(char*)` fills in before it returns the real length.
  template <class Writer>
  void appendWith(size_t max_bytes, Writer&& write) {
    char* start = bytes_.allocate(max_bytes);
    const size_t length = write(start);
    bytes_.giveBack(max_bytes - length);
    views_.append(std::string_view(start, length));
  }
  size_t size() const { return views_.size(); }

  Vector finish() && { return Vector::strings(std::move(views_), {std::make_shared<Arena>(std::move(bytes_))}); }

 private:
  Buffer<std::string_view> views_;
  Arena bytes_;
};
}  // namespace stoa
