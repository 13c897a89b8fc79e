// What the date functions share: their Date or DateTime argument with its time zone, and loops over it.
#pragma once
#include <optional>
#include "common/time/time_zone.h"
#include "engine/functions/function.h"

namespace stoa {
/// A result for each day of calendar.h.
using DayFunction = std::function<Int64(Int32 day)>;
/// A result for each Unix time.
using TimeFunction = std::function<Int64(Int64 time)>;

/// DateTime in the zone that argument `index` names. If there is no such argument, in the zone of `fallback`.
DataType dateTimeInZone(const Call& call, size_t index, const DataType& fallback = TypeId::DateTime);

/// Cheap to copy into kernels.
struct TimeArgument {
  /// Argument `index` of the call, in the zone of the optional argument `zone_index`, else its own, else the query's.
  static TimeArgument of(const Call& call, size_t index, size_t zone_index);
  /// The same, for functions that refuse a Date.
  static TimeArgument ofDateTime(const Call& call, size_t index, size_t zone_index);

  /// Of a value of the argument. A Date's time is the start of its day.
  Int32 day(Int64 value) const { return is_date ? static_cast<Int32>(value) : zone->dayAt(value); }
  Int64 time(Int64 value) const { return is_date ? zone->startOfDay(static_cast<Int32>(value)) : value; }
  Int64 localTime(Int64 value) const { return is_date ? secondsOfDay(day(value)) : zone->toLocal(value); }
  /// A row of a flat or constant vector of the argument.
  Int64 valueAt(const Vector& values, size_t row) const {
    const size_t at = values.baseRow(row);
    return is_date ? values.base().data<UInt16>()[at] : values.base().data<UInt32>()[at];
  }

  /// `function` of the argument's local day, clamped if `result` is Date or DateTime. It must never fall while `cycle`
  /// stays the same; an empty `cycle` promises that it never falls at all.
  BoundFunction byDay(const DataType& result, DayFunction function, const DayFunction& cycle = {}) const;

  bool is_date;
  const TimeZone* zone;
  DataType date_time;  ///< The type for results that are times in that zone.
};

/// For a function of DateTime that can only fall where the zone changes its offset, or where `cycle` changes.
MonotonicityTest risesBetweenOffsetChanges(const TimeZone& zone, TimeFunction function, TimeFunction cycle = {});

/// The zone's offset, if it is the same at all the `times`.
std::optional<Int32> sharedOffset(std::span<const UInt32> times, const TimeZone& zone);

/// `body(time, offset)` for each row of a flat DateTime vector. Most blocks have one offset, and then the loop is SIMD.
template <class Result, class Body>
Buffer<Result> mapWithOffsets(const Vector& column, const TimeZone& zone, Body body) {
  const std::span<const UInt32> times = column.span<UInt32>();
  Buffer<Result> results(times.size());
  Result* __restrict out = results.data();
  if (const std::optional<Int32> offset = sharedOffset(times, zone)) {
    for (size_t row = 0; row < times.size(); ++row) out[row] = body(times[row], *offset);
  } else {
    for (size_t row = 0; row < times.size(); ++row) out[row] = body(times[row], zone.offsetAt(times[row]));
  }
  return results;
}

/// How far the wall clock is into a cycle that divides the day, such as the hour. In 32 bits, to suit SIMD.
template <UInt32 kCycleSeconds>
constexpr UInt32 secondsInto(UInt32 time, Int32 offset) {
  const UInt32 seconds = time % kCycleSeconds + static_cast<UInt32>(offset + kSecondsPerDay) % kCycleSeconds;
  return std::min(seconds, seconds - kCycleSeconds);
}
}  // namespace stoa
