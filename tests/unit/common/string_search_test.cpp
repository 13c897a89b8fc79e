#include "common/simd/string_search.h"
#include "common/text/ascii.h"
#include "tests/unit/random_vectors.h"
#include "tests/unit/simd_targets.h"

namespace stoa::test {
namespace {
/// @ and ` differ only in the bit that tells a letter's case.
std::string randomText(size_t size, Random& random) {
  constexpr std::string_view kAlphabet = "aaAbB@`\xD0";
  std::string text(size, ' ');
  for (char& byte : text) byte = kAlphabet[random() % kAlphabet.size()];
  return text;
}

/// Mostly adjacent views, with some gaps.
std::vector<std::string_view> cutUp(std::string_view bytes, Random& random) {
  std::vector<std::string_view> texts;
  while (!bytes.empty()) {
    const std::string_view text = bytes.substr(0, random() % (random() % 4 == 0 ? 200 : 8));
    bytes.remove_prefix(text.size());
    if (random() % 8 != 0) texts.push_back(text);
  }
  return texts;
}
}  // namespace

TEST_CASE("substring search finds what a plain search finds, and nothing that spans two strings") {
  forEachSimdTarget([] {
    for (int seed = 0; seed < 200; ++seed) {
      CAPTURE(seed);
      Random random(seed);
      const std::string bytes = randomText(2000, random);
      const std::string needle = randomText(random() % 6, random);
      const SubstringSearch search(needle, seed % 2 == 0);
      const std::vector<std::string_view> texts = cutUp(bytes, random);
      std::vector<UInt8> marks(texts.size());
      search.markContaining(texts, marks.data());
      for (size_t i = 0; i < texts.size(); ++i) {
        const size_t expected =
            search.any_case ? toLowerAscii(texts[i]).find(toLowerAscii(needle)) : texts[i].find(needle);
        REQUIRE(search.find(texts[i]) == expected);
        REQUIRE(marks[i] == (expected != std::string_view::npos));
      }
    }
  });
}
}  // namespace stoa::test
