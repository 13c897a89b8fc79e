// Cuts SQL text into tokens.
#include "sql/lexer.h"
#include <algorithm>

namespace stoa {
namespace {
using Kind = Token::Kind;
constexpr size_t kUnclosed = std::string_view::npos;

bool isHexDigit(char c) { return isAsciiDigit(c) || (toLowerAscii(c) >= 'a' && toLowerAscii(c) <= 'f'); }
bool isBinaryDigit(char c) { return c == '0' || c == '1'; }
bool isWordByte(char c) { return isAsciiDigit(c) || isAsciiLetter(c) || c == '_' || c == '$'; }

// Each of these is given the text from where its token begins, and returns the token's length.

size_t wordLength(std::string_view text) {
  return std::find_if_not(text.begin(), text.end(), isWordByte) - text.begin();
}

/// Block comments nest.
size_t blockCommentLength(std::string_view text) {
  size_t depth = 0;
  for (size_t at = 0; at + 1 < text.size(); ++at) {
    if (text[at] == '/' && text[at + 1] == '*') {
      ++depth;
      ++at;
    } else if (text[at] == '*' && text[at + 1] == '/') {
      if (--depth == 0) return at + 2;
      ++at;
    }
  }
  return kUnclosed;
}

/// Of one blank or comment, or 0.
size_t gapLength(std::string_view text) {
  const char first = text[0];
  if (isAsciiSpace(first)) return 1;
  if (isWordByte(first)) return 0;
  for (const std::string_view opening : {"--", "//", "# ", "#!"}) {
    if (text.starts_with(opening)) return std::min(text.find('\n'), text.size());
  }
  if (text.starts_with("/*")) return blockCommentLength(text);
  // The no-break space, zero-width space and byte order mark, which come along with pasted text.
  for (const std::string_view blank : {"\xC2\xA0", "\xE2\x80\x8B", "\xEF\xBB\xBF"}) {
    if (text.starts_with(blank)) return blank.size();
  }
  return 0;
}

size_t quotedLength(std::string_view text, size_t opening = 0) {
  const char quote = text[opening];
  for (size_t at = opening + 1; at < text.size(); ++at) {
    const bool doubled = text[at] == quote && at + 1 < text.size() && text[at + 1] == quote;
    if (text[at] == '\\' || doubled) {
      ++at;
    } else if (text[at] == quote) {
      return at + 1;
    }
  }
  return kUnclosed;
}

/// 0 if the text does not begin with `$tag$`.
size_t heredocLength(std::string_view text) {
  const size_t second_dollar = text.substr(0, wordLength(text)).find('$', 1);
  if (second_dollar == std::string_view::npos) return 0;
  const std::string_view tag = text.substr(0, second_dollar + 1);
  const size_t closing = text.find(tag, tag.size());
  return closing == std::string_view::npos ? kUnclosed : closing + tag.size();
}

size_t numberLength(std::string_view text, bool digits_only) {
  const auto byte = [&](size_t at) { return at < text.size() ? text[at] : '\0'; };
  const bool hex = text[0] == '0' && toLowerAscii(byte(1)) == 'x' && isHexDigit(byte(2));
  const bool binary = text[0] == '0' && toLowerAscii(byte(1)) == 'b' && isBinaryDigit(byte(2));
  size_t at = hex || binary ? 2 : 0;
  const auto skip_digits = [&](bool (*is_digit)(char)) {
    while (is_digit(byte(at)) || (byte(at) == '_' && is_digit(byte(at - 1)) && is_digit(byte(at + 1)))) ++at;
  };
  skip_digits(hex ? isHexDigit : (binary ? isBinaryDigit : isAsciiDigit));
  if (digits_only || binary) return at;
  if (byte(at) == '.') {
    ++at;
    skip_digits(hex ? isHexDigit : isAsciiDigit);
  }
  const size_t exponent = at + (byte(at + 1) == '+' || byte(at + 1) == '-' ? 2 : 1);
  if (toLowerAscii(byte(at)) == (hex ? 'p' : 'e') && isAsciiDigit(byte(exponent))) {
    at = exponent;
    skip_digits(isAsciiDigit);
  }
  return at;
}

size_t signLength(std::string_view text) {
  for (const std::string_view sign : {"<=>", "<=", ">=", "<>", "!=", "==", "||", "::", "->"}) {
    if (text.starts_with(sign)) return sign.size();
  }
  return std::string_view("()[]{},;.*+-/%=<>?:").find(text[0]) == std::string_view::npos ? 0 : 1;
}

/// `before` is the byte that precedes the text: it tells `t.1`, a field of a tuple, from `.1`.
std::pair<Kind, size_t> classify(std::string_view text, char before) {
  const char first = text[0];
  const char second = text.size() > 1 ? text[1] : '\0';
  if (first == '\'') return {Kind::String, quotedLength(text)};
  if (first == '`' || first == '"') return {Kind::QuotedName, quotedLength(text)};
  if (second == '\'' && (toLowerAscii(first) == 'x' || toLowerAscii(first) == 'b'))
    return {Kind::String, quotedLength(text, 1)};
  if (const size_t length = first == '$' ? heredocLength(text) : 0) return {Kind::String, length};
  const bool dot_is_sign = isWordByte(before) || std::string_view(")]`\".").find(before) != std::string_view::npos;
  if (isAsciiDigit(first) || (first == '.' && isAsciiDigit(second) && !dot_is_sign)) {
    const size_t length = numberLength(text, before == '.');
    if (length == text.size() || !isWordByte(text[length])) return {Kind::Number, length};
    if (wordLength(text) <= length) return {Kind::Stray, length + 1};
  }
  if (isWordByte(first)) return {Kind::Word, wordLength(text)};  // A name may begin with digits.
  if (const size_t length = signLength(text)) return {Kind::Sign, length};
  return {Kind::Stray, 1};
}
}  // namespace

bool Token::isAnyOf(std::initializer_list<std::string_view> symbols) const {
  return std::any_of(symbols.begin(), symbols.end(), [this](std::string_view symbol) { return is(symbol); });
}

Token nextToken(std::string_view text, size_t offset) {
  while (offset < text.size()) {
    const std::string_view rest = text.substr(offset);
    const size_t gap = gapLength(rest);
    if (gap == kUnclosed) return {Kind::Unclosed, rest, offset};
    if (gap == 0) {
      const auto [kind, length] = classify(rest, offset > 0 ? text[offset - 1] : ' ');
      return {length == kUnclosed ? Kind::Unclosed : kind, rest.substr(0, length), offset};
    }
    offset += gap;
  }
  return {Kind::End, {}, text.size()};
}
}  // namespace stoa
