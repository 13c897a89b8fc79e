// Conversions between dates and times, and from numbers to them. What lies beyond the target's range gives its ends.
#include "common/time/instant.h"
#include "engine/functions/casts/conversion.h"
#include "engine/functions/casts/number_vectors.h"
#include "engine/functions/dates/time_argument.h"

namespace stoa {
namespace {
/// A number that is too large for a day is a Unix time.
BoundFunction fromNumber(const DataType& from, const DataType& to, const TimeZone& zone) {
  const Int64 max_day = !to.isDate() ? INT64_MAX : to.id() == TypeId::Date ? kMaxDate : kMaxDate32;
  const auto kernel = [=, &zone](Vectors in, size_t /*rows*/) {
    const Vector nearest = mapValues<Int64>(convertNumbers(in[0], PhysicalType::Int64), [&](Int64 value) -> Int64 {
      if (to.id() == TypeId::DateTime) return clampToDateTime(value);
      const Int64 last = to.id() == TypeId::Date ? kMaxDateTime : Instant::kLastSecond;
      return nearestValue(to, value <= max_day ? value : zone.dayAt(std::min(value, last)));
    });
    return convertNumbers(nearest, to.physical());
  };
  BoundFunction bound{to, kernel, false,
                      to.isDate() ? increasingWithin(Value(INT64_MIN), Value(max_day)) : alwaysIncreasing};
  if (from.isFloat() || from.id() == TypeId::UInt64) {
    bound.can_throw = from.isFloat();
    bound.kernel = [of_integers = std::move(bound.kernel), to](Vectors in, size_t rows) {
      checkFinite(in[0], to);
      const Vector integers = mapValues<Float64>(convertNumbers(in[0], PhysicalType::Float64), [](Float64 value) {
        return static_cast<Int64>(std::clamp(value, -0x1p62, 0x1p62));
      });
      return of_integers({&integers, 1}, rows);
    };
  }
  return bound;
}
}  // namespace

BoundFunction bindTimeConversion(const DataType& from, const DataType& to, const CastRules& rules) {
  const TimeZone& zone = TimeZone::of(to.isTime() ? to : from, *rules.time_zone);
  if (to.id() == TypeId::DateTime64 && !from.isDate()) return bindScaledConversion(from, to, rules);
  if (!from.isDateOrTime()) return fromNumber(from, to, zone);
  const TimeArgument argument(from, zone);
  if (to.isDate()) return argument.byDay(to, [](Int32 day) { return day; });
  if (from.isDate()) return argument.byDay(to, [&zone](Int32 day) { return zone.startOfDay(day); });
  return argument.byTime(to, [](Int64 time) { return time; });
}
}  // namespace stoa
