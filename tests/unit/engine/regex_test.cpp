#include "engine/functions/strings/regex.h"
#include <re2/re2.h>
#include "engine/functions/strings/anchored_matcher.h"
#include "tests/unit/catch.h"
#include "tests/unit/random_vectors.h"

namespace stoa::test {
namespace {
using Text = std::string_view;

Text pick(std::initializer_list<Text> choices, Random& random) { return choices.begin()[random() % choices.size()]; }

std::string randomPattern(Random& random, int depth = 0) {
  std::string pattern;
  for (size_t items = random() % 5; items > 0; --items) {
    if (depth < 2 && random() % 4 == 0) {
      pattern += pick({"(", "(?:"}, random);
      pattern += randomPattern(random, depth + 1) + ")";
    } else {
      pattern += pick({"a", "a", "b", "ab", "/", "я", ".", "\\.", "[ab]", "[^/]", "[^a-b1]", "[]a-]", "\\d", "\\W",
                       "[\\s/]", "$", "|"},
                      random);
    }
    if (random() % 2 == 0) pattern += pick({"?", "?", "*", "*", "+", "+", "*?", "{0,2}"}, random);
  }
  return pattern;
}

std::string randomText(Random& random, bool well_formed) {
  std::string text;
  for (size_t items = random() % 8; items > 0; --items)
    text += pick({"a", "a", "b", "b", "/", "я", ".", "1", "\n", "\v"}, random);
  return !well_formed && random() % 16 == 0 ? text.insert(text.size() / 2, "\xFF") : text;
}

bool agreeOn(const std::string& text, const RE2& plain, const Regex& regex) {
  std::vector<re2::StringPiece> expected(regex.groupCount() + 1);
  const bool matches =
      plain.Match(text, 0, text.size(), RE2::UNANCHORED, expected.data(), static_cast<int>(expected.size()));
  const Text view = text;
  std::vector<Text> groups(expected.size());
  if (regex.markMatching({&view, 1})[0] != matches || Regex::Matcher(regex).find(text, 0, groups) != matches)
    return false;
  return !matches || std::ranges::equal(groups, expected, [](Text group, re2::StringPiece piece) {
    return group.data() == piece.data() && group.size() == piece.size();
  });
}
}  // namespace

TEST_CASE("the shortcuts in front of RE2 find the same matches and groups as RE2 alone") {
  RE2::Options options(RE2::Quiet);
  options.set_dot_nl(true);
  int shortcuts = 0;
  for (int seed = 0; seed < 4000; ++seed) {
    Random random(seed);
    const std::string pattern = (seed % 3 == 0 ? "" : "^") + randomPattern(random);
    const RE2 plain(pattern, options);
    if (!plain.ok()) continue;
    const bool anchored = AnchoredMatcher::compile(pattern).has_value();
    shortcuts += anchored;
    const Regex regex(pattern);
    for (int attempt = 0; attempt < 20; ++attempt) {
      const std::string text = randomText(random, anchored);
      CAPTURE(seed, pattern, text);
      REQUIRE(agreeOn(text, plain, regex));
    }
  }
  REQUIRE(shortcuts > 500);
}

TEST_CASE("a pattern that would backtrack for ages is left to RE2") {
  const std::string text(10000, 'a');
  constexpr Text kPattern = "^a*a*a*a*a*a*b";
  const std::optional<AnchoredMatcher> matcher = AnchoredMatcher::compile(kPattern);
  REQUIRE((matcher && !matcher->match(text, {}).has_value()));
  REQUIRE_FALSE(Regex::Matcher(Regex(kPattern)).find(text, 0, {}));
}
}  // namespace stoa::test
