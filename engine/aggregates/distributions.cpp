// Functions that look at all of a group's numbers together: histograms, ranks, series and intervals.
#include <algorithm>
#include <cmath>
#include <span>
#include <vector>
#include "common/scheduler/task_group.h"
#include "common/vectors/sorting.h"
#include "engine/aggregates/adapters.h"
#include "engine/aggregates/collections.h"
#include "engine/functions/nested/lists.h"

namespace stoa {
namespace {
/// ClickHouse's adaptive histogram: whenever there are twice as many clusters as bins, the nearest are joined.
class Histogram {
 public:
  explicit Histogram(size_t bins) : bins_(bins) {}

  void add(Float64 value) {
    if (!std::isfinite(value)) throw Error(ErrorCode::INCORRECT_DATA, "A histogram has no place for {}", value);
    least_ = std::min(least_, value);
    greatest_ = std::max(greatest_, value);
    clusters_.push_back({value, 1});
    if (clusters_.size() >= 2 * bins_) joinNearest();
  }

  /// Appends each bin's lower bound, upper bound and height.
  void finish(std::span<Buffer<Float64>, 3> columns) {
    joinNearest();
    for (size_t index = clusters_.size(); index-- > 1;) {
      if (clusters_[index].mean == clusters_[index - 1].mean) join(index - 1);
    }
    for (size_t index = 0; index < clusters_.size(); ++index) {
      const bool is_last = index + 1 == clusters_.size();
      const Cluster own = clusters_[index];
      const Cluster before = clusters_[index == 0 ? index : index - 1];
      const Cluster after = clusters_[is_last ? index : index + 1];
      columns[0].append(index == 0 ? least_ : (before.mean + own.mean) / 2);
      columns[1].append(is_last ? greatest_ : (own.mean + after.mean) / 2);
      columns[2].append((before.weight + 6 * own.weight + after.weight) / 8);
    }
  }

 private:
  struct Cluster {
    Float64 mean, weight;
  };

  void joinNearest() {
    checkCancelled();
    std::ranges::sort(clusters_, {}, &Cluster::mean);
    const auto gap = [this](size_t index) { return clusters_[index + 1].mean - clusters_[index].mean; };
    while (clusters_.size() > bins_) {
      size_t nearest = 0;
      for (size_t index = 1; index + 1 < clusters_.size(); ++index)
        nearest = gap(index) < gap(nearest) ? index : nearest;
      join(nearest);
    }
  }

  void join(size_t index) {
    const auto next = clusters_.begin() + static_cast<ptrdiff_t>(index) + 1;
    Cluster& cluster = clusters_[index];
    cluster.weight += next->weight;
    cluster.mean += next->weight * (next->mean - cluster.mean) / cluster.weight;
    clusters_.erase(next);
  }

  size_t bins_;
  Float64 least_ = INFINITY;
  Float64 greatest_ = -INFINITY;
  std::vector<Cluster> clusters_;
};

TypedAggregate bindHistogram(const AggregateCall& call) {
  constexpr UInt64 kMaxBins = 250;
  call.require(call.arguments[0].isNumber() || call.arguments[0].isDecimal(), 0, "a number");
  const UInt64 bins = call.positiveParameter(0, 0);
  if (bins > kMaxBins) throw Error(ErrorCode::PARAMETER_OUT_OF_BOUND, "A histogram has at most {} bins", kMaxBins);
  const auto finish = [bins](const Vector& lists) {
    Buffer<ListRef> results;
    Buffer<Float64> columns[3];
    for (const ListRef list : lists.span<ListRef>()) {
      Histogram histogram(bins);
      for (const Float64 value : elementsOf(lists).span<Float64>().subspan(list.offset, list.size))
        histogram.add(value);
      const auto offset = static_cast<UInt32>(columns[0].size());
      histogram.finish(columns);
      results.append({offset, static_cast<UInt32>(columns[0].size() - offset)});
    }
    std::vector<Vector> fields;
    for (Buffer<Float64>& column : columns) fields.push_back(Vector::flat(std::move(column)));
    return Vector::list(std::move(results), Vector::structure(fields, fields[0].size()));
  };
  return {convertResult(overFloats(collectValues(TypeId::Float64), call.arguments), finish),
          DataType::array(DataType::tuple({TypeId::Float64, TypeId::Float64, TypeId::Float64}))};
}

Selection ascending(const Vector& values) {
  const SortColumn key{values};
  return sortRows({&key, 1}, values.size());
}

/// Equal values share the mean of their ranks.
Buffer<Float64> ranksOf(const Vector& values) {
  const Selection order = ascending(values);
  Buffer<Float64> ranks(order.size());
  for (size_t begin = 0, end = 0; begin < order.size(); begin = end) {
    while (end < order.size() && compareRows(values, order[begin], values, order[end]) == 0) ++end;
    for (size_t at = begin; at < end; ++at) ranks[order[at]] = static_cast<Float64>(begin + end) / 2;
  }
  return ranks;
}

Float64 rankCorrelation(const Vector& xs, const Vector& ys) {
  const Buffer<Float64> x_ranks = ranksOf(xs);
  const Buffer<Float64> y_ranks = ranksOf(ys);
  Float64 squares = 0;
  for (size_t row = 0; row < xs.size(); ++row) squares += std::pow(x_ranks[row] - y_ranks[row], 2);
  const auto rows = static_cast<Float64>(xs.size());
  return 1 - 6 * squares / (rows * (rows * rows - 1));
}

Float64 boundingRatio(const Vector& xs, const Vector& ys) {
  if (xs.size() == 0) return NAN;
  const Float64* x = xs.data<Float64>();
  const Float64* y = ys.data<Float64>();
  const auto left = std::min_element(x, x + xs.size()) - x;
  const auto right = std::max_element(x, x + xs.size()) - x;
  return (y[right] - y[left]) / (x[right] - x[left]);
}

Float64 risesOverTime(const Vector& values, const Vector& times) {
  const Selection order = ascending(times);
  Float64 total = 0;
  for (size_t at = 1; at < order.size(); ++at) {
    total += std::fdim(values.data<Float64>()[order[at]], values.data<Float64>()[order[at - 1]]);
  }
  return total;
}

Float64 coveredLength(const Vector& starts, const Vector& ends) {
  Buffer<Float64> lows;
  Buffer<Float64> highs;
  for (size_t row = 0; row < starts.size(); ++row) {
    lows.append(std::fmin(starts.data<Float64>()[row], ends.data<Float64>()[row]));
    highs.append(std::fmax(starts.data<Float64>()[row], ends.data<Float64>()[row]));
  }
  const Vector from = Vector::flat(std::move(lows));
  Float64 length = 0;
  Float64 reached = -INFINITY;
  for (const UInt32 row : ascending(from)) {
    if (highs[row] > reached)
      length += highs[row] - std::max(std::exchange(reached, highs[row]), from.data<Float64>()[row]);
  }
  return length;
}

/// The most intervals that overlap, or the first place where they do. An interval does not hold its end.
template <bool kPosition>
Float64 deepestOverlap(const Vector& starts, const Vector& ends) {
  const Selection closing = ascending(ends);
  Int64 opened = 0;
  Int64 closed = 0;
  Int64 deepest = 0;
  Float64 position = 0;
  for (const UInt32 row : ascending(starts)) {
    const Float64 start = starts.data<Float64>()[row];
    while (closed < std::ssize(closing) && ends.data<Float64>()[closing[closed]] <= start) ++closed;
    if (++opened - closed <= deepest) continue;
    deepest = opened - closed;
    position = start;
  }
  return kPosition ? position : static_cast<Float64>(deepest);
}

/// `measure` is given each group's two columns as Float64.
TypedAggregate overPairs(const AggregateCall& call, Float64 (*measure)(const Vector&, const Vector&),
                         const DataType& result) {
  for (size_t index = 0; index < 2; ++index) {
    const DataType& type = call.arguments[index];
    call.require(type.isNumber() || type.isDate() || type.id() == TypeId::DateTime, index,
                 "numbers, dates or DateTimes");
  }
  const auto finish = [measure](const Vector& columns) {
    const Vector xs = asFloat64(elementsOf(columns.children()[0]));
    const Vector ys = asFloat64(elementsOf(columns.children()[1]));
    Buffer<Float64> results;
    for (const auto [offset, size] : columns.children()[0].span<ListRef>()) {
      results.append(measure(xs.slice(offset, size), ys.slice(offset, size)));
    }
    return Vector::flat(std::move(results));
  };
  const TypedAggregate floats{convertResult(collectColumns(call.arguments), finish), TypeId::Float64};
  return {castResult(floats, DataType::of(result.physical())).function, result};
}

/// The result is a plain number, also for dates.
TypedAggregate bindRisesOverTime(const AggregateCall& call) {
  const auto [function, result] = overPairs(call, risesOverTime, call.arguments[0]);
  return {function, DataType::of(result.physical())};
}

TypedAggregate overIntervals(const AggregateCall& call, Float64 (*measure)(const Vector&, const Vector&),
                             const DataType& result) {
  call.require(call.arguments[1].id() == call.arguments[0].id(), 1, "a start and an end of one type");
  return overPairs(call, measure, result);
}
}  // namespace

void registerDistributions(AggregateRegistry& registry) {
  using Call = const AggregateCall&;
  registry.add({"histogram", "histogram(n)(x): up to n bins of adaptive width, as tuples of lower, upper and height.",
                bindHistogram, 1, 1, 1, 1});
  registry.add({"rankCorr", "Spearman's rank correlation coefficient.",
                [](Call call) { return overPairs(call, rankCorrelation, TypeId::Float64); }, 2, 2});
  registry.add({"boundingRatio", "boundingRatio(x, y): the slope between the leftmost and the rightmost point.",
                [](Call call) { return overPairs(call, boundingRatio, TypeId::Float64); }, 2, 2});
  registry.add({"deltaSumTimestamp", "deltaSumTimestamp(x, time): deltaSum of the values in the order of their times.",
                bindRisesOverTime, 2, 2});
  registry.add({"intervalLengthSum", "intervalLengthSum(start, end): the length of the union of the intervals.",
                [](Call call) {
                  return overIntervals(call, coveredLength,
                                       call.arguments[0].isFloat() ? TypeId::Float64 : TypeId::UInt64);
                },
                2, 2});
  registry.add({"maxIntersections", "maxIntersections(start, end): the most intervals that overlap at one point.",
                [](Call call) { return overIntervals(call, deepestOverlap<false>, TypeId::UInt64); }, 2, 2});
  registry.add({"maxIntersectionsPosition", "The first point where maxIntersections intervals overlap.",
                [](Call call) { return overIntervals(call, deepestOverlap<true>, call.arguments[0]); }, 2, 2});
}
}  // namespace stoa
