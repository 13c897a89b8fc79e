// Quotes and escapes strings for SQL and the text formats, and undoes it.
#pragma once
#include <string>
#include "common/text/text_buffer.h"

namespace stoa {
/// With backslash escapes and no quotes, as in TabSeparated.
void writeEscaped(std::string_view text, TextBuffer& out);
/// With backslash escapes, between two `quote`s: ' for a string, ` for a name.
void writeQuoted(std::string_view text, TextBuffer& out, char quote = '\'');
void writeCsvString(std::string_view text, TextBuffer& out);
void writeJsonString(std::string_view text, TextBuffer& out, bool escape_slashes = true);

/// writeQuoted() as a string.
std::string quoteString(std::string_view text, char quote = '\'');
/// For messages: the start of `text`, quoted.
std::string quoteExcerpt(std::string_view text);

/// Appends `text` with its backslash escapes decoded. False if it ends inside one, or \x lacks its two digits.
bool unescape(std::string_view text, TextBuffer& out);
/// `text` starts with a quote. Appends the decoded string and returns the bytes it took, or 0 if it is malformed.
size_t unquote(std::string_view text, TextBuffer& out);
}  // namespace stoa
