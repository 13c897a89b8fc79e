// The min/max of some rows of a column.
#pragma once
#include "common/types/value.h"

namespace stoa {
class BinaryReader;
class BinaryWriter;
class Vector;

/// What some rows of a column lie within.
struct ColumnBounds {
  /// Of the values that are neither NULL nor NaN; both NULL if there are none. Long strings are cut short, `max`
  /// upwards, and then `exact` is false. A NULL `max` beside a `min` means no upper bound.
  Value min;
  Value max;
  bool exact = true;
  bool has_null = false;
  bool has_nan = false;

  /// Widens these bounds to cover `other` too.
  void include(const ColumnBounds& other);
  void write(BinaryWriter& out) const;
  static ColumnBounds read(BinaryReader& in);
};

/// Of numbers or strings.
ColumnBounds computeBounds(const Vector& values);
}  // namespace stoa
