// A shortcut for the simple patterns that take strings apart, such as ^([^@]+)@(.*)$. RE2 finds groups one byte at a
// time; this passes over a whole run of a character class with one memchr, or with no scan at all.
#pragma once
#include <array>
#include <optional>
#include <span>
#include <string>
#include <vector>
#include "common/types/physical_type.h"

namespace stoa {
/// Backtracks, so it finds the same match and groups as RE2, and gives up after work linear in the text. Immutable.
class AnchoredMatcher {
 public:
  static constexpr size_t kMaxGroups = 10;  ///< The whole match is the first.

  /// Takes a pattern that RE2 has accepted, with dot matching newline. Gives nothing unless it starts with ^ and has
  /// only text, ASCII classes with ?, * or +, groups that are at most optional, alternatives inside groups, and $.
  static std::optional<AnchoredMatcher> compile(std::string_view pattern);

  /// Fills `groups` if the text matches. Gives no answer if it ran out of work, or had to count the characters of
  /// ill-formed UTF-8. Unlike RE2's, a repeated class such as [^/]+ passes over ill-formed bytes, as it does in the
  /// patterns that ClickHouse compiles.
  std::optional<bool> match(std::string_view text, std::span<std::string_view> groups) const;

 private:
  using ByteSet = std::array<bool, 256>;

  struct Step {
    enum class Kind : UInt8 { Text, Run, Fork, Jump, Save, End, Accept };
    Kind kind;
    /// For Fork, how far to go if the next step fails; for Jump, how far to go; for Save, which group bound.
    size_t target = 0;
    std::string text;
    // A Run takes as many characters as it can, and gives them back one by one.
    bool optional = false;
    bool repeats = false;
    ByteSet members{};  ///< Holds all bytes above ASCII, or none.
    size_t outsider_count = 0;
    char outsider = 0;  ///< If there is only one.
  };
  class Compiler;
  class Attempt;

  std::vector<Step> steps_;
};
}  // namespace stoa
