// What the text formats need to know about UTF-8.
#pragma once
#include "common/text/text_buffer.h"

namespace stoa {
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
