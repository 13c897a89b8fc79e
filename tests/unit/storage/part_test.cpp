#include <numeric>
#include "storage/buffer_pool.h"
#include "storage/part/part_reader.h"
#include "storage/part/part_writer.h"
#include "tests/unit/catch.h"
#include "tests/unit/random_vectors.h"

namespace stoa::test {
namespace {
struct MemoryFile final : PartFile {
  explicit MemoryFile(std::string content) : bytes(std::move(content)) {}
  UInt64 id() const override { return 1; }
  UInt64 size() const override { return bytes.size(); }
  std::string describe() const override { return "The test's part"; }
  void read(UInt64 offset, std::span<char> target) const override { bytes.copy(target.data(), target.size(), offset); }
  std::string bytes;
};

std::string encode(const Vector& column, size_t bytes_per_row = 1) {
  Selection rows(column.size());
  std::iota(rows.begin(), rows.end(), 0);
  std::string file;
  writePart({1, rows, {7}, [&](size_t) { return column; }, {column}, {}, bytes_per_row * rows.size()},
            [&](std::string_view bytes) { file += bytes; });
  return file;
}

struct OpenedPart {
  explicit OpenedPart(std::string bytes) : part(std::make_shared<MemoryFile>(std::move(bytes)), pool) {}
  BufferPool pool{1 << 26, std::make_shared<MemoryBudget>("", 0)};
  PartReader part;
};

bool covers(const ColumnBounds& bounds, const Value& value) {
  if (value.isNull() || value.isNaN()) return value.isNull() ? bounds.has_null : bounds.has_nan;
  return bounds.min <= value && value <= bounds.max;
}

void checkRowGroup(const PartReader& part, size_t index, std::span<const Value> values, Random& random) {
  const auto rows = static_cast<UInt32>(values.size());
  const UInt32 begin = random() % rows;
  const UInt32 end = begin + 1 + random() % (rows - begin);
  REQUIRE((valuesOf(part.read(0, index, {begin, end})) == Value::List(values.begin() + begin, values.begin() + end)));
  for (const UInt32 gap : {3, 100, 3000}) {
    Selection listed;
    Value::List expected;
    for (UInt32 row = random() % std::min(gap, rows); row < rows; row += 1 + random() % gap) {
      listed.append(row);
      expected.push_back(values[row]);
    }
    const Vector read = part.read(0, index, {.listed = listed});
    REQUIRE((valuesOf(read) == expected));
    if (read.type() != PhysicalType::String) continue;
    for (Value& value : expected) value = value.isNull() ? value : Value(value.string().size());
    REQUIRE((valuesOf(part.readLengths(0, index, {.listed = listed})) == expected));
  }
  const size_t granule = part.rowGroups()[index].first_granule + begin / kGranuleRows;
  REQUIRE((part.primaryIndex()[0].valueAt(granule) == values[begin - begin % kGranuleRows]));
  for (const auto& bounds : {part.granuleBounds(0, granule), part.rowGroupBounds(0, index), part.partBounds(0)}) {
    if (bounds) REQUIRE(covers(*bounds, values[begin]));
  }
}
}  // namespace

TEST_CASE("any rows of a part read back as they were written, within their bounds") {
  const int seed = GENERATE(range(0, 240));
  Random random(seed);
  const DataType type = sampleTypes()[seed % sampleTypes().size()];
  CAPTURE(seed, type.name());
  const Value::List values = randomValues(type, 1 + random() % (seed % 5 == 0 ? 20000 : 2500), random);
  // Pretending that rows are wide makes row groups small.
  const OpenedPart opened(encode(randomEncoding(type, values, random), seed % 2 ? 1 : 8000));
  REQUIRE(opened.part.findColumn(7) == std::optional<size_t>(0));
  size_t rows = 0;
  for (size_t index = 0; index < opened.part.rowGroups().size(); ++index) {
    const RowGroup group = opened.part.rowGroups()[index];
    checkRowGroup(opened.part, index, std::span(values).subspan(group.first_row, group.rows), random);
    rows += group.rows;
  }
  REQUIRE(rows == values.size());
}

TEST_CASE("changing any byte of a part, or cutting it short, gives an error that names it") {
  Random random(3);
  const std::string file = encode(Vector::fromValues(TypeId::String, randomValues(TypeId::String, 100, random)));
  const auto read = [](std::string bytes) { OpenedPart(std::move(bytes)).part.read(0, 0, {0, 100}); };
  read(file);
  for (size_t at = 0; at < file.size(); ++at) {
    CAPTURE(at);
    std::string flipped = file;
    flipped[at] ^= 4;
    REQUIRE_THROWS_WITH(read(flipped), Catch::Matchers::StartsWith("The test's part"));
    REQUIRE_THROWS_WITH(read(file.substr(0, at)), Catch::Matchers::StartsWith("The test's part"));
  }
}
}  // namespace stoa::test
