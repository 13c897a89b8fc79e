// Text under construction.
#pragma once
#include <string_view>
#include "common/memory/buffer.h"

namespace stoa {
/// Charged to the current budget.
class TextBuffer {
 public:
  void append(char character) { bytes_.append(character); }
  void append(std::string_view text) { bytes_.append(std::span(text)); }
  void repeat(std::string_view text, size_t times) {
    for (; times > 0; --times) append(text);
  }
  /// Appends at most `max_bytes`, which `write(char*)` fills in before it returns where it stopped.
  template <class Writer>
  void appendWith(size_t max_bytes, Writer&& write) {
    const char* end = write(bytes_.extend(max_bytes));
    bytes_.resize(end - bytes_.data());
  }

  size_t size() const { return bytes_.size(); }
  std::string_view view() const { return {bytes_.data(), bytes_.size()}; }
  void clear() { bytes_.clear(); }

 private:
  Buffer<char> bytes_;
};
}  // namespace stoa
