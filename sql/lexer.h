// Cuts SQL text into tokens.
#pragma once
#include <initializer_list>
#include <string_view>
#include "common/text/ascii.h"
#include "common/types/physical_type.h"

namespace stoa {
struct Token {
  enum class Kind : UInt8 {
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
  /// Whether it is this sign, or this keyword in any case.
  bool is(std::string_view symbol) const { return equalsIgnoringCase(text, symbol); }
  bool isAnyOf(std::initializer_list<std::string_view> symbols) const;
};

/// The first token at or after `offset`, past blanks and comments. Keeps no state and never fails, so looking ahead
/// is free of consequences, even into an INSERT's data.
Token nextToken(std::string_view text, size_t offset);
}  // namespace stoa
