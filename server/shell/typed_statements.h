// Finds the statements in what has been typed: they end as in a script, or with \G.
#pragma once
#include <string>
#include <string_view>
#include <vector>

namespace stoa {
struct Token;

struct TypedStatement {
  std::string_view text;
  /// It ended with \G.
  bool is_vertical = false;
};

struct TypedStatements {
  std::vector<TypedStatement> complete;
  /// The end of the text, if a statement has begun there and has not ended.
  std::string_view rest;
};

TypedStatements splitTyped(std::string_view text);

/// The name that a bare or quoted token stands for.
std::string nameOf(const Token& token);
}  // namespace stoa
