// Counting and stepping in UTF-8 text. Ill-formed text gives some answer, and is never read beyond its end.
#pragma once
#include <algorithm>
#include <string>
#include <string_view>
#include "common/text/utf8.h"

namespace stoa {
/// What a string function counts: bytes, or for its UTF8 form code points.
struct Units {
  bool utf8;

  size_t count(std::string_view text) const {
    return utf8 ? text.size() - std::count_if(text.begin(), text.end(), isContinuationByte) : text.size();
  }
  /// The first `units` of `text`, or all of it.
  std::string_view prefix(std::string_view text, size_t units) const {
    if (!utf8) return text.substr(0, units);
    size_t end = 0;
    for (; units > 0 && end < text.size(); --units) end = endOfCharacter(text, end);
    return text.substr(0, end);
  }
  std::string_view withoutPrefix(std::string_view text, size_t units) const {
    return text.substr(prefix(text, units).size());
  }
};
constexpr Units kBytes = {false};
constexpr Units kCodePoints = {true};

/// Appends `text` in lower case, one code point for one, so that positions stay. Ill-formed bytes are kept.
void appendEachInLowerCase(std::string_view text, std::string& out);
}  // namespace stoa
