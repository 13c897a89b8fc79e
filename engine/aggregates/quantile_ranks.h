// Where each kind of quantile lies among sorted values.
#pragma once
#include <span>
#include "common/types/physical_type.h"

namespace stoa::quantile_ranks {
/// The value at `index`, or the point `fraction` of the way from it to the next.
struct Rank {
  size_t index;
  Float64 fraction = 0;
};

/// One or more values.
struct QuantileSample {
  size_t count;
  /// For each value, the sum of the weights up to and with its own. Empty for functions without weights.
  std::span<const Float64> weights_so_far;
};

using Method = Rank (*)(Float64 level, QuantileSample sample);

// These mind weights, as if each value were there that many times.

/// At level * (n - 1), between two values.
Rank interpolated(Float64 level, QuantileSample sample);
/// The first value with more than `level` of all at or below it.
Rank above(Float64 level, QuantileSample sample);
/// The first value with at least `level` of all at or below it.
Rank reaching(Float64 level, QuantileSample sample);
/// The value that interpolated() starts from.
Rank below(Float64 level, QuantileSample sample);

/// As above(), but of two in the middle the lower.
Rank lowMedian(Float64 level, QuantileSample sample);
/// As PERCENTILE.INC and PERCENTILE.EXC of spreadsheets.
Rank inclusive(Float64 level, QuantileSample sample);
Rank exclusive(Float64 level, QuantileSample sample);

// These need weights. Each value stands at the middle of its weight, and the quantile lies between two such points.

Rank betweenMiddles(Float64 level, QuantileSample sample);
/// As a t-digest, in which a value of weight 1 holds for all its width.
Rank betweenCentroids(Float64 level, QuantileSample sample);
}  // namespace stoa::quantile_ranks
