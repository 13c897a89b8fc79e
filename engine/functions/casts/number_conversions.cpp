// Conversions between numbers, Date and DateTime.
#include <cmath>
#include "common/text/scalar_writing.h"
#include "common/time/time_zone.h"
#include "engine/functions/casts/conversion.h"
#include "engine/functions/dates/time_argument.h"

namespace stoa {
namespace {
template <class From, class Convert>
auto mapValues(const Vector& column, Convert convert) {
  Buffer<decltype(convert(From()))> results(column.size());
  auto* __restrict out = results.data();
  const From* values = column.data<From>();
  for (size_t row = 0, rows = column.size(); row < rows; ++row) out[row] = convert(values[row]);
  return Vector::flat(std::move(results));
}

/// Drops the fraction. What does not fit gives the same bits as in ClickHouse on x86, and no undefined behaviour.
template <class Wide>
Wide truncated(Float64 value) {
  constexpr Wide kLowest = std::numeric_limits<Wide>::min();
  return std::abs(value) < -static_cast<Float64>(kLowest) ? static_cast<Wide>(value) : kLowest;
}

template <class To>
To floatToInteger(Float64 value) {
  if constexpr (std::is_same_v<To, UInt64>) {
    if (value >= 0x1p63 && value < 0x1p64) return static_cast<UInt64>(value);
  }
  constexpr bool kFitsInt32 = sizeof(To) < 4 || std::is_same_v<To, Int32>;
  return static_cast<To>(truncated<std::conditional_t<kFitsInt32, Int32, Int64>>(value));
}

/// As C++ would, integers wrapping around.
Vector convertNumbers(const Vector& column, PhysicalType to) {
  if (column.type() == to) return column;
  if (isInteger(column.type()) && isInteger(to) && widthOf(column.type()) == widthOf(to)) return column.reinterpret(to);
  return dispatchNumber(column.type(), [&]<class From> {
    if (!isInteger(to)) {
      if (to == PhysicalType::Float32)
        return mapValues<From>(column, [](From value) { return static_cast<Float32>(value); });
      return mapValues<From>(column, [](From value) { return static_cast<Float64>(value); });
    }
    if constexpr (std::is_integral_v<From>) {
      const auto wrap = [&]<class To> {
        return mapValues<From>(column, [](From value) { return static_cast<To>(value); });
      };
      return dispatchWidth(widthOf(to), wrap).reinterpret(to);
    } else {
      const Vector doubles = convertNumbers(column, PhysicalType::Float64);
      return dispatchInteger(to, [&]<class To> { return mapValues<Float64>(doubles, floatToInteger<To>); });
    }
  });
}

void checkFinite(const Vector& column, const DataType& to) {
  if (isInteger(column.type())) return;
  const Vector doubles = convertNumbers(column, PhysicalType::Float64);
  for (const Float64 value : doubles.span<Float64>()) {
    if (std::isfinite(value)) continue;
    throw Error(ErrorCode::CANNOT_CONVERT_TYPE, "Cannot convert {} to {}", formatNumber(value), to.name());
  }
}

/// The lowest and highest value of an integer type.
std::pair<Value, Value> rangeOf(PhysicalType type) {
  return dispatchInteger(type, []<class T> {
    return std::pair(Value(std::numeric_limits<T>::min()), Value(std::numeric_limits<T>::max()));
  });
}

MonotonicityTest increasingWithin(std::pair<Value, Value> range) {
  return [range = std::move(range)](const Value& low, const Value& high) {
    return low >= range.first && high <= range.second ? Monotonicity::Increasing : Monotonicity::None;
  };
}

BoundFunction toNumber(const DataType& from, const DataType& to) {
  const bool needs_finite = from.isFloat() && !to.isFloat();
  return {.result = to,
          .kernel =
              [to, needs_finite](Vectors in, size_t /*rows*/) {
                if (needs_finite) checkFinite(in[0], to);
                return convertNumbers(in[0], to.physical());
              },
          .can_throw = needs_finite,
          .monotonicity = to.isFloat() ? alwaysIncreasing : increasingWithin(rangeOf(to.physical()))};
}

BoundFunction toBool() {
  return {TypeId::Bool, [](Vectors in, size_t /*rows*/) {
            return dispatchNumber(in[0].type(), [&]<class From> {
              return mapValues<From>(in[0], [](From value) { return static_cast<UInt8>(value != 0); });
            });
          }};
}

/// Numbers beyond the range of DateTime give its ends.
BoundFunction numberToDateTime(const DataType& from, const DataType& to) {
  return {.result = to,
          .kernel =
              [to](Vectors in, size_t /*rows*/) {
                if (in[0].type() <= PhysicalType::UInt32) return convertNumbers(in[0], PhysicalType::UInt32);
                checkFinite(in[0], to);
                return mapValues<Float64>(convertNumbers(in[0], PhysicalType::Float64), [](Float64 value) {
                  return static_cast<UInt32>(std::clamp<Float64>(value, 0, kMaxDateTime));
                });
              },
          .can_throw = from.isFloat(),
          .monotonicity = alwaysIncreasing};
}

/// A number that is too large for a day is a Unix time.
BoundFunction numberToDate(const DataType& from, const TimeZone& zone) {
  BoundFunction bound = numberToDateTime(from, TypeId::Date);
  bound.kernel = [to_time = std::move(bound.kernel), &zone](Vectors in, size_t rows) {
    return mapValues<UInt32>(to_time(in, rows), [&](UInt32 value) {
      return clampToDate(value <= kMaxDate ? static_cast<Int32>(value) : zone.dayAt(value));
    });
  };
  bound.monotonicity = increasingWithin({Value(INT64_MIN), Value(kMaxDate)});
  return bound;
}

BoundFunction convertFreely(const DataType& from, const DataType& to, const TimeZone& default_zone) {
  if (to.id() == TypeId::Bool) return toBool();
  if (to.isNumber()) return toNumber(from, to);
  const TimeZone& zone = TimeZone::of(to.id() == TypeId::DateTime ? to : from, default_zone);
  if (from.isNumber()) return to.id() == TypeId::Date ? numberToDate(from, zone) : numberToDateTime(from, to);
  const TimeArgument argument(from, zone);
  if (argument.is_date) return argument.byDay(to, [&zone](Int32 day) { return zone.startOfDay(day); });
  return argument.byDay(to, [](Int32 day) { return day; });
}

/// Holds every value of every number type exactly, on the platforms that Stoa runs on.
using Exact = long double;
static_assert(std::numeric_limits<Exact>::digits >= 64);

Buffer<Exact> exactValues(const Vector& column) {
  Buffer<Exact> values(column.size());
  dispatchNumber(column.type(), [&]<class T> { std::copy_n(column.data<T>(), column.size(), values.data()); });
  return values;
}

/// The numbers as `to`, and NULL where that changes their value.
Vector convertOrNull(const Vector& column, PhysicalType to) {
  const Vector converted = convertNumbers(column, to);
  const Buffer<Exact> before = exactValues(column);
  const Buffer<Exact> after = exactValues(converted);
  Buffer<UInt8> changed(column.size());
  for (size_t row = 0; row < changed.size(); ++row) changed[row] = before[row] != after[row] && !std::isnan(after[row]);
  return converted.withNulls(Vector::flat(std::move(changed)));
}

[[noreturn]] void failInexact(const Value& number, const DataType& to) {
  const std::string text = number.kind() == Value::Kind::Float    ? formatNumber(number.as<Float64>())
                           : number.kind() == Value::Kind::Signed ? formatNumber(number.as<Int64>())
                                                                  : formatNumber(number.as<UInt64>());
  throw Error(ErrorCode::CANNOT_CONVERT_TYPE, "The value {} does not fit {} exactly", text, to.name());
}

BoundFunction convertAccurately(const DataType& to, const CastRules& rules) {
  // Dates and times are made from any number that a Unix time can be.
  const DataType exact = to.isDateOrTime() ? TypeId::UInt32 : to;
  const Kernel finish = convertFreely(exact, to, *rules.time_zone).kernel;
  return {.result = to,
          .kernel =
              [=](Vectors in, size_t rows) {
                const Vector converted = convertOrNull(in[0], exact.physical());
                for (size_t row = 0; row < rows && !rules.or_null; ++row) {
                  if (converted.isNull(row)) failInexact(in[0].valueAt(row), to);
                }
                const Vector values = converted.withNulls({});
                return finish({&values, 1}, rows).withNulls(rules.or_null ? converted.nullMap() : Vector());
              },
          .can_throw = !rules.or_null};
}
}  // namespace

BoundFunction bindNumberConversion(const DataType& from, const DataType& to, const CastRules& rules) {
  if (rules.accurate && from.isNumber() && to.id() != TypeId::Bool) return convertAccurately(to, rules);
  return convertFreely(from, to, *rules.time_zone);
}
}  // namespace stoa
