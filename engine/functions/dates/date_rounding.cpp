// Rounds dates and times down to a unit of the calendar or the clock: toStartOfMonth, toMonday, toStartOfHour.
#include "engine/context/settings.h"
#include "engine/functions/dates/time_steps.h"
#include "engine/functions/dates/week_mode.h"
#include "engine/functions/dates/zoned_functions.h"

namespace stoa {
namespace {
/// Whether a Date32 or DateTime64 gives one of those, and not a Date or DateTime.
bool keepsRange(const Call& call, const TimeArgument& argument) {
  const auto& settings = call.context().settings;
  return argument.isWide() && settings && settings->enable_extended_results_for_datetime_functions;
}
DataType dateResult(const Call& call, const TimeArgument& argument) {
  return keepsRange(call, argument) ? TypeId::Date32 : TypeId::Date;
}
DataType timeResult(const Call& call, const TimeArgument& argument) {
  return keepsRange(call, argument) ? argument.timeType() : argument.date_time;
}

/// The functions that give a time round it in the zone in which it will be shown, even if it is stored.
TimeArgument inZoneOfResult(const Call& call, TimeArgument argument) {
  argument.zone = &readingZone(argument.date_time, call.context());
  return argument;
}

/// Minutes count from the Unix epoch, as in ClickHouse, even where the offset is not a multiple of them.
template <UInt32 kMinutes>
Binding bindStartOfMinutes(Call& call) {
  constexpr UInt32 kSeconds = kMinutes * kSecondsPerMinute;
  call.expectCount(1, 2);
  const TimeArgument argument = inZoneOfResult(call, TimeArgument::ofTime(call, 0, 1));
  const TimeZone& zone = *argument.zone;
  return argument.byTime(
      timeResult(call, argument),
      [&zone](Int64 time) { return time - floorModulo(time + zone.offsetAt(time) % kSecondsPerMinute, kSeconds); }, {},
      withOffsets<UInt32>(zone, [](UInt32 time, Int32 offset) {
        return time - std::min(time, secondsInto<kSeconds>(time, offset % kSecondsPerMinute));
      }));
}

Binding bindStartOfHour(Call& call) {
  call.expectCount(1, 2);
  const TimeArgument argument = inZoneOfResult(call, TimeArgument::ofTime(call, 0, 1));
  const DataType result = timeResult(call, argument);
  if (result.id() == TypeId::DateTime && hasWholeHours(*argument.zone)) return bindStartOfMinutes<60>(call);
  return startOfClockSteps(argument, result, kSecondsPerHour);
}

FunctionBinder dayStart(Int32 (*round)(Int32)) {
  return [round](Call& call) {
    call.expectCount(1, 2);
    const TimeArgument argument = TimeArgument::of(call, 0, 1);
    return argument.byDay(dateResult(call, argument), round);
  };
}

FunctionBinder weekDay(Int32 days_after_first) {
  return [=](Call& call) {
    call.expectCount(1, 3);
    const TimeArgument argument = TimeArgument::of(call, 0, 2);
    return argument.byDay(dateResult(call, argument),
                          [=, mode = WeekMode(call)](Int32 day) { return mode.firstDay(day) + days_after_first; });
  };
}

Binding bindStartOfDay(Call& call) {
  call.expectCount(1, 2);
  const TimeArgument argument = inZoneOfResult(call, TimeArgument::of(call, 0, 1));
  return argument.byDay(timeResult(call, argument),
                        [zone = argument.zone](Int32 day) { return zone->startOfDay(day); });
}
}  // namespace

void registerDateRounding(FunctionRegistry& registry) {
  addZoned(registry, "toStartOfYear", "The first day of the year.", dayStart(startOfYear));
  addZoned(registry, "toStartOfISOYear", "The Monday of the first ISO 8601 week of the year.",
           dayStart([](Int32 day) { return mondayOf(dayOf({isoYear(day), 1, 4})); }));
  addZoned(registry, "toStartOfQuarter", "The first day of the quarter.",
           dayStart([](Int32 day) { return startOfMonths(day, 3); }));
  addZoned(registry, "toStartOfMonth", "The first day of the month.",
           dayStart([](Int32 day) { return startOfMonths(day, 1); }));
  addZoned(registry, "toLastDayOfMonth", "The last day of the month.",
           dayStart([](Int32 day) { return dayInMonth(monthNumber(day), 31); }))
      .alias("LAST_DAY")
      .anyCase()
      .alias("LAST_DAY_OF_MONTH")
      .anyCase();
  addZoned(registry, "toMonday", "The Monday that starts the week.", dayStart(mondayOf));
  addZoned(registry, "toStartOfWeek", "The Sunday that starts the week, or in an odd mode the Monday.", weekDay(0));
  addZoned(registry, "toLastDayOfWeek", "The Saturday that ends the week, or in an odd mode the Sunday.", weekDay(6));
  addZoned(registry, "toStartOfDay", "The first moment of the day.", bindStartOfDay);
  addZoned(registry, "toStartOfHour", "The start of the hour.", bindStartOfHour);
  addZoned(registry, "timeSlot", "The start of the half hour.", bindStartOfMinutes<30>);
  addZoned(registry, "toStartOfFifteenMinutes", "The start of the quarter of an hour.", bindStartOfMinutes<15>);
  addZoned(registry, "toStartOfTenMinutes", "The start of the ten minutes.", bindStartOfMinutes<10>);
  addZoned(registry, "toStartOfFiveMinutes", "The start of the five minutes.", bindStartOfMinutes<5>)
      .alias("toStartOfFiveMinute");
  addZoned(registry, "toStartOfMinute", "The start of the minute.", bindStartOfMinutes<1>);
}
}  // namespace stoa
