#include "server/shell/typed_statements.h"
#include "common/text/escaping.h"
#include "sql/lexer.h"
#include "sql/script.h"

namespace stoa {
namespace {
/// Takes the statements that end with \G from the start of `text`. Returns the rest, or nothing if that is blank.
std::string_view takeVertical(std::string_view text, std::vector<TypedStatement>& taken) {
  Token first = nextToken(text, 0);
  // An insert has no result, and its rows are not SQL.
  for (Token token = first; token.kind != Token::Kind::End && !first.is("INSERT");) {
    if (token.is("\\") && text.substr(token.end()).starts_with('G')) {
      if (token.offset > first.offset) taken.push_back({text.substr(first.offset, token.offset - first.offset), true});
      token = first = nextToken(text, token.end() + 1);
    } else {
      token = nextToken(text, token.end());
    }
  }
  return first.kind == Token::Kind::End ? std::string_view() : text.substr(first.offset);
}
}  // namespace

TypedStatements splitTyped(std::string_view text) {
  const Script script = splitScript(text);
  TypedStatements typed;
  for (const std::string_view statement : script.statements) {
    if (const std::string_view last = takeVertical(statement, typed.complete); !last.empty()) {
      typed.complete.push_back({last});
    }
  }
  typed.rest = takeVertical(script.rest, typed.complete);
  return typed;
}

std::string nameOf(const Token& token) {
  TextBuffer name;
  return std::string(token.kind == Token::Kind::QuotedName && unquote(token.text, name) ? name.view() : token.text);
}
}  // namespace stoa
