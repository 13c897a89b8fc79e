// How the formats meant for people show one value.
#pragma once
#include "common/text/column_writer.h"

namespace stoa {
bool alignsRight(const DataType& type);

/// `text` with control characters, which would garble a terminal, as their Unicode pictures. Tabs stay, and so do
/// line breaks in a value. Escape sequences stay only with `pass_escapes`.
std::string visibleValue(std::string_view text, bool pass_escapes);
std::string visibleName(std::string_view text, bool pass_escapes);

/// " -- 1.23 million" for a number above a million, else nothing.
std::string largeNumberTip(const DataType& type, const Vector& column, size_t row);

/// ANSI colours, or with `enabled` false the text as it is.
struct Highlighter {
  bool enabled;

  std::string bold(std::string_view text) const;
  std::string grey(std::string_view text) const;
  /// Underlines the thousands of a number, and the trailing spaces of a string.
  std::string value(const DataType& type, std::string_view text) const;
};
}  // namespace stoa
