#include "engine/insert/run_joiner.h"

#include <algorithm>
#include <numeric>
#include <random>
#include "tests/unit/catch.h"

namespace stoa {
TEST_CASE("in whatever order morsels finish, runs hold consecutive ones and are full unless they cannot grow") {
  constexpr size_t kMorsels = 60;
  constexpr size_t kFullBytes = 5;
  const int seed = GENERATE(range(0, 50));
  CAPTURE(seed);
  std::mt19937 random(seed);
  std::vector<size_t> order(kMorsels);
  std::iota(order.begin(), order.end(), 0);
  std::shuffle(order.begin(), order.end(), random);

  RunJoiner joiner;
  std::vector<int> writes(kMorsels);
  const auto write = [&](const std::vector<RunJoiner::ReadyRun>& runs) {
    for (const auto& [first, run] : runs) {
      size_t next = first;
      for (const Block& block : run.blocks) REQUIRE((block.rows == next && ++writes[next++] == 1));
      const bool enclosed = (first == 0 || writes[first - 1] == 1) && (next == kMorsels || writes[next] == 1);
      REQUIRE((run.bytes >= kFullBytes || enclosed));
    }
  };
  for (const size_t morsel : order) {
    if (random() % 10 == 0) {
      ++writes[morsel];
      write(joiner.skip(morsel));
    } else {
      write(joiner.add(morsel, {.blocks = {{.rows = morsel}}, .bytes = 1}, kFullBytes));
    }
  }
  write(joiner.finish());
  REQUIRE(std::count(writes.begin(), writes.end(), 1) == kMorsels);
}
}  // namespace stoa
