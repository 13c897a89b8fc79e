// The formats of formatDateTime and parseDateTime, which have MySQL's % specifiers.
#pragma once
#include <string>
#include <string_view>
#include <vector>

namespace stoa {
/// Literal text, and then a specifier unless `letter` is 0.
struct FormatPiece {
  std::string text;
  char letter = 0;
};

/// Specifiers that only stand for others, such as %F and %%, are replaced by those.
std::vector<FormatPiece> splitTimeFormat(std::string_view format);

[[noreturn]] void rejectSpecifier(char letter);
}  // namespace stoa
