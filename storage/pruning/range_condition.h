// The one range evaluator: what a condition comes to for rows of which only bounds are known.
#pragma once
#include <functional>
#include "storage/pruning/value_set.h"

namespace stoa {
/// What is known of an operand over the rows in question, if anything. The caller numbers the operands.
using BoundsOf = std::function<std::optional<ColumnBounds>(size_t operand)>;

/// ANDs and ORs of tests that an operand is in a set. There is no NOT: whoever builds the tree moves it into the sets,
/// which keeps SQL's third truth value out of the evaluator. Immutable, and so thread-safe.
class RangeCondition {
 public:
  /// The same verdict for any rows. `Some` stands for a condition that bounds say nothing about.
  explicit RangeCondition(Verdict verdict) : verdict_(verdict) {}
  static RangeCondition isIn(size_t operand, ValueSet values);
  /// For a test that follows from its siblings in an AND. It can rule rows out, and never keeps them from being All.
  static RangeCondition implied(size_t operand, ValueSet values);
  static RangeCondition allOf(std::vector<RangeCondition> conditions);
  static RangeCondition anyOf(std::vector<RangeCondition> conditions);

  Verdict check(const BoundsOf& bounds_of) const;
  /// Whether `wanted` is true for an operand that it tests.
  bool tests(const std::function<bool(size_t operand)>& wanted) const;

 private:
  enum class Kind : UInt8 { Fixed, IsIn, Implied, AllOf, AnyOf };
  explicit RangeCondition(Kind kind) : kind_(kind) {}

  Kind kind_ = Kind::Fixed;
  Verdict verdict_ = Verdict::Some;
  size_t operand_ = 0;
  ValueSet values_;
  std::vector<RangeCondition> children_;
};

/// The bounds of ascending values from the first to the last, in the order of Value. Nothing for nested values.
std::optional<ColumnBounds> boundsBetween(const Value& first, const Value& last, bool is_float);
}  // namespace stoa
