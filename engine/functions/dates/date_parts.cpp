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
  const TimeArgument argument = TimeArgument::ofTime(call, 0, 1);
  const TimeZone& zone = *argument.zone;
  return argument.byTime(
      TypeId::UInt8, [&zone](Int64 time) { return floorModulo(zone.toLocal(time), kCycleSeconds) / kUnitSeconds; },
      [&zone](Int64 time) { return floorDivide(zone.toLocal(time), kCycleSeconds); },
      withOffsets<UInt8>(zone, [](UInt32 time, Int32 offset) {
        return static_cast<UInt8>(secondsInto<kCycleSeconds>(time, offset) / kUnitSeconds);
      }));
}

FunctionBinder fractionIn(Int64 unit_nanoseconds, TypeId result) {
  return [=](Call& call) {
    call.expectCount(1, 2);
    const TimeArgument argument = TimeArgument::ofTime(call, 0, 1);
    return argument.byValue(result, [=](Int64 value) { return argument.nanoseconds(value) / unit_nanoseconds; });
  };
}

Binding bindYyyymmddhhmmss(Call& call) {
  call.expectCount(1, 2);
  const TimeArgument argument = TimeArgument::of(call, 0, 1);
  if (argument.is_date) return argument.byDay(TypeId::UInt64, [](Int32 day) { return yyyymmdd(day) * 1000000; });
  static constexpr auto kDigits = [](Int64 time, Int32 offset) {
    const Int64 local = std::clamp(time + offset, Instant::kFirstSecond, Instant::kLastSecond);
    const Int64 seconds = timeOfDay(local);
    const Int64 hhmmss = seconds / kSecondsPerHour * 10000 + seconds / 60 % 60 * 100 + seconds % 60;
    return yyyymmdd(dayOfSeconds(local)) * 1000000 + hhmmss;
  };
  const TimeZone& zone = *argument.zone;
  return argument.byTime(
      TypeId::UInt64, [&zone](Int64 time) { return kDigits(time, zone.offsetAt(time)); }, {},
      withOffsets<UInt64>(zone, kDigits));
}

/// Units of `seconds` since 1970. Where a zone's hours are not those of UTC they count from a day earlier, local time.
FunctionBinder relativeNumber(Int64 seconds) {
  return [seconds](Call& call) {
    call.expectCount(1, 2);
    const TimeArgument argument = TimeArgument::of(call, 0, 1);
    if (argument.is_date) dependOnQueryZone(call);
    const bool is_uneven = seconds == kSecondsPerHour && !hasWholeHours(*argument.zone);
    const Int64 start = is_uneven ? argument.zone->offsetAt(0) - kSecondsPerDay : 0;
    return argument.byTime(TypeId::UInt32, [=](Int64 time) { return clampToDateTime((time - start) / seconds); });
  };
}

Binding bindDaysSinceYearZero(Call& call) {
  call.expectCount(1, 2);
  TimeArgument argument = TimeArgument::of(call, 0, 1);
  if (argument.id == TypeId::DateTime) argument.zone = &TimeZone::utc();  // As in ClickHouse.
  return argument.byDay(TypeId::UInt32, [](Int32 day) { return day - kMinDate32; });
}

Binding bindTimeWithFixedDate(Call& call) {
  call.expectCount(1, 2);
  const TimeArgument argument = TimeArgument::ofTime(call, 0, 1);
  const TimeZone& zone = *argument.zone;
  return argument.byTime(
      argument.date_time, [&zone](Int64 time) { return zone.startOfDay(1) + timeOfDay(zone.toLocal(time)); },
      [&zone](Int64 time) { return zone.dayAt(time); });
}

/// For the functions of (date, mode, zone), which also take the date as text.
TimeArgument weekArgument(Call& call) {
  call.expectCount(1, 3);
  if (call.type(0).isString()) call.convert(0, withScale(dateTimeInZone(call, 2), 0));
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
  return argument.byDay(TypeId::UInt32, [mode = WeekMode(call)](Int32 day) {
    return std::max(mode.year(day) * 100 + mode.weekInYear(day), 0);
  });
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
      .anyCase()
      .alias("DAY_OF_MONTH")
      .anyCase();
  addZoned(registry, "toDayOfYear", "The day of the year, from 1.",
           dayPart(
               TypeId::UInt16, [](Int32 day) -> Int64 { return dayOfYear(day); }, yearOf))
      .alias("DAYOFYEAR")
      .anyCase()
      .alias("DAY_OF_YEAR")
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
      .anyCase()
      .alias("DAY_OF_WEEK")
      .anyCase();
  addZoned(registry, "toWeek", "The week of the year, in one of MySQL's modes.", bindWeek).alias("week").anyCase();
  addZoned(registry, "toYearWeek", "The year and week as the digits of one number, in one of MySQL's modes.",
           bindYearWeek)
      .alias("yearweek")
      .anyCase();
  addZoned(registry, "toISOYear", "The year that the ISO 8601 week belongs to.",
           dayPart(TypeId::UInt16, [](Int32 day) -> Int64 { return std::max(isoYear(day), 0); }))
      .alias("YEAR_OF_WEEK")
      .anyCase();
  addZoned(registry, "toISOWeek", "The ISO 8601 week, from 1 to 53.",
           dayPart(
               TypeId::UInt8, [](Int32 day) -> Int64 { return isoWeek(day); },
               [](Int32 day) -> Int64 { return isoYear(day); }))
      .alias("WEEK_OF_YEAR")
      .anyCase();
}

void registerRelativeNumbers(FunctionRegistry& registry) {
  addZoned(registry, "toRelativeYearNum", "Years since a fixed point.", dayPart(TypeId::UInt16, yearOf));
  addZoned(registry, "toRelativeQuarterNum", "Quarters since a fixed point.",
           dayPart(TypeId::UInt32, [](Int32 day) -> Int64 { return monthNumber(day) / 3; }));
  addZoned(registry, "toRelativeMonthNum", "Months since a fixed point.",
           dayPart(TypeId::UInt32, [](Int32 day) -> Int64 { return monthNumber(day) + 1; }));
  addZoned(registry, "toRelativeWeekNum", "Weeks since a fixed point.",
           dayPart(TypeId::UInt32, [](Int32 day) -> Int64 { return std::max((mondayOf(day) + 7) / 7, 0); }));
  addZoned(registry, "toRelativeDayNum", "Days since a fixed point.",
           dayPart(TypeId::UInt32, [](Int32 day) -> Int64 { return clampToDate(day); }));
  addZoned(registry, "toRelativeHourNum", "Hours since a fixed point.", relativeNumber(kSecondsPerHour));
  addZoned(registry, "toRelativeMinuteNum", "Minutes since a fixed point.", relativeNumber(kSecondsPerMinute));
  addZoned(registry, "toRelativeSecondNum", "Seconds since a fixed point.", relativeNumber(1));
  addZoned(registry, "toYearNumSinceEpoch", "Years since 1970.",
           dayPart(TypeId::UInt16, [](Int32 day) { return yearOf(std::max(day, 0)) - yearOf(0); }));
  addZoned(registry, "toMonthNumSinceEpoch", "Months since January 1970.",
           dayPart(TypeId::UInt32, [](Int32 day) -> Int64 { return monthNumber(std::max(day, 0)) - monthNumber(0); }));
  addZoned(registry, "toDaysSinceYearZero", "Days since 0000-01-01; of a DateTime, in UTC.", bindDaysSinceYearZero)
      .alias("TO_DAYS")
      .anyCase();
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
  addZoned(registry, "toMillisecond", "The milliseconds since the start of the second.",
           fractionIn(1000000, TypeId::UInt16))
      .alias("MILLISECOND")
      .anyCase();
  addZoned(registry, "toMicrosecond", "The microseconds since the start of the second.",
           fractionIn(1000, TypeId::UInt32))
      .alias("MICROSECOND")
      .anyCase();
  addZoned(registry, "toNanosecond", "The nanoseconds since the start of the second.", fractionIn(1, TypeId::UInt32))
      .alias("NANOSECOND")
      .anyCase();
  addZoned(registry, "toTimeWithFixedDate", "The same time of day on 1970-01-02.", bindTimeWithFixedDate);
}
}  // namespace stoa
