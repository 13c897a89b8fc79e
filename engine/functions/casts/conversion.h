// Conversions between types. Each is a BoundFunction of one argument, so applyFunction() handles NULLs and encodings.
#pragma once
#include "engine/functions/function.h"

namespace stoa {
class TimeZone;

struct CastRules {
  /// A number that the target cannot hold exactly is a failure. Otherwise integers wrap around and floats are cut.
  bool accurate = false;
  /// A failure gives NULL instead of an error. The result is then Nullable, whatever the target.
  bool or_null = false;
  /// Text for a DateTime must be in the basic forms, as toDateTimeOrNull has it.
  bool basic_times = false;
  /// For DateTime types that name none.
  const TimeZone* time_zone = nullptr;
};

/// Between any two types, with their Nullable and LowCardinality. Throws if there is no such conversion.
/// The kernel takes any encoding, and NULLs.
BoundFunction bindConversion(const DataType& from, const DataType& to, CastRules rules);

/// Turns a parser's OrNull form into its OrZero form. The slots of its NULLs must hold zero.
BoundFunction zeroForNull(BoundFunction parser);

// The cases of bindConversion(), between types without Nullable and LowCardinality. Kernels take flat vectors.

/// Between numbers, Date and DateTime.
BoundFunction bindNumberConversion(const DataType& from, const DataType& to, const CastRules& rules);
BoundFunction bindParsing(const DataType& to, const CastRules& rules);
BoundFunction bindPrinting(const DataType& from, const CastRules& rules);
/// To an Array, Tuple or Map, from anything but String.
BoundFunction bindNestedConversion(const DataType& from, const DataType& to, const CastRules& rules);
}  // namespace stoa
