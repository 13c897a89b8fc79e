#include "engine/aggregates/quantile_ranks.h"
#include <algorithm>
#include <cmath>

namespace stoa::quantile_ranks {
namespace {
Float64 total(QuantileSample sample) {
  return sample.weights_so_far.empty() ? static_cast<Float64>(sample.count) : sample.weights_so_far.back();
}

/// The value that has this place, from 0, when each is repeated by its weight.
size_t indexAt(Float64 place, QuantileSample sample) {
  const std::span<const Float64> sums = sample.weights_so_far;
  const size_t index =
      sums.empty() ? static_cast<size_t>(std::max(place, 0.0)) : std::ranges::upper_bound(sums, place) - sums.begin();
  return std::min(index, sample.count - 1);
}

Rank rankAt(Float64 place, QuantileSample sample) {
  const Float64 whole = std::floor(place);
  const size_t index = indexAt(whole, sample);
  return {index, indexAt(whole + 1, sample) > index ? place - whole : 0};
}

Rank betweenPoints(Float64 level, QuantileSample sample, bool units_are_wide) {
  const std::span<const Float64> sums = sample.weights_so_far;
  const auto weight = [&](size_t index) { return sums[index] - (index > 0 ? sums[index - 1] : 0); };
  const auto middle = [&](size_t index) { return sums[index] - weight(index) / 2; };
  const auto margin = [&](size_t index) { return units_are_wide && weight(index) == 1 ? 0.5 : 0; };
  const Float64 place = level * sums.back();
  size_t next = 0;
  while (next < sample.count && middle(next) < place) ++next;
  if (next == 0) return {0};
  if (next == sample.count) return {next - 1};
  const Float64 left = middle(next - 1) + margin(next - 1);
  const Float64 right = middle(next) - margin(next);
  if (place <= left) return {next - 1};
  return place >= right ? Rank{next} : Rank{next - 1, (place - left) / (right - left)};
}
}  // namespace

Rank interpolated(Float64 level, QuantileSample sample) { return rankAt(level * (total(sample) - 1), sample); }
Rank below(Float64 level, QuantileSample sample) { return {interpolated(level, sample).index}; }
Rank above(Float64 level, QuantileSample sample) { return {indexAt(std::floor(level * total(sample)), sample)}; }
Rank reaching(Float64 level, QuantileSample sample) { return {indexAt(std::ceil(level * total(sample)) - 1, sample)}; }
Rank lowMedian(Float64 level, QuantileSample sample) {
  return level == 0.5 ? Rank{(sample.count - 1) / 2} : above(level, sample);
}

// Both count places from 1, which rounds their fractions as ClickHouse does.
Rank inclusive(Float64 level, QuantileSample sample) { return rankAt((level * (total(sample) - 1) + 1) - 1, sample); }
Rank exclusive(Float64 level, QuantileSample sample) { return rankAt(level * (total(sample) + 1) - 1, sample); }

Rank betweenMiddles(Float64 level, QuantileSample sample) { return betweenPoints(level, sample, false); }
Rank betweenCentroids(Float64 level, QuantileSample sample) { return betweenPoints(level, sample, true); }
}  // namespace stoa::quantile_ranks
