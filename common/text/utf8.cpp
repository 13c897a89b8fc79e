// Validation follows the Unicode standard's table of well-formed sequences; widths come from the C library.
#include "common/text/utf8.h"

#include <algorithm>
#include <clocale>
#include <cstdint>
#include <cwchar>

namespace stoa {
namespace {
constexpr size_t kTabStop = 8;

/// How many bytes at the start of `text` are well-formed.
size_t validPrefix(std::string_view text) {
  size_t at = 0;
  while (at < text.size()) {
    uint64_t word = ~uint64_t{0};
    if (at + sizeof(word) <= text.size()) std::memcpy(&word, text.data() + at, sizeof(word));
    const size_t length = (word & 0x8080808080808080) == 0 ? sizeof(word) : validUtf8Length(text.substr(at));
    if (length == 0) break;
    at += length;
  }
  return at;
}

/// `character` is one well-formed character of two bytes or more.
size_t widthOfCharacter(std::string_view character) {
  static const locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  if (!utf8) return 1;
  const locale_t outer = uselocale(utf8);
  const int width = wcwidth(static_cast<wchar_t>(decodeUtf8(character)));
  uselocale(outer);
  return std::max(width, 0);
}

/// Moves `column` past the character that starts `text`, and returns its length.
size_t advance(std::string_view text, size_t& column) {
  const size_t length = validUtf8Length(text);
  if (length > 1) {
    column += widthOfCharacter(text.substr(0, length));
  } else if (text[0] == '\t') {
    column += kTabStop - column % kTabStop;
  } else if (length == 1 && text[0] >= ' ' && text[0] != '\x7F') {
    ++column;
  }
  return std::max<size_t>(length, 1);
}
}  // namespace

char32_t decodeUtf8(std::string_view character) {
  char32_t code = character[0] & (character.size() == 1 ? 0x7F : 0x7F >> character.size());
  for (const char byte : character.substr(1)) code = code << 6 | (byte & 0x3F);
  return code;
}

void appendUtf8(char32_t code, std::string& out) {
  const int following = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
  out += static_cast<char>((following == 0 ? 0 : 0xFF80 >> following) | (code >> (6 * following)));
  for (int shift = 6 * (following - 1); shift >= 0; shift -= 6)
    out += static_cast<char>(0x80 | ((code >> shift) & 0x3F));
}

size_t validUtf8Length(std::string_view text) {
  const auto byte = [&](size_t index) { return static_cast<unsigned char>(text[index]); };
  const unsigned char lead = byte(0);
  if (lead < 0x80) return 1;
  const size_t length = lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
  if (lead < 0xC2 || lead > 0xF4 || text.size() < length) return 0;
  // The second byte's range rules out overlong forms, surrogates, and anything above U+10FFFF.
  const unsigned char low = lead == 0xE0 ? 0xA0 : lead == 0xF0 ? 0x90 : 0x80;
  const unsigned char high = lead == 0xED ? 0x9F : lead == 0xF4 ? 0x8F : 0xBF;
  if (byte(1) < low || byte(1) > high) return 0;
  for (size_t index = 2; index < length; ++index) {
    if (!isContinuationByte(text[index])) return 0;
  }
  return length;
}

bool isValidUtf8(std::string_view text) { return validPrefix(text) == text.size(); }

void writeValidUtf8(std::string_view text, TextBuffer& out) {
  for (bool first = true; !text.empty(); first = false) {
    const size_t valid = validPrefix(text);
    out.append(text.substr(0, valid));
    if (valid == text.size()) return;
    if (valid > 0 || first) out.append("\uFFFD");
    text.remove_prefix(valid + 1);
  }
}

size_t displayWidth(std::string_view text, size_t start) {
  size_t column = start;
  while (!text.empty()) text.remove_prefix(advance(text, column));
  return column - start;
}

std::string_view prefixOfWidth(std::string_view text, size_t width) {
  size_t at = 0;
  for (size_t column = 0; at < text.size();) {
    const size_t length = advance(text.substr(at), column);
    if (column > width) break;
    at += length;
  }
  return text.substr(0, at);
}
}  // namespace stoa
