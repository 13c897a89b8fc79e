// Checking, decoding, encoding and measuring UTF-8.
#pragma once
#include <string>
#include "common/text/text_buffer.h"

namespace stoa {
constexpr bool isContinuationByte(char byte) { return (byte & 0xC0) == 0x80; }

/// Where the character that holds byte `at` ends.
inline size_t endOfCharacter(std::string_view text, size_t at) {
  for (++at; at < text.size() && isContinuationByte(text[at]);) ++at;
  return at;
}

/// Of one well-formed character.
char32_t decodeUtf8(std::string_view character);
/// `code` is at most U+10FFFF.
void appendUtf8(char32_t code, std::string& out);

/// The length of the well-formed character that starts `text`, which is not empty; 0 if there is none.
size_t validUtf8Length(std::string_view text);
bool isValidUtf8(std::string_view text);
/// Appends `text` with each run of ill-formed bytes replaced by one U+FFFD.
void writeValidUtf8(std::string_view text, TextBuffer& out);

/// The terminal columns that `text` takes if it starts in column `start`, which matters to tabs.
size_t displayWidth(std::string_view text, size_t start = 0);
/// The longest start of `text` that fits in `width` columns.
std::string_view prefixOfWidth(std::string_view text, size_t width);
}  // namespace stoa
