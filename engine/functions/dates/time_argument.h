// What the date functions share: their date or time argument with its time zone, and loops over it.
#pragma once
#include <optional>
#include "common/time/instant.h"
#include "common/time/time_zone.h"
#include "engine/functions/function.h"

namespace stoa {
/// A result for each day of calendar.h.
using DayFunction = std::function<Int64(Int32 day)>;
/// A result for each Unix time.
using TimeFunction = std::function<Int64(Int64 time)>;
/// The results for a flat DateTime vector.
using DateTimeKernel = std::function<Vector(const Vector& times)>;

constexpr Int64 kNanosecondsPerSecond = 1'000'000'000;

/// DateTime in the zone that argument `index` names. If there is no such argument, in the zone of `fallback`.
DataType dateTimeInZone(const Call& call, size_t index, const DataType& fallback = TypeId::DateTime);
/// A DateTime64 in the zone of the type `time`.
DataType withScale(const DataType& time, Int64 scale);
/// Whether it is the type of a stored time, which session_timezone does not move into another zone.
bool staysInServerZone(const DataType& type, const FunctionContext& context);
/// The zone in which functions read a value of this type: the one it names, else the server's or the query's.
const TimeZone& readingZone(const DataType& type, const FunctionContext& context);

/// The steps of a DateTime64 with this scale that make a second.
inline Int64 ticksPerSecond(int scale) { return static_cast<Int64>(powerOfTen(scale)); }
/// Throws DECIMAL_OVERFLOW if a DateTime64 cannot hold the ticks.
Int64 checkedTicks(Int128 ticks);
/// The nearest value of `type` to a day or a Unix time. For types other than dates and times, the number itself.
Int64 nearestValue(const DataType& type, Int64 day_or_time);
/// The numbers as a flat vector of an integer, date or time type, wrapping around.
Vector narrowTo(PhysicalType type, Buffer<Int64> numbers);

/// A Date, Date32, DateTime or DateTime64. Cheap to copy into kernels.
struct TimeArgument {
  TimeArgument(const DataType& type, const TimeZone& time_zone);
  /// Argument `index` of the call, in the zone of the optional argument `zone_index`, else in its readingZone().
  static TimeArgument of(const Call& call, size_t index, size_t zone_index);
  /// The same, for functions that refuse dates.
  static TimeArgument ofTime(const Call& call, size_t index, size_t zone_index);

  /// Whether its type reaches back before 1970.
  bool isWide() const { return id == TypeId::Date32 || id == TypeId::DateTime64; }
  /// The argument's type, in the zone of date_time.
  DataType type() const;
  /// type() for a time; for a date, the time type that holds its range.
  DataType timeType() const;

  // Of a value of the argument, or the nearest in the calendar. A date's time is the start of its day.
  Int32 day(Int64 value) const {
    return is_date ? static_cast<Int32>(std::clamp<Int64>(value, kMinDate32, kMaxDate32))
                   : dayOfSeconds(localTime(value));
  }
  Int64 time(Int64 value) const {
    if (is_date) return zone->startOfDay(day(value));
    return id == TypeId::DateTime ? value : nearCalendar(floorDivide(value, ticks));
  }
  Int64 localTime(Int64 value) const {
    if (is_date) return secondsOfDay(day(value));
    return std::clamp(zone->toLocal(time(value)), Instant::kFirstSecond, Instant::kLastSecond);
  }
  /// Since the start of its second.
  Int64 fraction(Int64 value) const { return ticks == 1 ? 0 : (value % ticks + ticks) % ticks; }
  Int64 nanoseconds(Int64 value) const { return ticks == 1 ? 0 : fraction(value) * (kNanosecondsPerSecond / ticks); }

  /// A row of a flat or constant vector of the argument.
  Int64 valueAt(const Vector& values, size_t row) const {
    const Vector& base = values.base();
    const size_t at = values.baseRow(row);
    if (id == TypeId::DateTime) return base.data<UInt32>()[at];
    if (id == TypeId::Date) return base.data<UInt16>()[at];
    return id == TypeId::Date32 ? base.data<Int32>()[at] : base.data<Int64>()[at];
  }

  // The call's first argument, mapped. `function` must never fall while `cycle` and the zone's offset stay the same; an
  // empty `cycle` never changes. A date or time as `result` is the nearestValue() to the day or Unix time returned.

  /// `function` of the local day.
  BoundFunction byDay(const DataType& result, DayFunction function, const DayFunction& cycle = {}) const;
  /// `function` of the Unix time. `fast`, if given, does the same for the blocks that DateTime can hold.
  BoundFunction byTime(const DataType& result, TimeFunction function, TimeFunction cycle = {},
                       DateTimeKernel fast = {}) const;
  /// `function` of the value itself, which promises nothing and is not clamped.
  BoundFunction byValue(const DataType& result, TimeFunction function) const;

  /// A Unix time that some zone shows within the calendar, and that calendar.h can therefore take.
  static Int64 nearCalendar(Int64 time) {
    return std::clamp(time, Instant::kFirstSecond - kSecondsPerDay, Instant::kLastSecond + kSecondsPerDay);
  }

  TypeId id;
  bool is_date;
  int scale;
  Int64 ticks;  ///< Per second.
  const TimeZone* zone;
  DataType date_time = TypeId::DateTime;  ///< The type for results that are times in that zone.
};

/// Whether the zone's hours have begun with those of UTC since 1970.
bool hasWholeHours(const TimeZone& zone);
/// The zone's offset, if it is the same at all the `times`.
std::optional<Int32> sharedOffset(std::span<const UInt32> times, const TimeZone& zone);

/// `body(time, offset)` for each row. Most blocks have one offset, and then the loop is SIMD.
template <class Result, class Body>
DateTimeKernel withOffsets(const TimeZone& zone, Body body) {
  return [&zone, body](const Vector& column) {
    const std::span<const UInt32> times = column.span<UInt32>();
    Buffer<Result> results(times.size());
    Result* __restrict out = results.data();
    const Body local = body;  // A copy, which the stores cannot alias.
    if (const std::optional<Int32> offset = sharedOffset(times, zone)) {
      for (size_t row = 0; row < times.size(); ++row) out[row] = local(times[row], *offset);
    } else {
      for (size_t row = 0; row < times.size(); ++row) out[row] = local(times[row], zone.offsetAt(times[row]));
    }
    return Vector::flat(std::move(results));
  };
}

/// How far the wall clock is into a cycle that divides the day, such as the hour. In 32 bits, to suit SIMD.
template <UInt32 kCycleSeconds>
constexpr UInt32 secondsInto(UInt32 time, Int32 offset) {
  const UInt32 seconds = time % kCycleSeconds + static_cast<UInt32>(offset + kSecondsPerDay) % kCycleSeconds;
  return std::min(seconds, seconds - kCycleSeconds);
}
}  // namespace stoa
