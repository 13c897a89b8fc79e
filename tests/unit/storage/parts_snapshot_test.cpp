#include "storage/snapshot/parts_snapshot.h"
#include <algorithm>
#include <random>
#include "tests/unit/catch.h"

namespace stoa {
namespace {
PartPtr makePart(UInt64 id, UInt64 partition) {
  return std::make_shared<PartEntry>(PartEntry{id, id % 7, id % 11, id, id, {Value(partition)}});
}

std::vector<PartPtr> listOf(const PartsSnapshot& snapshot) {
  std::vector<PartPtr> parts;
  snapshot.forEach([&](const PartPtr& part) { parts.push_back(part); });
  return parts;
}
}  // namespace

TEST_CASE("a snapshot agrees with a sorted list through any changes, and older versions stay as they were") {
  const int seed = GENERATE(1, 2);
  CAPTURE(seed);
  std::mt19937 random(seed);
  PartsSnapshot snapshot;
  std::vector<PartPtr> model;
  UInt64 next_id = 0;
  for (const size_t additions : {1, 70, 0, 5000, 1, 3, 0, 200, 0, 0, 0, 2}) {
    const PartsSnapshot older = snapshot;
    const std::vector<PartPtr> older_model = model;
    std::vector<PartPtr> removed;
    std::vector<PartPtr> added;
    std::erase_if(model, [&](const PartPtr& part) {
      const bool goes = additions == 0 ? random() % 16 != 0 : random() % 50 == 0;
      if (goes) removed.push_back(part);
      return goes;
    });
    while (added.size() < additions) added.push_back(model.emplace_back(makePart(++next_id, random() % 300)));
    std::ranges::sort(model, [](const PartPtr& left, const PartPtr& right) { return comesBefore(*left, *right); });
    std::ranges::shuffle(removed, random);
    snapshot = snapshot.changed(removed, added);

    REQUIRE((listOf(snapshot) == model));
    REQUIRE((listOf(older) == older_model));
    UInt64 rows = 0;
    for (size_t position = 0; position < model.size(); rows += model[position++]->rows) {
      if (position % 13 != 0) continue;
      REQUIRE(snapshot.at(position)->id == model[position]->id);
      REQUIRE(snapshot.totalsBefore(position).rows == rows);
      REQUIRE(snapshot.contains(*model[position]));
    }
    REQUIRE(snapshot.totals().rows == rows);
  }
}

TEST_CASE("a commit among many parts copies only a few of the pointers to them") {
  std::vector<PartPtr> parts;
  for (UInt64 id = 0; id < 20000; ++id) parts.push_back(makePart(id, id));
  const PartsSnapshot before = PartsSnapshot().changed({}, parts);
  const auto references = [&] {
    Int64 total = 0;
    for (const PartPtr& part : parts) total += part.use_count();
    return total;
  };
  const Int64 unchanged = references();
  const PartsSnapshot after = before.changed({}, {makePart(20000, 777)});
  REQUIRE(references() - unchanged < 200);
}

TEST_CASE("a part cannot be removed twice") {
  const PartPtr part = makePart(1, 1);
  const PartsSnapshot snapshot = PartsSnapshot().changed({}, {part, makePart(2, 1)});
  REQUIRE_THROWS_AS(snapshot.changed({part, part}, {}), Error);
  REQUIRE_THROWS_AS(snapshot.changed({part}, {}).changed({part}, {}), Error);
}
}  // namespace stoa
