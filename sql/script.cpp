// Cuts a script into its statements.
#include "sql/script.h"
#include <algorithm>
#include "sql/lexer.h"

namespace stoa {
namespace {
constexpr size_t kOpen = std::string_view::npos;

/// Rows in a format are not SQL, so a quote or semicolon in them means nothing. They end at an empty line.
/// A semicolon that comes first, on the format's own line, says that there are none.
size_t endOfRows(std::string_view text, size_t offset) {
  const size_t first = text.find_first_not_of(" \t", offset);
  if (first != kOpen && text[first] == ';') return first;
  const size_t gap = std::min(text.find("\n\n", offset), text.find("\n\r\n", offset));
  return gap == kOpen ? kOpen : gap + 1;
}

/// The offset of the semicolon or empty line that ends the statement, or kOpen.
size_t endOfStatement(std::string_view text, const Token& first) {
  bool may_have_rows = first.is("INSERT");
  Token previous;
  for (Token token = first; token.kind != Token::Kind::End; previous = token, token = nextToken(text, token.end())) {
    if (token.is(";")) return token.offset;
    if (!may_have_rows || previous.isAnyOf({"INTO", "TABLE", ".", "(", ","})) continue;
    if (token.isAnyOf({"VALUES", "SELECT"})) may_have_rows = false;
    if (!token.is("FORMAT")) continue;
    const Token format = nextToken(text, token.end());
    if (format.isName() && !format.is("VALUES")) return endOfRows(text, format.end());
  }
  return kOpen;
}
}  // namespace

Script splitScript(std::string_view text) {
  Script script;
  for (Token first = nextToken(text, 0); first.kind != Token::Kind::End;) {
    const size_t end = endOfStatement(text, first);
    if (end == kOpen) {
      script.rest = text.substr(first.offset);
      break;
    }
    if (end > first.offset) script.statements.push_back(text.substr(first.offset, end - first.offset));
    first = nextToken(text, end + 1);
  }
  return script;
}
}  // namespace stoa
