// Reads text from left to right.
#pragma once
#include <string_view>
#include "common/text/ascii.h"
#include "common/types/physical_type.h"

namespace stoa {
class TextCursor {
 public:
  explicit TextCursor(std::string_view text) : rest_(text) {}

  bool atEnd() const { return rest_.empty(); }
  std::string_view rest() const { return rest_; }
  /// The next byte, or 0 at the end.
  char peek() const { return atEnd() ? '\0' : rest_[0]; }

  std::string_view take(size_t bytes) {
    const std::string_view taken = rest_.substr(0, bytes);
    rest_.remove_prefix(taken.size());
    return taken;
  }
  template <class Predicate>
  std::string_view takeWhile(Predicate matches) {
    size_t length = 0;
    while (length < rest_.size() && matches(rest_[length])) ++length;
    return take(length);
  }
  bool skip(char expected) {
    if (!rest_.starts_with(expected)) return false;
    rest_.remove_prefix(1);
    return true;
  }
  /// In any case.
  bool skipWord(std::string_view word) {
    if (!equalsIgnoringCase(rest_.substr(0, word.size()), word)) return false;
    rest_.remove_prefix(word.size());
    return true;
  }
  void skipSpaces() { takeWhile(isAsciiSpace); }

  /// Takes as many digits as there are, up to `max_digits` (at most 9). False if that is fewer than `min_digits`.
  bool takeNumber(size_t min_digits, size_t max_digits, Int32& value) {
    size_t length = 0;
    Int32 result = 0;
    while (length < max_digits && length < rest_.size() && isAsciiDigit(rest_[length])) {
      result = result * 10 + (rest_[length++] - '0');
    }
    rest_.remove_prefix(length);
    value = result;
    return length >= min_digits;
  }

 private:
  std::string_view rest_;
};
}  // namespace stoa
