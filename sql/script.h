// Cuts a script into its statements.
#pragma once
#include <string_view>
#include <vector>

namespace stoa {
struct Script {
  /// Those that a semicolon ends, without it. None is empty.
  std::vector<std::string_view> statements;
  /// What follows the last semicolon, or empty if that is only blanks and comments. A shell waits for more text; at the
  /// end of input it is the last statement. The data of INSERT ... FORMAT x runs to an empty line, or else to the end.
  std::string_view rest;
};

/// Never throws for bad SQL: whoever runs a statement reports its faults.
Script splitScript(std::string_view text);
}  // namespace stoa
