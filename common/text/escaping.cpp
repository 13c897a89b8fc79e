// Most strings need no escapes, so each writer looks for its special bytes 16 at a time and copies the runs between.
#include "common/text/escaping.h"

#include <charconv>
#include "common/text/utf8.h"

namespace stoa {
namespace {
using Bytes = unsigned char __attribute__((vector_size(16)));

/// `special` tests one byte or a vector of them. Returns the size of `text` if there is none.
template <class Special>
size_t findSpecial(std::string_view text, Special special) {
  size_t at = 0;
  for (; at + sizeof(Bytes) <= text.size(); at += sizeof(Bytes)) {
    Bytes bytes;
    std::memcpy(&bytes, text.data() + at, sizeof(bytes));
    if (__builtin_reduce_or(special(bytes))) break;
  }
  while (at < text.size() && !special(static_cast<unsigned char>(text[at]))) ++at;
  return at;
}

/// `escape(rest)` writes the start of `rest`, whose first byte is special, and returns how many bytes that was.
template <class Special, class Escape>
void writeWithEscapes(std::string_view text, TextBuffer& out, Special special, Escape escape) {
  while (true) {
    const size_t run = findSpecial(text, special);
    out.append(text.substr(0, run));
    if (run == text.size()) return;
    text.remove_prefix(run);
    text.remove_prefix(escape(text));
  }
}

/// The letter after the backslash, for the control characters that SQL and JSON spell alike; else 0.
char controlLetter(char c) { return c >= '\b' && c <= '\r' ? "btn\0fr"[c - '\b'] : '\0'; }

void writeBackslashed(std::string_view text, TextBuffer& out, unsigned char quote) {
  const auto special = [quote](auto c) { return (c <= '\r') | (c == '\\') | (c == quote); };
  writeWithEscapes(text, out, special, [&](std::string_view rest) {
    const char c = rest[0];
    const char letter = c == '\0' ? '0' : c > '\r' ? c : controlLetter(c);
    if (letter) out.append('\\');
    out.append(letter ? letter : c);
    return 1;
  });
}

size_t writeJsonEscape(std::string_view rest, TextBuffer& out, bool escape_slashes) {
  const char c = rest[0];
  if (rest.starts_with("\u2028") || rest.starts_with("\u2029")) {  // They end a line in JavaScript.
    out.append(rest.starts_with("\u2028") ? "\\u2028" : "\\u2029");
    return 3;
  }
  if (const char letter = controlLetter(c)) {
    out.append('\\');
    out.append(letter);
  } else if (static_cast<unsigned char>(c) < ' ') {
    out.append(c < 0x10 ? "\\u000" : "\\u001");
    out.append("0123456789ABCDEF"[c & 0xF]);
  } else {
    if (c == '"' || c == '\\' || (c == '/' && escape_slashes)) out.append('\\');
    out.append(c);
  }
  return 1;
}

/// `text` follows a backslash. Returns how many of its bytes belong to the escape, or 0 if it is malformed.
size_t decodeEscape(std::string_view text, TextBuffer& out) {
  if (text.empty()) return 0;
  if (text[0] == 'x') {
    unsigned char byte = 0;
    if (text.size() < 3 || std::from_chars(&text[1], text.data() + 3, byte, 16).ptr != text.data() + 3) return 0;
    out.append(static_cast<char>(byte));
    return 3;
  }
  constexpr std::string_view kLetters = "abefnrtv0";
  constexpr std::string_view kThemselves = "\\'\"`/=";
  if (const size_t index = kLetters.find(text[0]); index != std::string_view::npos) {
    out.append("\a\b\x1B\f\n\r\t\v"[index]);
  } else if (text[0] != 'N') {
    // An unknown escape keeps its backslash, so that LIKE patterns and regular expressions need no doubled ones.
    if (kThemselves.find(text[0]) == std::string_view::npos && static_cast<unsigned char>(text[0]) >= ' ') {
      out.append('\\');
    }
    out.append(text[0]);
  }
  return 1;
}
}  // namespace

void writeEscaped(std::string_view text, TextBuffer& out) { writeBackslashed(text, out, '\''); }

void writeQuoted(std::string_view text, TextBuffer& out, char quote) {
  out.append(quote);
  writeBackslashed(text, out, quote);
  out.append(quote);
}

void writeCsvString(std::string_view text, TextBuffer& out) {
  out.append('"');
  const auto special = [](auto c) { return c == '"'; };
  writeWithEscapes(text, out, special, [&](std::string_view /*rest*/) {
    out.append("\"\"");
    return 1;
  });
  out.append('"');
}

void writeJsonString(std::string_view text, TextBuffer& out, bool escape_slashes) {
  out.append('"');
  const auto special = [](auto c) { return (c < ' ') | (c == '"') | (c == '\\') | (c == '/') | (c == 0xE2); };
  writeWithEscapes(text, out, special,
                   [&](std::string_view rest) { return writeJsonEscape(rest, out, escape_slashes); });
  out.append('"');
}

std::string quoteString(std::string_view text, char quote) {
  TextBuffer out;
  writeQuoted(text, out, quote);
  return std::string(out.view());
}

std::string quoteExcerpt(std::string_view text) {
  constexpr size_t kMaxBytes = 100;
  TextBuffer valid;
  writeValidUtf8(text.substr(0, kMaxBytes), valid);
  return quoteString(valid.view()) + (text.size() > kMaxBytes ? "..." : "");
}

bool unescape(std::string_view text, TextBuffer& out) {
  while (true) {
    const size_t backslash = text.find('\\');
    out.append(text.substr(0, backslash));
    if (backslash == std::string_view::npos) return true;
    const size_t length = decodeEscape(text.substr(backslash + 1), out);
    if (length == 0) return false;
    text.remove_prefix(backslash + 1 + length);
  }
}

size_t unquote(std::string_view text, TextBuffer& out) {
  const unsigned char quote = text[0];
  for (size_t at = 1;;) {
    const size_t run = findSpecial(text.substr(at), [quote](auto c) { return (c == quote) | (c == '\\'); });
    out.append(text.substr(at, run));
    at += run;
    if (at == text.size()) return 0;
    const std::string_view after = text.substr(at + 1);
    if (text[at] == '\\') {
      const size_t length = decodeEscape(after, out);
      if (length == 0) return 0;
      at += 1 + length;
    } else if (after.starts_with(text[0])) {
      out.append(text[0]);
      at += 2;
    } else {
      return at + 1;
    }
  }
}
}  // namespace stoa
