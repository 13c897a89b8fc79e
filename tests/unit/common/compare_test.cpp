#include "common/simd/compare.h"
#include <algorithm>
#include <bit>
#include "tests/unit/random_vectors.h"
#include "tests/unit/simd_targets.h"

namespace stoa::test {
namespace {
/// Any bits, so floats include NaN; few distinct values, so that bounds and candidates are hit.
template <class T>
std::vector<T> randomNumbers(Random& random) {
  T pool[6] = {std::numeric_limits<T>::lowest(), std::numeric_limits<T>::max(), std::numeric_limits<T>::quiet_NaN()};
  for (size_t i = 3; i < std::size(pool); ++i) {
    const UInt64 bits = random();
    std::memcpy(&pool[i], &bits, sizeof(T));
  }
  std::vector<T> numbers(1 + random() % 200);
  for (T& number : numbers) number = pool[random() % std::size(pool)];
  return numbers;
}

template <class T>
bool marksRangeRightly(Random& random) {
  const std::vector<T> values = randomNumbers<T>(random);
  const T low = std::min(values.front(), values.back());
  const T high = std::max(values.front(), values.back());
  const bool negate = random() % 2;
  std::vector<UInt8> marks(values.size());
  markInRange<T>(values, low, high, negate, marks.data());
  return std::ranges::equal(values, marks,
                            [&](T value, UInt8 mark) { return mark == ((low <= value && value <= high) != negate); });
}

template <class T>
bool marksCandidatesRightly(Random& random) {
  const std::vector<T> values = randomNumbers<T>(random);
  const std::vector<UInt64> candidates(values.begin(), values.begin() + std::min(values.size(), random() % 4));
  const bool negate = random() % 2;
  std::vector<UInt8> marks(values.size());
  markAnyOf(sizeof(T), values.data(), values.size(), candidates, negate, marks.data());
  return std::ranges::equal(values, marks, [&](T value, UInt8 mark) {
    return mark == ((std::ranges::count(candidates, value) > 0) != negate);
  });
}
}  // namespace

TEST_CASE("comparisons with constants agree with plain ones on every instruction set") {
  forEachSimdTarget([] {
    for (int seed = 0; seed < 500; ++seed) {
      CAPTURE(seed);
      Random random(seed);
      const auto type = static_cast<PhysicalType>(seed % (static_cast<int>(PhysicalType::Float64) + 1));
      const bool ranges = dispatchNumber(type, [&]<class T> { return marksRangeRightly<T>(random); });
      const bool lists = dispatchWidth(widthOf(type), [&]<class T> { return marksCandidatesRightly<T>(random); });
      REQUIRE(ranges);
      REQUIRE(lists);
    }
  });
}
}  // namespace stoa::test
