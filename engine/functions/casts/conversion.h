// Conversions between types. Each is a BoundFunction of one argument, so applyFunction() handles NULLs and encodings.
#pragma once
#include "engine/functions/function.h"

namespace stoa {
class TimeZone;
struct TextOptions;
enum class TextStyle : UInt8;

/// The forms of text that a time is read from: see lenient_parsing.h.
enum class TimeSyntax : UInt8 { BestEffort, MonthFirst, Basic };

struct CastRules {
  /// A number that the target cannot hold exactly is a failure. Otherwise integers wrap around and floats are cut.
  bool accurate = false;
  /// A failure gives NULL instead of an error. The result is then Nullable, whatever the target.
  bool or_null = false;
  TimeSyntax time_syntax = TimeSyntax::BestEffort;
  /// For DateTime types that name none.
  const TimeZone* time_zone = nullptr;
};

/// Between any two types, with their Nullable and LowCardinality. Throws if there is no such conversion.
/// The kernel takes any encoding, and NULLs.
BoundFunction bindConversion(const DataType& from, const DataType& to, CastRules rules);

/// Turns a parser's OrNull form into its OrZero form. The slots of its NULLs must hold zero.
BoundFunction zeroForNull(BoundFunction parser);

/// The call's first argument as `to`; where it has no such value, the optional argument `default_index`, else zero.
ExpressionPtr castOrDefault(const Call& call, const DataType& to, size_t default_index);

/// What a failed conversion or an omitted column gives: the type's default, except that a Date32's is 1900-01-01.
Value zeroOf(const DataType& type);
/// The same DateTime or DateTime64 in another zone. An empty one stands for the query's.
DataType withTimeZone(const DataType& time, std::string_view zone);
/// A FixedString's text.
inline std::string_view withoutPadding(std::string_view bytes) {
  return bytes.substr(0, bytes.find_last_not_of('\0') + 1);
}
/// For a conversion that keeps the order of the values from `min` to `max`.
MonotonicityTest increasingWithin(Value min, Value max);

// The cases of bindConversion(), between types without Nullable and LowCardinality. Kernels take flat vectors.

/// To a number or Bool, from a type that is stored as the number that it stands for.
BoundFunction bindNumberConversion(const DataType& from, const DataType& to, const CastRules& rules);
/// From or to a Decimal or DateTime64. The other type is one of these, or a number.
BoundFunction bindScaledConversion(const DataType& from, const DataType& to, const CastRules& rules);
/// To a date or time.
BoundFunction bindTimeConversion(const DataType& from, const DataType& to, const CastRules& rules);
/// To an Enum, from a number or another Enum.
BoundFunction bindEnumConversion(const DataType& from, const DataType& to, const CastRules& rules);
/// Between IPv4 and IPv6.
BoundFunction bindAddressConversion(const DataType& to);
BoundFunction bindIntervalConversion(const DataType& from, const DataType& to);
/// From a String or FixedString.
BoundFunction bindParsing(const DataType& from, const DataType& to, const CastRules& rules);
BoundFunction bindPrinting(const DataType& from, const CastRules& rules);
BoundFunction bindWriting(const DataType& from, TextStyle style, const TextOptions& options);
/// To an Array, Tuple or Map, from anything but String.
BoundFunction bindNestedConversion(const DataType& from, const DataType& to, const CastRules& rules);
}  // namespace stoa
