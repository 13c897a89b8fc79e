// The parser's place in the text, with its limits and its errors.
#include "sql/token_cursor.h"
#include <algorithm>
#include "sql/literals.h"

namespace stoa {
namespace {
using Kind = Token::Kind;

[[noreturn]] void failTooLong(size_t max_query_size) {
  throw Error(ErrorCode::SYNTAX_ERROR,
              "Max query size exceeded: the query is longer than {} bytes. Raise max_query_size", max_query_size);
}

/// Up to a line's end, and not cut within a UTF-8 character.
std::string_view excerpt(std::string_view text) {
  constexpr size_t kMaxBytes = 40;
  size_t length = std::min({text.find('\n'), text.size(), kMaxBytes});
  while (length > 0 && length < text.size() && (text[length] & 0xC0) == 0x80) --length;
  return text.substr(0, length);
}
}  // namespace

TokenCursor::Nesting::Nesting(TokenCursor& cursor) : cursor_(cursor) {
  if (cursor.depth_ == kMaxSyntaxDepth) {
    throw Error(ErrorCode::TOO_DEEP_RECURSION, "The query nests more than {} levels deep at position {}",
                kMaxSyntaxDepth, cursor.current_.offset + 1);
  }
  ++cursor.depth_;
}

TokenCursor::TokenCursor(std::string_view text, const ParseOptions& options) : text_(text), options_(options) {
  if (isTooLong(text.size())) text_ = text.substr(0, options.max_query_size + 1);
  moveTo(0);
}

void TokenCursor::moveTo(size_t offset) {
  if (isTooLong(offset)) failTooLong(options_.max_query_size);
  consumed_ = offset;
  current_ = nextToken(text_, offset);
}

Token TokenCursor::peekAhead(size_t distance) const {
  Token token = current_;
  for (size_t i = 0; i < distance; ++i) token = nextToken(text_, token.end());
  return token;
}

Token TokenCursor::take() {
  const Token taken = current_;
  moveTo(taken.end());
  return taken;
}

std::optional<size_t> TokenCursor::endOf(std::string_view phrase) const {
  for (Token token = current_;; token = nextToken(text_, token.end())) {
    const size_t length = token.text.size();
    const bool whole_word = length == phrase.size() || (length < phrase.size() && phrase[length] == ' ');
    if (!whole_word || !token.is(phrase.substr(0, length))) return std::nullopt;
    if (length == phrase.size()) return token.end();
    phrase.remove_prefix(length + 1);
  }
}

bool TokenCursor::accept(std::string_view phrase) {
  const std::optional<size_t> end = endOf(phrase);
  if (end) moveTo(*end);
  return end.has_value();
}

void TokenCursor::expect(std::string_view phrase) {
  if (!accept(phrase)) fail(phrase[0] >= 'A' && phrase[0] <= 'Z' ? std::string(phrase) : fmt::format("'{}'", phrase));
}

std::string TokenCursor::expectName(std::string_view what) {
  if (current_.kind == Kind::Word) return std::string(take().text);
  if (accept("{")) {
    if (current_.kind != Kind::Word) fail("a parameter's name");
    const std::string& name = parameter(std::string(take().text));
    expect(": IDENTIFIER }");
    if (name.empty()) throw Error(ErrorCode::BAD_QUERY_PARAMETER, "An Identifier parameter cannot be empty");
    return name;
  }
  std::optional<std::string> name = current_.kind == Kind::QuotedName ? decodeQuoted(current_.text) : std::nullopt;
  if (!name || name->empty()) fail(what);
  take();
  return std::move(*name);
}

std::string TokenCursor::expectString(std::string_view what) {
  if (current_.kind != Kind::String) fail(what);
  std::optional<std::string> text = decodeQuoted(current_.text);
  if (!text) fail("valid hexadecimal or binary digits in this string");
  take();
  return std::move(*text);
}

void TokenCursor::expectEnd() {
  if (current_.kind != Kind::End || isTooLong(text_.size())) fail("the end of the query");
}

const std::string& TokenCursor::parameter(const std::string& name) const {
  if (options_.parameters != nullptr) {
    if (const auto found = options_.parameters->find(name); found != options_.parameters->end()) return found->second;
  }
  throw Error(ErrorCode::UNKNOWN_QUERY_PARAMETER, "Query parameter `{0}` is not set. Pass it as param_{0}", name);
}

void TokenCursor::checkExtent(const ast::Extent& extent) const {
  if (extent.height > kMaxSyntaxDepth) {
    throw Error(ErrorCode::TOO_DEEP_AST, "The expression that ends at position {} is more than {} levels deep",
                consumed_, kMaxSyntaxDepth);
  }
  constexpr size_t kFreeBytes = 4 << 20;
  constexpr size_t kMaxGrowth = 16;
  if (extent.bytes > kFreeBytes + kMaxGrowth * consumed_) {
    throw Error(ErrorCode::TOO_BIG_AST, "The expression that ends at position {} expands to more than {} bytes",
                consumed_, kFreeBytes);
  }
}

void TokenCursor::fail(std::string_view expectation) const {
  // Where the text was cut, a word of the phrase that was expected may be missing.
  if (isTooLong(peekAhead(2).end())) failTooLong(options_.max_query_size);
  const std::string_view before = text_.substr(0, current_.offset);
  const size_t line = 1 + std::count(before.begin(), before.end(), '\n');
  const size_t column = before.size() - (before.rfind('\n') + 1) + 1;
  const std::string found =
      current_.kind == Kind::End ? "end of query" : fmt::format("'{}'", excerpt(text_.substr(current_.offset)));
  const std::string cause = current_.kind != Kind::Unclosed
                                ? fmt::format("expected {}", expectation)
                                : fmt::format("this {} is not closed", current_.text[0] == '/' ? "comment" : "quote");
  throw Error(ErrorCode::SYNTAX_ERROR, "Syntax error: failed at position {} (line {}, col {}), at {}: {}",
              current_.offset + 1, line, column, found, cause);
}

void TokenCursor::refuse(std::string feature) {
  refused_feature_ = std::move(feature);
  throw Error(ErrorCode::NOT_IMPLEMENTED, "{} is not implemented", refused_feature_);
}

void TokenCursor::refuseAnyOf(std::initializer_list<std::string_view> phrases) {
  if (current_.kind != Kind::Word) return;
  for (const std::string_view phrase : phrases) {
    if (at(phrase)) refuse(std::string(phrase));
  }
}
}  // namespace stoa
