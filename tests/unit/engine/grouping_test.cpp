#include <map>
#include "engine/operators/grouping/grouper.h"
#include "tests/unit/catch.h"
#include "tests/unit/random_vectors.h"

namespace stoa::test {
TEST_CASE("rows get the same group exactly when their keys are equal, and the keys can be read back") {
  const int seed = GENERATE(range(0, 60));
  CAPTURE(seed);
  Random random(seed);
  std::vector<DataType> types(1 + random() % 3);
  for (DataType& type : types) type = sampleTypes()[random() % sampleTypes().size()];
  const KeyLayout layout(types);
  KeyMemory memory;
  Grouper grouper(layout, layout.keyWords() + 1, memory);
  std::map<Value::List, UInt32> expected;
  size_t mistakes = 0;
  for (const size_t rows : {5, 1500, 1100}) {
    std::vector<Vector> keys;
    keys.reserve(types.size());
    for (const DataType& type : types) keys.push_back(randomEncoding(type, randomValues(type, rows, random), random));
    const Selection groups = grouper.assign(keys, rows);
    for (size_t row = 0; row < rows; ++row) {
      Value::List key;
      for (const Vector& column : keys) key.push_back(column.valueAt(row));
      mistakes += expected.try_emplace(key, groups[row]).first->second != groups[row];
    }
  }
  GroupTable& table = grouper.table();
  REQUIRE(table.size() == expected.size());
  for (const auto& [key, group] : expected) {
    for (size_t i = 0; i < key.size(); ++i) {
      mistakes += layout.unpack(i, table.row(0), table.rowWords(), {&group, 1}, nullptr).valueAt(0) != key[i];
    }
  }
  REQUIRE(mistakes == 0);
}

TEST_CASE("strings with the same hash and length stay apart") {
  const KeyLayout layout({TypeId::String});
  GroupTable table(layout, 2);
  const std::string texts[] = {"one", "two", "one", "two", "six"};
  Buffer<UInt64> keys;
  for (const std::string& text : texts) {
    keys.append(text.size());
    keys.append(std::bit_cast<UInt64>(text.data()));
  }
  std::vector<UInt32> groups(5);
  std::vector<UInt32> found(5);
  found.resize(table.findOrInsert(keys.data(), 2, 5, groups.data(), found.data()));
  REQUIRE(groups == std::vector<UInt32>{0, 1, 0, 1, 2});
  REQUIRE(found == std::vector<UInt32>{2, 3});
}
}  // namespace stoa::test
