// Walks a tree of tests on bounds.
#include "storage/pruning/range_condition.h"
#include <algorithm>

namespace stoa {
RangeCondition RangeCondition::isIn(size_t operand, ValueSet values) {
  RangeCondition condition(Kind::IsIn);
  condition.operand_ = operand;
  condition.values_ = std::move(values);
  return condition;
}

RangeCondition RangeCondition::implied(size_t operand, ValueSet values) {
  RangeCondition condition = isIn(operand, std::move(values));
  condition.kind_ = Kind::Implied;
  return condition;
}

RangeCondition RangeCondition::allOf(std::vector<RangeCondition> conditions) {
  if (conditions.size() == 1) return std::move(conditions[0]);
  RangeCondition condition(Kind::AllOf);
  condition.children_ = std::move(conditions);
  return condition;
}

RangeCondition RangeCondition::anyOf(std::vector<RangeCondition> conditions) {
  RangeCondition condition(Kind::AnyOf);
  condition.children_ = std::move(conditions);
  return condition;
}

Verdict RangeCondition::check(const BoundsOf& bounds_of) const {
  if (kind_ == Kind::Fixed) return verdict_;
  if (kind_ == Kind::IsIn || kind_ == Kind::Implied) {
    const std::optional<ColumnBounds> bounds = bounds_of(operand_);
    const Verdict verdict = bounds ? values_.check(*bounds) : Verdict::Some;
    return kind_ == Kind::Implied && verdict == Verdict::Some ? Verdict::All : verdict;
  }
  const bool is_and = kind_ == Kind::AllOf;
  Verdict verdict = is_and ? Verdict::All : Verdict::None;
  for (const RangeCondition& child : children_) {
    const Verdict next = child.check(bounds_of);
    if (next == (is_and ? Verdict::None : Verdict::All)) return next;
    if (next == Verdict::Some) verdict = next;
  }
  return verdict;
}

bool RangeCondition::tests(const std::function<bool(size_t)>& wanted) const {
  if (kind_ == Kind::IsIn || kind_ == Kind::Implied) return wanted(operand_);
  return std::ranges::any_of(children_, [&](const RangeCondition& child) { return child.tests(wanted); });
}

std::optional<ColumnBounds> boundsBetween(const Value& first, const Value& last, bool is_float) {
  if (first.kind() == Value::Kind::List || last.kind() == Value::Kind::List) return std::nullopt;
  const auto is_ordinary = [](const Value& value) { return !value.isNull() && !value.isNaN(); };
  return ColumnBounds{.min = is_ordinary(first) ? first : Value(),
                      .max = is_ordinary(last) ? last : Value(),
                      .has_null = last.isNull(),
                      .has_nan = is_float && !first.isNull() && !is_ordinary(last)};
}
}  // namespace stoa
