#include <algorithm>
#include "common/simd/bit_packing.h"
#include "common/simd/extremes.h"
#include "common/simd/runs.h"
#include "common/simd/selection.h"
#include "tests/unit/catch.h"
#include "tests/unit/random_vectors.h"
#include "tests/unit/simd_targets.h"

namespace stoa::test {
namespace {
template <class T>
void checkPacking(unsigned bits, Random& random) {
  const Packing packing{sizeof(T), bits, static_cast<T>(random())};
  std::vector<T> values(2 * kPackedBlockValues);
  for (T& value : values) value = static_cast<T>(packing.base + (random() >> (64 - bits)));
  std::vector<char> packed(2 * packedBlockBytes(bits));
  packBlocks(packing, values.data(), 2, packed.data());
  std::vector<T> unpacked(values.size());
  unpackBlocks(packing, packed.data(), 2, unpacked.data());
  REQUIRE((unpacked == values));
  for (size_t i = 0; i < values.size(); ++i) unpacked[i] = unpackOne<T>(packing, packed.data(), i);
  REQUIRE((unpacked == values));
}

template <class T>
void checkRuns(size_t count, Random& random) {
  Buffer<T> heads;
  std::vector<T> values(count);
  std::vector<UInt8> starts((count + 7) / 8);
  std::vector<UInt8> changes(count);
  for (size_t row = 0; row < count; ++row) {
    const bool begins = random() % 3 == 0;  // The first row's bit must not matter.
    starts[row / 8] |= begins << (row % 8);
    if (begins || row == 0) heads.append(static_cast<T>(random()));
    values[row] = heads.back();
    changes[row] = row > 0 && values[row] != values[row - 1];
  }
  Buffer<T> expanded(count);
  expandRuns(sizeof(T), heads.data(), starts.data(), count, expanded.data());
  REQUIRE(std::ranges::equal(expanded, values));
  std::vector<UInt8> marks(count);
  markChanges(sizeof(T), values.data(), count, marks.data());
  REQUIRE((marks == changes));
}
}  // namespace

TEST_CASE("runs are found and expanded as by plain loops") {
  forEachSimdTarget([] {
    Random random(3);
    for (size_t count = 1; count < 300; count += 5) {
      for (const size_t width : {1, 2, 4, 8}) {
        CAPTURE(count, width);
        dispatchWidth(width, [&]<class T> { checkRuns<T>(count, random); });
      }
    }
  });
}

TEST_CASE("bit-packing round-trips at every width, in blocks and by single values") {
  forEachSimdTarget([] {
    Random random(1);
    for (unsigned bits = 1; bits <= 64; ++bits) {
      for (size_t width = 8; width * 8 >= bits; width /= 2) {
        CAPTURE(bits, width);
        dispatchWidth(width, [&]<class T> { checkPacking<T>(bits, random); });
      }
    }
  });
}

TEST_CASE("selection and extremes agree with plain loops") {
  forEachSimdTarget([] {
    Random random(2);
    for (size_t count = 1; count < 400; count += 7) {
      CAPTURE(count);
      std::vector<UInt8> flags(count);
      std::vector<UInt32> expected;
      for (UInt32 row = 0; row < count; ++row) {
        flags[row] = random() % (1 + count % 90) == 0 ? random() : 0;
        if (flags[row]) expected.push_back(row);
      }
      Selection rows(count);
      rows.resize(selectNonZero(flags, rows.data()));
      REQUIRE(std::vector(rows.begin(), rows.end()) == expected);

      const std::vector<Int8> numbers(flags.begin(), flags.end());
      const Extremes range = findExtremes(PhysicalType::Int8, numbers.data(), count);
      REQUIRE(static_cast<Int64>(range.min) == *std::min_element(numbers.begin(), numbers.end()));
      REQUIRE(static_cast<Int64>(range.max) == *std::max_element(numbers.begin(), numbers.end()));
    }
  });
}
}  // namespace stoa::test
