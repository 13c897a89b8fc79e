// Maps intervals forward through the functions of a key element.
#include "engine/pruning/implied_keys.h"
#include <algorithm>
#include "engine/catalog/merge_tree_view.h"
#include "engine/pruning/function_bounds.h"

namespace stoa {
namespace {
/// Each interval costs a few microseconds of planning. Longer lists are left to the bounds of the source column.
constexpr size_t kMaxMappedIntervals = 1024;

/// Closed bounds in `type` that cover the interval's values, if its ends are values of that type.
std::optional<ColumnBounds> coveringBounds(const Interval& interval, const DataType& type) {
  const Value min = interval.low.value.isNull() ? limitsOf(type).first : interval.low.value;
  const Value max = interval.high.value.isNull() ? limitsOf(type).second : interval.high.value;
  const auto fits = [&](const Value& end) {
    if (type.isStringOrFixedString()) return true;
    if (end < limitsOf(type).first || end > limitsOf(type).second) return false;
    return dispatchFixedWidth(type.physical(), [&]<class T> { return Value(end.as<T>()) == end; });
  };
  return fits(min) && fits(max) ? std::optional<ColumnBounds>({min, max}) : std::nullopt;
}

/// Sorts closed intervals and joins those that overlap.
ValueSet unite(std::vector<Interval> intervals) {
  std::ranges::sort(intervals,
                    [](const Interval& left, const Interval& right) { return left.low.value < right.low.value; });
  ValueSet united;
  for (Interval& interval : intervals) {
    if (united.intervals.empty() || united.intervals.back().high.value < interval.low.value) {
      united.intervals.push_back(std::move(interval));
    } else if (united.intervals.back().high.value < interval.high.value) {
      united.intervals.back().high = std::move(interval.high);
    }
  }
  return united;
}

std::optional<ValueSet> imageOf(const ValueSet& values, size_t source, size_t key, const Operands& operands) {
  std::vector<Interval> images;
  for (const Interval& interval : values.intervals) {
    const std::optional<ColumnBounds> image = operands.boundsOf(key, [&](const Operand& operand) {
      return &operand == &operands[source] ? coveringBounds(interval, operand.expression->type) : std::nullopt;
    });
    if (!image) return std::nullopt;
    images.push_back({{image->min, true}, {image->max, true}});
  }
  return unite(std::move(images));
}

bool isComputedFrom(const Expression& expression, const Expression& source) {
  const ExpressionPtr argument = variableArgument(expression);
  return argument && (sameExpression(*argument, source) || isComputedFrom(*argument, source));
}
}  // namespace

std::vector<RangeCondition> impliedKeyTests(size_t operand, const ValueSet& values, Operands& operands) {
  const ExpressionPtr source = operands[operand].expression;
  if (values.has_null || (values.has_nan && source->type.isFloat()) || values.intervals.size() > kMaxMappedIntervals) {
    return {};
  }
  std::vector<RangeCondition> tests;
  for (const auto* key : {&operands.layout().partition_key, &operands.layout().sorting_key}) {
    for (const ExpressionPtr& element : *key) {
      const std::optional<size_t> target = isComputedFrom(*element, *source) ? operands.add(element) : std::nullopt;
      if (!target) continue;
      if (std::optional<ValueSet> image = imageOf(values, operand, *target, operands)) {
        tests.push_back(RangeCondition::implied(*target, std::move(*image)));
      }
    }
  }
  return tests;
}
}  // namespace stoa
