// Cuts SQL text into tokens.
#pragma once
#include <cstdint>
#include <initializer_list>
#include <string_view>

namespace stoa {
/// `keyword` is in upper case; `word` may be in any.
inline bool equalsKeyword(std::string_view word, std::string_view keyword) {
  if (word.size() != keyword.size()) return false;
  for (size_t i = 0; i < word.size(); ++i) {
    if ((word[i] >= 'a' && word[i] <= 'z' ? word[i] - ('a' - 'A') : word[i]) != keyword[i]) return false;
  }
  return true;
}

struct Token {
  enum class Kind : uint8_t {
    Word,        ///< A keyword or a bare name: which, only the parser knows.
    QuotedName,  ///< `name` or "name"
    Number,
    String,    ///< 'text', x'41', b'01000001' or $tag$text$tag$
    Sign,      ///< An operator or punctuation.
    Unclosed,  ///< A quote or comment that runs to the end of the text.
    Stray,     ///< A byte that begins no token.
    End,
  };

  Kind kind = Kind::End;
  std::string_view text;  ///< As written, quotes included.
  size_t offset = 0;

  size_t end() const { return offset + text.size(); }
  bool isName() const { return kind == Kind::Word || kind == Kind::QuotedName; }
  /// Whether it is this sign, or this keyword, which is given in upper case.
  bool is(std::string_view symbol) const { return equalsKeyword(text, symbol); }
  bool isAnyOf(std::initializer_list<std::string_view> symbols) const;
};

/// The first token at or after `offset`, past blanks and comments. Keeps no state and never fails, so looking ahead
/// is free of consequences, even into an INSERT's data.
Token nextToken(std::string_view text, size_t offset);
}  // namespace stoa
