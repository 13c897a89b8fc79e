// The numbers in a date or time: toYear, toMinute, toYYYYMM, toWeek and their kin.
#include "engine/functions/dates/time_argument.h"
#include "engine/functions/dates/week_mode.h"
#include "engine/functions/dates/zoned_functions.h"

namespace stoa {
namespace {
using PlainDayFunction = Int64 (*)(Int32);

Int64 yearOf(Int32 day) { return civilDate(day).year; }
Int64 yyyymm(Int32 day) { return yearOf(day) * 100 + civilDate(day).month; }
Int64 yyyymmdd(Int32 day) { return yyyymm(day) * 100 + civilDate(day).day; }
Int64 itself(Int32 day) { return day; }

FunctionBinder dayPart(TypeId result, PlainDayFunction function, PlainDayFunction cycle = nullptr) {
  return [=](Call& call) {
    call.expectCount(1, 2);
    return TimeArgument::of(call, 0, 1).byDay(result, function, cycle);
  };
}

template <UInt32 kUnitSeconds, UInt32 kCycleSeconds>
Binding bindClockPart(Call& call) {
  call.expectCount(1, 2);
  const TimeZone& zone = *TimeArgument::ofDateTime(call, 0, 1).zone;
  static constexpr auto kPart = [](UInt32 time, Int32 offset) {
    return static_cast<UInt8>(secondsInto<kCycleSeconds>(time, offset) / kUnitSeconds);
  };
  return BoundFunction{
      .result = TypeId::UInt8,
      .kernel = [&zone](Vectors in,
                        size_t /*rows*/) { return Vector::flat(mapWithOffsets<UInt8>(in[0], zone, kPart)); },
      .monotonicity = risesBetweenOffsetChanges(
          zone, [&zone](Int64 time) { return kPart(time, zone.offsetAt(time)); },
          [&zone](Int64 time) { return floorDivide(zone.toLocal(time), kCycleSeconds); })};
}

Binding bindYyyymmddhhmmss(Call& call) {
  call.expectCount(1, 2);
  const TimeArgument argument = TimeArgument::of(call, 0, 1);
  if (argument.is_date) return argument.byDay(TypeId::UInt64, [](Int32 day) { return yyyymmdd(day) * 1000000; });
  static constexpr auto kDigits = [](Int64 time, Int32 offset) {
    const Int64 seconds = timeOfDay(time + offset);
    const Int64 hhmmss = seconds / kSecondsPerHour * 10000 + seconds / 60 % 60 * 100 + seconds % 60;
    return yyyymmdd(dayOfSeconds(time + offset)) * 1000000 + hhmmss;
  };
  const TimeZone& zone = *argument.zone;
  return BoundFunction{
      .result = TypeId::UInt64,
      .kernel = [&zone](Vectors in,
                        size_t /*rows*/) { return Vector::flat(mapWithOffsets<UInt64>(in[0], zone, kDigits)); },
      .monotonicity =
          risesBetweenOffsetChanges(zone, [&zone](Int64 time) { return kDigits(time, zone.offsetAt(time)); })};
}

/// For the functions of (date, mode, zone), which also take the date as text.
TimeArgument weekArgument(Call& call) {
  call.expectCount(1, 3);
  if (call.type(0).isString()) call.convert(0, dateTimeInZone(call, 2));
  return TimeArgument::of(call, 0, 2);
}

Binding bindDayOfWeek(Call& call) {
  const TimeArgument argument = weekArgument(call);
  const Int64 mode = call.size() > 1 ? call.constantInteger(1) & 3 : 0;
  const auto first_day = mode < 2 ? mondayOf : sundayOf;
  const Int32 first_number = mode == 0 || mode == 3 ? 1 : 0;
  return argument.byDay(TypeId::UInt8, [=](Int32 day) { return day - first_day(day) + first_number; }, first_day);
}

Binding bindWeek(Call& call) {
  const TimeArgument argument = weekArgument(call);
  return argument.byDay(TypeId::UInt8, [mode = WeekMode(call)](Int32 day) { return mode.week(day); }, itself);
}

Binding bindYearWeek(Call& call) {
  const TimeArgument argument = weekArgument(call);
  return argument.byDay(TypeId::UInt32,
                        [mode = WeekMode(call)](Int32 day) { return mode.year(day) * 100 + mode.weekInYear(day); });
}

void registerCalendarParts(FunctionRegistry& registry) {
  addZoned(registry, "toYear", "The year.", dayPart(TypeId::UInt16, yearOf)).alias("YEAR").anyCase();
  addZoned(registry, "toQuarter", "The quarter, from 1 to 4.",
           dayPart(
               TypeId::UInt8, [](Int32 day) -> Int64 { return (civilDate(day).month + 2) / 3; }, yearOf))
      .alias("QUARTER")
      .anyCase();
  addZoned(registry, "toMonth", "The month, from 1 to 12.",
           dayPart(
               TypeId::UInt8, [](Int32 day) -> Int64 { return civilDate(day).month; }, yearOf))
      .alias("MONTH")
      .anyCase();
  addZoned(registry, "toDayOfMonth", "The day of the month, from 1.",
           dayPart(
               TypeId::UInt8, [](Int32 day) -> Int64 { return civilDate(day).day; }, yyyymm))
      .alias("DAY")
      .anyCase()
      .alias("DAYOFMONTH")
      .anyCase();
  addZoned(registry, "toDayOfYear", "The day of the year, from 1.",
           dayPart(
               TypeId::UInt16, [](Int32 day) -> Int64 { return dayOfYear(day); }, yearOf))
      .alias("DAYOFYEAR")
      .anyCase();
  addZoned(registry, "toDaysInMonth", "How many days the month has.",
           dayPart(
               TypeId::UInt8, [](Int32 day) -> Int64 { return daysInMonth(civilDate(day).year, civilDate(day).month); },
               yyyymm));
  addZoned(registry, "toYYYYMM", "The year and month as the digits of one number.", dayPart(TypeId::UInt32, yyyymm));
  addZoned(registry, "toYYYYMMDD", "The date as the digits of one number.", dayPart(TypeId::UInt32, yyyymmdd));
  addZoned(registry, "toYYYYMMDDhhmmss", "The date and time as the digits of one number.", bindYyyymmddhhmmss);
}

void registerWeekParts(FunctionRegistry& registry) {
  addZoned(registry, "toDayOfWeek",
           "The day of the week. Modes 0 to 3 count from Monday as 1 or 0, or Sunday as 0 or 1.", bindDayOfWeek)
      .alias("DAYOFWEEK")
      .anyCase();
  addZoned(registry, "toWeek", "The week of the year, in one of MySQL's modes.", bindWeek).alias("week").anyCase();
  addZoned(registry, "toYearWeek", "The year and week as the digits of one number, in one of MySQL's modes.",
           bindYearWeek)
      .alias("yearweek")
      .anyCase();
  constexpr auto kIsoYear = [](Int32 day) -> Int64 { return isoYear(day); };
  addZoned(registry, "toISOYear", "The year that the ISO 8601 week belongs to.", dayPart(TypeId::UInt16, kIsoYear));
  addZoned(registry, "toISOWeek", "The ISO 8601 week, from 1 to 53.",
           dayPart(TypeId::UInt8, [](Int32 day) -> Int64 { return isoWeek(day); }, kIsoYear));
}

void registerRelativeNumbers(FunctionRegistry& registry) {
  addZoned(registry, "toRelativeYearNum", "Years since a fixed point.", dayPart(TypeId::UInt16, yearOf));
  addZoned(registry, "toRelativeQuarterNum", "Quarters since a fixed point.",
           dayPart(TypeId::UInt32, [](Int32 day) -> Int64 { return monthNumber(day) / 3; }));
  addZoned(registry, "toRelativeMonthNum", "Months since a fixed point.",
           dayPart(TypeId::UInt32, [](Int32 day) -> Int64 { return monthNumber(day) + 1; }));
  addZoned(registry, "toRelativeWeekNum", "Weeks since a fixed point.",
           dayPart(TypeId::UInt32, [](Int32 day) -> Int64 { return (mondayOf(day) + 7) / 7; }));
  addZoned(registry, "toRelativeDayNum", "Days since a fixed point.",
           dayPart(TypeId::UInt32, [](Int32 day) -> Int64 { return std::max(day, 0); }));
}
}  // namespace

void registerDateParts(FunctionRegistry& registry) {
  registerCalendarParts(registry);
  registerWeekParts(registry);
  registerRelativeNumbers(registry);
  addZoned(registry, "toHour", "The hour, from 0 to 23.", bindClockPart<kSecondsPerHour, kSecondsPerDay>)
      .alias("HOUR")
      .anyCase();
  addZoned(registry, "toMinute", "The minute, from 0 to 59.", bindClockPart<kSecondsPerMinute, kSecondsPerHour>)
      .alias("MINUTE")
      .anyCase();
  addZoned(registry, "toSecond", "The second, from 0 to 59.", bindClockPart<1, kSecondsPerMinute>)
      .alias("SECOND")
      .anyCase();
}
}  // namespace stoa
