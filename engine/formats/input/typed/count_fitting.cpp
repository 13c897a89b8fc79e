// Fits numbers, decimals, dates and times to each other: first to the target's unit, then into its range.
#include <algorithm>
#include <cmath>
#include <limits>
#include "common/time/instant.h"
#include "common/time/time_zone.h"
#include "common/types/decimal.h"
#include "engine/formats/input/typed/value_fitting.h"
#include "engine/functions/casts/number_vectors.h"

namespace stoa {
namespace {
using Limits = std::pair<Int128, Int128>;

Limits limitsOf(const DataType& type) {
  if (type.id() == TypeId::Bool) return {0, 1};
  if (type.id() == TypeId::Date32) return {kMinDate32, kMaxDate32};
  if (type.id() == TypeId::DateTime64) return Instant::tickLimits(type.scale());
  if (type.isDecimal()) return {1 - powerOfTen(type.precision()), powerOfTen(type.precision()) - 1};
  return integerLimits(type.physical());
}

/// `map` gives each value's counterpart, and `fits` whether that is faithful. Both are cheap enough to vectorize.
template <class To, class From, class Fits, class Map>
Fitted fitEach(std::span<const From> values, Fits fits, Map map) {
  Buffer<To> converted(values.size());
  To* __restrict out = converted.data();
  unsigned misfits = 0;
  for (size_t row = 0; row < values.size(); ++row) {
    misfits |= fits(values[row]) ? 0 : 1;
    out[row] = map(values[row]);
  }
  if (!misfits) return {Vector::flat(std::move(converted))};
  return {.misfit = Misfit{static_cast<size_t>(std::find_if_not(values.begin(), values.end(), fits) - values.begin())}};
}

template <class From>
Fitted narrow(const Vector& values, const DataType& type) {
  const Limits own = integerLimits(values.type());
  const Limits wanted = limitsOf(type);
  if (values.type() == type.physical() && own == wanted) return {values};
  const auto low = static_cast<From>(std::max(own.first, wanted.first));
  const auto high = static_cast<From>(std::min(own.second, wanted.second));
  Fitted fitted = dispatchAnyWidth(widthOf(type.physical()), [&]<class To> {
    return fitEach<To>(
        values.span<From>(), [=](From value) { return value >= low && value <= high; },
        [](From value) { return static_cast<To>(value); });
  });
  if (fitted.values) fitted.values = fitted.values.reinterpret(type.physical());
  return fitted;
}

Fitted narrow(const Vector& values, const DataType& type) {
  if (values.type() == type.physical() && limitsOf(type) == integerLimits(values.type())) return {values};
  if (values.type() == PhysicalType::Int128) return narrow<Int128>(values, type);
  if (values.type() == PhysicalType::UInt64) return narrow<UInt64>(values, type);
  if (values.type() == PhysicalType::UInt32) return narrow<UInt32>(values, type);
  if (values.type() == PhysicalType::Int64) return narrow<Int64>(values, type);
  return narrow<Int32>(convertNumbers(values, PhysicalType::Int32), type);
}

Fitted toFloat(const Vector& values, const DataType& type) {
  if (values.type() != PhysicalType::Float64 || type.id() == TypeId::Float64) {
    return {convertNumbers(values, type.physical())};
  }
  return fitEach<Float32>(
      values.span<Float64>(),
      [](Float64 value) { return !std::isinf(static_cast<Float32>(value)) || std::isinf(value); },
      [](Float64 value) { return static_cast<Float32>(value); });
}

Fitted wholeNumbers(const Vector& floats) {
  const auto fits = [](Float64 value) { return std::abs(value) < 0x1p100 && value == std::trunc(value); };
  return fitEach<Int128>(convertNumbers(floats, PhysicalType::Float64).span<Float64>(), fits,
                         [&](Float64 value) { return static_cast<Int128>(fits(value) ? value : 0); });
}

/// Multiplies by 10^shift. What is left over is a misfit.
Fitted rescale(const Vector& values, int shift) {
  const Vector wide = convertNumbers(values, PhysicalType::Int128);
  const Int128 unit = powerOfTen(std::abs(shift));
  if (shift < 0) {
    return fitEach<Int128>(
        wide.span<Int128>(), [=](Int128 value) { return value % unit == 0; },
        [=](Int128 value) { return value / unit; });
  }
  const auto fits = [limit = powerOfTen(kMaxDecimalDigits) / unit](Int128 value) {
    return value > -limit && value < limit;
  };
  return fitEach<Int128>(wide.span<Int128>(), fits, [=](Int128 value) { return fits(value) ? value * unit : 0; });
}

Vector dropDigits(const Vector& ticks, int digits) {
  if (digits == 0) return ticks;
  return mapValues<Int64>(
      ticks, [unit = static_cast<Int64>(powerOfTen(digits))](Int64 value) { return floorDivide(value, unit); });
}

/// Days to seconds, or seconds to days. What lies outside the calendar stays outside, and a NULL stays zero.
Vector changeUnit(const Vector& values, const UInt8* nulls, bool to_days, const TimeZone& zone) {
  const Vector counts = convertNumbers(values, PhysicalType::Int64);
  Buffer<Int64> results(counts.size());
  for (size_t row = 0; row < results.size(); ++row) {
    const Int64 count = counts.data<Int64>()[row];
    const Int64 day = to_days ? floorDivide(count, kSecondsPerDay) : count;
    if (nulls && nulls[row]) {
      results[row] = 0;
    } else if (day < kMinDate32 || day > kMaxDate32) {
      results[row] = INT64_MAX;
    } else {
      results[row] = to_days ? zone.dayAt(count) : zone.startOfDay(static_cast<Int32>(day));
    }
  }
  return Vector::flat(std::move(results));
}

/// The values as counts of what `to` counts.
Fitted inUnitsOf(const DataType& to, const SentValues& sent, const TextOptions& options) {
  const DataType& from = sent.type;
  Vector values = sent.values.withNulls({});
  int scale = from.scale();
  if (from.isTime() && scale > to.scale() && !to.isDecimal()) {
    values = dropDigits(values, scale - to.scale());
    scale = to.scale();
  }
  if (from.isDateOrTime() && to.isDateOrTime() && from.isDate() != to.isDate()) {
    const TimeZone& zone =
        TimeZone::of(to.isTime() ? to : from, options.time_zone ? *options.time_zone : TimeZone::utc());
    values = changeUnit(values, sent.values.nulls(), to.isDate(), zone);
  }
  if (from.isFloat() && !to.isFloat()) return wholeNumbers(values);
  return scale == to.scale() ? Fitted{values} : rescale(values, to.scale() - scale);
}

bool isCount(const DataType& type) {
  return type.isNumber() || type.isDateOrTime() || type.isDecimal() || type.isEnum() || type.id() == TypeId::IPv4 ||
         type.id() == TypeId::Interval;
}
}  // namespace

bool areCounts(const DataType& from, const DataType& to) {
  if (!isCount(from) || !isCount(to)) return false;
  // Text is the exact way between binary and decimal fractions, and an Enum is known by its name.
  if (from.isFloat()) return to.scale() == 0;
  if (from.isDecimal()) return !to.isFloat();
  return !(from.isEnum() && to.isEnum()) || from == to;
}

Fitted fitCounts(const SentValues& sent, const DataType& type, const TextOptions& options) {
  // A computed Decimal may have more digits than its precision.
  if (type.isDecimal() && sent.type == type) return {sent.values};
  Fitted counts = inUnitsOf(type, sent, options);
  if (counts.misfit) return counts;
  return type.isFloat() ? toFloat(counts.values, type) : narrow(counts.values, type);
}
}  // namespace stoa
