// Compares bounds with sorted intervals.
#include "storage/pruning/value_set.h"
#include <algorithm>

namespace stoa {
namespace {
bool startsAfter(const Interval& interval, const Value& value) {
  if (interval.low.value.isNull()) return false;
  const auto order = interval.low.value <=> value;
  return interval.low.included ? std::is_gt(order) : std::is_gteq(order);
}

bool endsBefore(const Interval& interval, const Value& value) {
  if (interval.high.value.isNull()) return false;
  const auto order = interval.high.value <=> value;
  return interval.high.included ? std::is_lt(order) : std::is_lteq(order);
}

/// Bounds that were cut short only cover more, and so does a NULL `max`, which sorts after every value.
Verdict checkRange(std::span<const Interval> intervals, const Value& min, const Value& max) {
  const auto first =
      std::ranges::partition_point(intervals, [&](const Interval& each) { return endsBefore(each, min); });
  if (first == intervals.end() || startsAfter(*first, max)) return Verdict::None;
  return startsAfter(*first, min) || endsBefore(*first, max) ? Verdict::Some : Verdict::All;
}
}  // namespace

Interval Interval::prefixedBy(std::string_view prefix) {
  std::string next(prefix.substr(0, prefix.find_last_not_of('\xFF') + 1));
  if (next.empty()) return {{Value(prefix), true}, {}};
  next.back() = static_cast<char>(next.back() + 1);
  return {{Value(prefix), true}, {Value(next), false}};
}

ValueSet ValueSet::of(Value::List values) {
  std::sort(values.begin(), values.end());
  ValueSet set;
  for (const Value& value : values) {
    if (set.intervals.empty() || set.intervals.back().low.value != value)
      set.intervals.push_back(Interval::point(value));
  }
  return set;
}

ValueSet ValueSet::complement() const {
  ValueSet gaps{.has_nan = !has_nan};
  Interval::End start;
  for (const Interval& interval : intervals) {
    if (!interval.low.value.isNull()) gaps.intervals.push_back({start, {interval.low.value, !interval.low.included}});
    if (interval.high.value.isNull()) return gaps;
    start = {interval.high.value, !interval.high.included};
  }
  gaps.intervals.push_back({start, {}});
  return gaps;
}

Verdict ValueSet::check(const ColumnBounds& bounds) const {
  const Verdict values = bounds.min.isNull() ? Verdict::None : checkRange(intervals, bounds.min, bounds.max);
  const bool some_in = values != Verdict::None || (bounds.has_nan && has_nan) || (bounds.has_null && has_null);
  const bool some_out = (values != Verdict::All && !bounds.min.isNull()) || (bounds.has_nan && !has_nan) ||
                        (bounds.has_null && !has_null);
  if (!some_in) return Verdict::None;
  return some_out ? Verdict::Some : Verdict::All;
}
}  // namespace stoa
