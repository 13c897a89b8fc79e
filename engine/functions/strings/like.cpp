// LIKE and ILIKE. Patterns of text and % need only substring searches; the rest become regular expressions.
#include <algorithm>
#include <optional>
#include "common/simd/string_search.h"
#include "common/text/ascii.h"
#include "common/text/escaping.h"
#include "engine/functions/families.h"
#include "engine/functions/function_registry.h"
#include "engine/functions/strings/pattern_binder.h"
#include "engine/functions/strings/regex.h"

namespace stoa {
namespace {
using Text = std::string_view;

class LikePattern {
 public:
  LikePattern(Text pattern, bool any_case) : any_case_(any_case) {
    std::string regex;
    bool needs_regex = any_case && !std::ranges::all_of(pattern, isAscii);
    for (size_t at = 0; at < pattern.size(); ++at) {
      if (pattern[at] == '%') {
        if (pieces_.size() == 1 || !pieces_.back().empty()) pieces_.emplace_back();
        regex += ".*";
      } else if (pattern[at] == '_') {
        needs_regex = true;
        regex += '.';
      } else {
        const char byte = literalAt(pattern, at);
        pieces_.back() += byte;
        if (isAscii(byte) && !isAsciiAlphanumeric(byte)) regex += '\\';
        regex += byte;
      }
    }
    if (needs_regex) regex_.emplace((any_case ? "(?i)" : "") + anchored(regex));
  }

  Mask mark(std::span<const Text> texts) const {
    if (regex_) return regex_->markMatching(texts);
    std::vector<SubstringSearch> middles;
    for (size_t i = 1; i + 1 < pieces_.size(); ++i) middles.emplace_back(pieces_[i], any_case_);
    Mask marks(texts.size(), 1);
    if (!middles.empty()) {
      const auto length = [](const SubstringSearch& search) { return search.needle.size(); };
      std::ranges::max_element(middles, {}, length)->markContaining(texts, marks.data());
      if (middles.size() == 1 && pieces_.front().empty() && pieces_.back().empty()) return marks;
    }
    for (const UInt32 row : selectMarked(marks)) marks[row] = matches(texts[row], middles);
    return marks;
  }

 private:
  /// A backslash escapes %, _ and itself, and otherwise stands for itself. Moves `at` over an escape.
  static char literalAt(Text pattern, size_t& at) {
    if (pattern[at] != '\\') return pattern[at];
    if (at + 1 == pattern.size()) {
      throw Error(ErrorCode::CANNOT_PARSE_ESCAPE_SEQUENCE, "The LIKE pattern {} ends in a backslash",
                  quoteExcerpt(pattern));
    }
    return Text("%_\\").find(pattern[at + 1]) == Text::npos ? '\\' : pattern[++at];
  }

  /// A % at either end is left out, so that it passes over ill-formed UTF-8 too.
  static std::string anchored(std::string regex) {
    regex = regex.ends_with(".*") ? regex.substr(0, regex.size() - 2) : regex + "$";
    return regex.starts_with(".*") ? regex.substr(2) : "^" + regex;
  }

  bool same(Text left, Text right) const { return any_case_ ? equalsIgnoringCase(left, right) : left == right; }

  bool matches(Text text, std::span<const SubstringSearch> middles) const {
    const Text prefix = pieces_.front();
    if (pieces_.size() == 1) return same(text, prefix);
    const Text suffix = pieces_.back();
    if (text.size() < prefix.size() + suffix.size()) return false;
    if (!same(text.substr(0, prefix.size()), prefix) || !same(text.substr(text.size() - suffix.size()), suffix))
      return false;
    text = text.substr(prefix.size(), text.size() - prefix.size() - suffix.size());
    for (const SubstringSearch& middle : middles) {
      const size_t found = middle.find(text);
      if (found == Text::npos) return false;
      text.remove_prefix(found + middle.needle.size());
    }
    return true;
  }

  bool any_case_;
  std::vector<std::string> pieces_ = {""};  // The text before, between and after the % signs.
  std::optional<Regex> regex_;
};

FunctionBinder likeBinder(bool any_case, bool negate) {
  return patternBinder(2, TypeId::UInt8, [=](Text pattern) -> Kernel {
    return [like = LikePattern(pattern, any_case), negate](Vectors arguments, size_t /*rows*/) {
      Mask marks = like.mark(arguments[0].span<Text>());
      if (negate) invertMarks(marks);
      return Vector::flat(std::move(marks));
    };
  });
}
}  // namespace

void registerLike(FunctionRegistry& registry) {
  registry.add("like", "Whether a string fits a pattern in which % is any text and _ any character.",
               likeBinder(false, false));
  registry.add("notLike", "The opposite of like.", likeBinder(false, true));
  registry.add("ilike", "like, ignoring case.", likeBinder(true, false));
  registry.add("notILike", "The opposite of ilike.", likeBinder(true, true));
}
}  // namespace stoa
