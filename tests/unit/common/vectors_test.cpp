#include <algorithm>
#include <numeric>
#include "common/vectors/sorting.h"
#include "common/vectors/vector_ops.h"
#include "tests/unit/catch.h"
#include "tests/unit/random_vectors.h"

namespace stoa::test {
TEST_CASE("moving rows between vectors keeps their values") {
  const int seed = GENERATE(range(0, 6));
  Random random(seed);
  for (const DataType& type : sampleTypes()) {
    CAPTURE(seed, type.name());
    const Value::List values = randomValues(type, 200, random);
    const Vector vector = randomEncoding(type, values, random);
    const Vector pieces[] = {vector.slice(0, 70), vector.slice(70, 0), detach(vector.slice(70, 130))};
    REQUIRE((valuesOf(concatenate(pieces)) == values));
    const UInt32 rows[] = {199, 3, 3};
    const Vector picked = gather(vector, rows);
    REQUIRE((valuesOf(picked.isDictionary() ? dropUnusedEntries(picked) : picked) ==
             Value::List{values[199], values[3], values[3]}));
    REQUIRE((valuesOf(flatten(Vector::constant(picked, 2))) == Value::List{values[199], values[199]}));
  }
}

TEST_CASE("sorting by words gives the order of a stable sort by comparison, up to any limit") {
  const int seed = GENERATE(range(0, 150));
  CAPTURE(seed);
  Random random(seed);
  const std::vector<DataType> types = sampleTypes();
  const size_t rows = random() % 700;
  std::vector<SortColumn> keys(1 + random() % 3);
  for (SortColumn& key : keys) {
    const DataType& type = types[random() % types.size()];
    key = {randomEncoding(type, randomValues(type, rows, random), random), {random() % 2 == 0, random() % 2 == 0}};
  }
  std::vector<UInt32> expected(rows);
  std::iota(expected.begin(), expected.end(), 0);
  std::stable_sort(expected.begin(), expected.end(), [&](UInt32 a, UInt32 b) {
    for (const SortColumn& key : keys) {
      if (const int order = compareRows(key.values, a, key.values, b, key.order)) return order < 0;
    }
    return false;
  });
  const size_t limit = seed % 2 ? SIZE_MAX : random() % 100;
  expected.resize(std::min(limit, rows));
  const Selection sorted = sortRows(keys, rows, limit);
  REQUIRE(std::vector(sorted.begin(), sorted.end()) == expected);
}

TEST_CASE("rows compare as their values do") {
  Random random(1);
  for (const DataType& type : sampleTypes()) {
    CAPTURE(type.name());
    const Value::List values = randomValues(type, 300, random);
    const Vector vector = Vector::fromValues(type, values);
    size_t differences = 0;
    for (size_t row = 1; row < values.size(); ++row) {
      differences += (compareRows(vector, row, vector, row - 1) <=> 0) != (values[row] <=> values[row - 1]);
    }
    REQUIRE(differences == 0);
  }
}

TEST_CASE("a budget refuses what does not fit its own or its parent's limit, and gets everything back") {
  const auto server = std::make_shared<MemoryBudget>("server_limit", 1000);
  const auto query = std::make_shared<MemoryBudget>("query_limit", 800, server);
  {
    const MemoryScope scope(query);
    const Buffer<char> held(500);
    REQUIRE_THROWS_WITH(Buffer<char>(400), Catch::Matchers::EndsWith("query_limit"));
    server->charge(400);
    REQUIRE_THROWS_WITH(Buffer<char>(200), Catch::Matchers::EndsWith("server_limit"));
    server->setCache({.shrink = [&server = *server](size_t) { server.release(400); }});
    REQUIRE(Buffer<char>(200).size() == 200);
  }
  REQUIRE(query->usedBytes() == 0);
  REQUIRE(server->usedBytes() == 0);
}
}  // namespace stoa::test
