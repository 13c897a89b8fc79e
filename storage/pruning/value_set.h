// Sets of values, and how much of a range of rows can lie in one.
#pragma once
#include "storage/part/part_reader.h"

namespace stoa {
/// For how many of some rows a condition holds. `Some` promises nothing.
enum class Verdict : UInt8 { None, Some, All };

/// A stretch of numbers or of strings. Numbers compare exactly, whatever their kinds.
struct Interval {
  struct End {
    Value value;  ///< NULL if the interval has no end on this side. Never NaN.
    bool included = false;
  };
  End low;
  End high;

  static Interval point(const Value& value) { return {{value, true}, {value, true}}; }
  /// All the strings that begin with `prefix`.
  static Interval prefixedBy(std::string_view prefix);
};

struct ValueSet {
  /// Ascending and disjoint.
  std::vector<Interval> intervals;
  bool has_nan = false;
  bool has_null = false;

  /// `values` may be in any order and repeat. None is NULL or NaN.
  static ValueSet of(Value::List values);
  /// Every other value, NaN included. Never holds NULL, for which a comparison is neither true nor false.
  ValueSet complement() const;
  /// How many of the values within `bounds` are in the set. Costs the logarithm of the number of intervals.
  Verdict check(const ColumnBounds& bounds) const;
};
}  // namespace stoa
