// Picks the conversion for a pair of types, and deals with Nullable and Nothing.
#include "engine/functions/casts/conversion.h"

#include "common/time/calendar.h"
#include "common/vectors/vector_ops.h"

namespace stoa {
namespace {
/// Runs `second` on the results of `first`, which gives flat vectors. Its NULLs stay.
BoundFunction chain(const BoundFunction& first, const BoundFunction& second) {
  const auto kernel = [first, second](Vectors in, size_t rows) {
    const Vector between = first.kernel(in, rows);
    BoundFunction strict = second;
    strict.result = second.result.withNullable(between.mayHaveNulls());
    return applyFunction(strict, {&between, 1}, rows);
  };
  return {second.result, kernel, first.can_throw || second.can_throw};
}

bool isScaled(const DataType& type) { return type.isDecimal() || type.id() == TypeId::DateTime64; }
bool isAddress(const DataType& type) { return type.id() == TypeId::IPv4 || type.id() == TypeId::IPv6; }

/// With the code that ClickHouse has for the pair.
[[noreturn]] void rejectConversion(const DataType& from, const DataType& to) {
  ErrorCode code = ErrorCode::NOT_IMPLEMENTED;
  if (to.id() != TypeId::FixedString) {
    if (to.isEnum() || isScaled(to)) code = ErrorCode::CANNOT_CONVERT_TYPE;
    if ((from.isDecimal() && !to.isEnum()) || (from.isDateOrTime() && to.isDecimal())) code = ErrorCode::ILLEGAL_COLUMN;
  }
  throw Error(from.isNested() ? ErrorCode::ILLEGAL_TYPE_OF_ARGUMENT : code, "Cannot convert {} to {}", from.name(),
              to.name());
}

BoundFunction bindScalarConversion(const DataType& from, const DataType& to, const CastRules& rules) {
  const bool from_interval = from.id() == TypeId::Interval;
  const bool is_count = from.isNumber() || from.isEnum() || from_interval || (from.isDateOrTime() && !isScaled(from));
  if (to.id() == TypeId::Bool && !from.isNested()) return bindNumberConversion(from, to, rules);
  if (to.isDateOrTime() && (is_count || from.isTime())) {
    if (!rules.accurate || !from.isNumber() || to.id() > TypeId::DateTime) return bindTimeConversion(from, to, rules);
    // Dates and times are made from any number that a Unix time can be.
    return chain(bindNumberConversion(from, TypeId::UInt32, rules), bindTimeConversion(TypeId::UInt32, to, rules));
  }
  if ((isScaled(from) || from.isNumber()) && (isScaled(to) || to.isNumber()) && (isScaled(from) || isScaled(to))) {
    return bindScaledConversion(from, to, rules);
  }
  if (to.isEnum() && (from.isNumber() || from.isEnum())) return bindEnumConversion(from, to, rules);
  if (isAddress(from) && isAddress(to)) return bindAddressConversion(to);
  if (to.id() == TypeId::Interval && from_interval) return bindIntervalConversion(from, to);
  if ((to.id() == TypeId::Interval && is_count) || (to.isNumber() && (is_count || from.id() == TypeId::IPv4)) ||
      (to.id() == TypeId::IPv4 && from.isInteger() && !from.isSignedInteger())) {
    return bindNumberConversion(from, to, rules);
  }
  rejectConversion(from, to);
}

BoundFunction bindPlainConversion(const DataType& from, const DataType& to, const CastRules& rules) {
  if (from.id() == TypeId::Nothing) {
    return {to, [to](Vectors /*in*/, size_t rows) { return Vector::constant(to, to.defaultValue(), rows); }};
  }
  if (to.id() == TypeId::Nothing) {
    throw Error(ErrorCode::CANNOT_CONVERT_TYPE, "Cannot convert {} to Nothing, which has no values", from.name());
  }
  if (from.isStringOrFixedString()) return bindParsing(from, to, rules);
  if (to.isString()) return bindPrinting(from, rules);
  if (to.isNested()) return bindNestedConversion(from, to, rules);
  if (from.isEnum() && to.id() == TypeId::FixedString) {
    return chain(bindPrinting(from, rules), bindParsing(TypeId::String, to, rules));
  }
  return bindScalarConversion(from, to, rules);
}

/// Values of both types are the same bytes, in the same order.
bool isRelabelling(const DataType& from, const DataType& to) {
  if (from == to) return true;
  if (from.physical() != to.physical() || from.scale() != to.scale()) return false;
  if (from.id() == to.id()) return to.isTime() || to.isDecimal();
  return (to.isInteger() && to.id() != TypeId::Bool) || (to.isDecimal() && from.isInteger());
}

Vector withoutNulls(const Vector& column, const DataType& to) {
  if (!column.mayHaveNulls()) return column;
  const Vector flat = flatten(column);
  if (flat.nulls() && std::memchr(flat.nulls(), 1, flat.size())) {
    throw Error(ErrorCode::CANNOT_INSERT_NULL_IN_ORDINARY_COLUMN,
                "Cannot convert NULL to {}, which is not Nullable. Replace it with ifNull first", to.name());
  }
  return flat.withNulls({});
}
}  // namespace

BoundFunction bindConversion(const DataType& from, const DataType& to, CastRules rules) {
  rules.or_null |= from.isStringOrFixedString() && to.isNullable() && !to.isEnum();
  BoundFunction bound{.result = rules.or_null ? to.withNullable() : to, .sees_nulls = true};
  if (isRelabelling(from.plain(), to.plain())) {
    bound.kernel = [](Vectors in, size_t /*rows*/) { return in[0]; };
    bound.monotonicity = alwaysIncreasing;
    bound.takes_dictionaries = true;
  } else {
    BoundFunction plain = bindPlainConversion(from.plain(), to.plain(), rules);
    plain.result = plain.result.withNullable(from.isNullable() || rules.or_null);
    bound.can_throw = plain.can_throw;
    bound.monotonicity = plain.monotonicity;
    bound.kernel = [plain = std::move(plain)](Vectors in, size_t rows) {
      return applyFunction(plain, in.first(1), rows);
    };
  }
  if (from.isNullable() && !bound.result.isNullable()) {
    bound.can_throw = true;
    bound.kernel = [convert = std::move(bound.kernel), to](Vectors in, size_t rows) {
      const Vector values = withoutNulls(in[0], to);
      return convert({&values, 1}, rows);
    };
  }
  return bound;
}

Value zeroOf(const DataType& type) { return type == TypeId::Date32 ? Value(dayOf({1900, 1, 1})) : type.defaultValue(); }

DataType withTimeZone(const DataType& time, std::string_view zone) {
  const DataType plain = time.id() == TypeId::DateTime ? DataType::dateTime(std::string(zone))
                                                       : DataType::dateTime64(time.scale(), std::string(zone));
  return plain.withNullable(time.isNullable()).withLowCardinality(time.isLowCardinality());
}

MonotonicityTest increasingWithin(Value min, Value max) {
  return [min = std::move(min), max = std::move(max)](const Value& low, const Value& high) {
    return low >= min && high <= max ? Monotonicity::Increasing : Monotonicity::None;
  };
}

BoundFunction zeroForNull(BoundFunction parser) {
  parser.result = parser.result.plain();
  parser.kernel = [parse = std::move(parser.kernel)](Vectors in, size_t rows) { return parse(in, rows).withNulls({}); };
  return parser;
}
}  // namespace stoa
