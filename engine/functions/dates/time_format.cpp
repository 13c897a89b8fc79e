// Splits formats, and expands their abbreviations.
#include "engine/functions/dates/time_format.h"

#include <algorithm>
#include "common/text/escaping.h"
#include "common/text/text_cursor.h"

namespace stoa {
namespace {
constexpr std::pair<char, std::string_view> kAbbreviations[] = {
    {'c', "%m"}, {'D', "%m/%d/%y"}, {'F', "%Y-%m-%d"}, {'h', "%I"}, {'k', "%H"}, {'l', "%I"},
    {'n', "\n"}, {'r', "%I:%i %p"}, {'R', "%H:%i"},    {'s', "%S"}, {'t', "\t"}, {'T', "%H:%i:%S"}};

/// The last piece has no letter yet, before and after.
void appendPieces(std::string_view format, std::vector<FormatPiece>& pieces) {
  for (TextCursor text(format); !text.atEnd();) {
    pieces.back().text += text.takeWhile([](char c) { return c != '%'; });
    if (!text.skip('%')) return;
    const char letter = text.peek();
    text.take(1);
    const auto* found = std::find_if(std::begin(kAbbreviations), std::end(kAbbreviations),
                                     [&](const auto& entry) { return entry.first == letter; });
    if (letter == '%') {
      pieces.back().text += letter;
    } else if (found != std::end(kAbbreviations)) {
      appendPieces(found->second, pieces);
    } else {
      if (!isAsciiLetter(letter)) rejectSpecifier(letter);
      pieces.back().letter = letter;
      pieces.emplace_back();
    }
  }
}
}  // namespace

std::vector<FormatPiece> splitTimeFormat(std::string_view format) {
  std::vector<FormatPiece> pieces(1);
  appendPieces(format, pieces);
  return pieces;
}

void rejectSpecifier(char letter) {
  const std::string specifier = quoteExcerpt(letter ? std::string{'%', letter} : "%");
  if (std::string_view("CgGQuUvVwxX").find(letter) != std::string_view::npos) {
    throw Error(ErrorCode::NOT_IMPLEMENTED, "The specifier {} is not implemented for this function", specifier);
  }
  throw Error(ErrorCode::BAD_ARGUMENTS, "A time format has no specifier {}. Write %% for a percent sign", specifier);
}
}  // namespace stoa
