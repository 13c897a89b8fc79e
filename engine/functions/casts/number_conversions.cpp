// Conversions between numbers.
#include <cmath>
#include "common/text/scalar_writing.h"
#include "common/types/decimal.h"
#include "engine/functions/casts/conversion.h"
#include "engine/functions/casts/number_vectors.h"

namespace stoa {
namespace {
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

Vector convertWide(const Vector& column, PhysicalType to) {
  if (to != PhysicalType::Int128) {
    return convertNumbers(mapValues<Int128>(column, [](Int128 value) { return static_cast<Int64>(value); }), to);
  }
  if (column.type() == PhysicalType::UInt64)
    return mapValues<UInt64>(column, [](UInt64 value) { return Int128{value}; });
  return mapValues<Int64>(convertNumbers(column, PhysicalType::Int64), [](Int64 value) { return Int128{value}; });
}

BoundFunction toNumber(const DataType& from, const DataType& to) {
  const bool needs_finite = from.isFloat() && !to.isFloat();
  const auto [min, max] = integerLimits(to.physical());
  return {.result = to,
          .kernel =
              [to, needs_finite](Vectors in, size_t /*rows*/) {
                if (needs_finite) checkFinite(in[0], to);
                return convertNumbers(in[0], to.physical());
              },
          .can_throw = needs_finite,
          .monotonicity = to.isFloat() ? alwaysIncreasing : increasingWithin(Value(min), Value(max))};
}

BoundFunction toBool() {
  return {TypeId::Bool, [](Vectors in, size_t /*rows*/) {
            return dispatchFixedWidth(in[0].type(), [&]<class From> {
              return mapValues<From>(in[0], [](From value) { return static_cast<UInt8>(value != 0); });
            });
          }};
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

BoundFunction convertAccurately(const DataType& to, bool or_null) {
  const auto kernel = [=](Vectors in, size_t rows) {
    const Vector converted = convertOrNull(in[0], to.physical());
    for (size_t row = 0; row < rows && !or_null; ++row) {
      if (converted.isNull(row)) failInexact(in[0].valueAt(row), to);
    }
    return or_null ? converted : converted.withNulls({});
  };
  return {to, kernel, !or_null};
}
}  // namespace

Vector convertNumbers(const Vector& column, PhysicalType to) {
  if (column.type() == to) return column;
  if (isWide(column.type()) || isWide(to)) return convertWide(column, to);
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

BoundFunction bindNumberConversion(const DataType& from, const DataType& to, const CastRules& rules) {
  if (to.id() == TypeId::Bool) return toBool();
  return rules.accurate && from.isNumber() ? convertAccurately(to, rules.or_null) : toNumber(from, to);
}
}  // namespace stoa
