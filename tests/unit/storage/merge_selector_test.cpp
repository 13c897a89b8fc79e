// The merge selector, replayed over streams of inserts.
#include "storage/merges/merge_selector.h"

#include <random>
#include "tests/unit/catch.h"

namespace stoa {
namespace {
constexpr MergeLimits kLimits{.rows = 16 << 20, .bytes = 512 << 20};

PartPtr partOf(UInt64 rows, UInt64 bytes) {
  return std::make_shared<PartEntry>(PartEntry{.rows = rows, .bytes = bytes});
}

struct Outcome {
  double write_amplification = 0;  ///< Bytes written by inserts and merges, over those of inserts alone.
  size_t most_small_parts = 0;
};

/// One partition gets an insert each second for a day, and merges keep up.
Outcome simulateDay(UInt64 typical_rows) {
  constexpr UInt64 kBytesPerRow = 100;
  std::mt19937 random(1);
  std::vector<PartPtr> parts;
  UInt64 inserted = 0;
  UInt64 merged = 0;
  Outcome outcome;
  for (int second = 0; second < 86400; ++second) {
    const UInt64 rows = 1 + random() % (2 * typical_rows);
    parts.push_back(partOf(rows, rows * kBytesPerRow));
    inserted += rows;
    while (const std::optional<PartRange> range = pickMerge(parts, kLimits)) {
      UInt64 sum = 0;
      for (size_t position = range->begin; position < range->end; ++position) sum += parts[position]->rows;
      parts[range->begin] = partOf(sum, sum * kBytesPerRow);
      parts.erase(parts.begin() + std::ptrdiff_t(range->begin) + 1, parts.begin() + std::ptrdiff_t(range->end));
      merged += sum;
    }
    const auto is_small = [](const PartPtr& part) { return !isSettled({1, part->rows, part->bytes}); };
    parts.erase(parts.begin(), std::find_if(parts.begin(), parts.end(), is_small));
    outcome.most_small_parts =
        std::max<size_t>(outcome.most_small_parts, std::count_if(parts.begin(), parts.end(), is_small));
  }
  outcome.write_amplification = static_cast<double>(inserted + merged) / static_cast<double>(inserted);
  return outcome;
}
}  // namespace

TEST_CASE("over a day of inserts, a partition keeps few small parts and a row is written only a few times") {
  const UInt64 typical_rows = GENERATE(10, 1000);
  const Outcome outcome = simulateDay(typical_rows);
  CAPTURE(typical_rows);
  CHECK(outcome.write_amplification < 10);
  CHECK(outcome.most_small_parts < 32);
}

TEST_CASE("background merges leave the parts of a bulk load alone") {
  CHECK_FALSE(pickMerge(std::vector(40, partOf(250'000, 25 << 20)), kLimits));
}

TEST_CASE("no merge exceeds its limits") {
  const std::vector parts(100, partOf(1000, 1000));
  const MergeLimits limits{.rows = 7500, .bytes = 1 << 20};
  CHECK(pickMerge(parts, limits).value_or(PartRange()).size() == 7);
  CHECK(groupForMerging(parts, limits).size() == 15);
}
}  // namespace stoa
