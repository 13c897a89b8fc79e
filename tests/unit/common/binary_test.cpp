#include "common/io/binary.h"

#include <limits>
#include "common/io/checksum.h"
#include "tests/unit/catch.h"

namespace stoa {
TEST_CASE("values come back as they were written, and bytes cut short are refused") {
  const Value::List values = {Value(),
                              Value(UINT64_MAX),
                              Value(INT64_MIN),
                              Value(-1),
                              Value(std::numeric_limits<double>::quiet_NaN()),
                              Value(std::string_view("a\0b", 3)),
                              Value(Value::List{Value(0.5), Value(Value::List{})})};
  BinaryWriter out;
  out.writeValues(values);
  const Value::List found = BinaryReader(out.view(), "test").readValues();
  REQUIRE((found == values));
  for (size_t index = 0; index < values.size(); ++index) REQUIRE(found[index].kind() == values[index].kind());
  for (size_t size = 0; size < out.size(); ++size) {
    REQUIRE_THROWS_AS(BinaryReader(out.view().substr(0, size), "test").readValues(), Error);
  }
}

TEST_CASE("endless numbers, counts and nesting are refused") {
  REQUIRE_THROWS_AS(BinaryReader(std::string(20, '\xFF'), "test").readVarint(), Error);
  REQUIRE_THROWS_AS(BinaryReader("\xFF\xFF\xFF\xFF\x7F", "test").readValues(), Error);
  REQUIRE_THROWS_AS(BinaryReader(std::string(100'000, '\x05'), "test").readValue(), Error);
}

TEST_CASE("the checksum is XXH3") { REQUIRE(checksum("") == 0x2D06800538D394C2); }
}  // namespace stoa
