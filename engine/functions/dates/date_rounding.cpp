// Rounds dates and times down to a unit: toStartOf..., toMonday, toStartOfInterval and date_trunc.
#include "engine/functions/dates/time_argument.h"
#include "engine/functions/dates/time_unit.h"
#include "engine/functions/dates/week_mode.h"
#include "engine/functions/dates/zoned_functions.h"

namespace stoa {
namespace {
/// Longer than all the time that the types hold, and short enough not to overflow.
constexpr Int64 kMaxIntervalCount = Int64{1} << 32;

/// `round(time, offset)` gives a time, and never falls while the offset stays the same.
template <class Round>
BoundFunction roundTimes(const TimeArgument& argument, Round round) {
  const TimeZone& zone = *argument.zone;
  return {
      .result = argument.date_time,
      .kernel = [&zone, round](Vectors in,
                               size_t /*rows*/) { return Vector::flat(mapWithOffsets<UInt32>(in[0], zone, round)); },
      .monotonicity =
          risesBetweenOffsetChanges(zone, [&zone, round](Int64 time) { return round(time, zone.offsetAt(time)); })};
}

/// Minutes count from the Unix epoch, as in ClickHouse, even where the offset is not a multiple of them.
template <UInt32 kMinutes>
Binding bindStartOfMinutes(Call& call) {
  call.expectCount(1, 2);
  return roundTimes(TimeArgument::ofDateTime(call, 0, 1), [](UInt32 time, Int32 offset) {
    return time - std::min(time, secondsInto<kMinutes * kSecondsPerMinute>(time, offset % kSecondsPerMinute));
  });
}

/// Steps of `step` seconds on the wall clock, from midnight. One may have begun before the offset last changed.
BoundFunction startOfClockSteps(const TimeArgument& argument, Int64 step) {
  return roundTimes(argument, [step, zone = argument.zone](UInt32 time, Int32 offset) {
    const Int64 local = Int64{time} + offset;
    const Int64 start = local - timeOfDay(local) % step;
    const bool same_offset = zone->offsetAt(start - offset) == offset;
    return clampToDateTime(same_offset ? start - offset : zone->firstReaching(start));
  });
}

bool hasWholeHours(const TimeZone& zone) {
  const auto periods = zone.periodsBetween(0, kMaxDateTime);
  return std::all_of(periods.begin(), periods.end(),
                     [](const auto& period) { return period.offset % kSecondsPerHour == 0; });
}

Binding bindStartOfHour(Call& call) {
  call.expectCount(1, 2);
  const TimeArgument argument = TimeArgument::ofDateTime(call, 0, 1);
  return hasWholeHours(*argument.zone) ? bindStartOfMinutes<60>(call) : startOfClockSteps(argument, kSecondsPerHour);
}

FunctionBinder dayStart(Int32 (*round)(Int32)) {
  return [round](Call& call) {
    call.expectCount(1, 2);
    return TimeArgument::of(call, 0, 1).byDay(TypeId::Date, round);
  };
}

FunctionBinder weekDay(Int32 days_after_first) {
  return [=](Call& call) {
    call.expectCount(1, 3);
    return TimeArgument::of(call, 0, 2).byDay(TypeId::Date, [=, mode = WeekMode(call)](Int32 day) {
      return mode.firstDay(day) + days_after_first;
    });
  };
}

Binding bindStartOfDay(Call& call) {
  call.expectCount(1, 2);
  const TimeArgument argument = TimeArgument::of(call, 0, 1);
  return argument.byDay(argument.date_time, [zone = argument.zone](Int32 day) { return zone->startOfDay(day); });
}

/// The last of the multiples of `step`, counted from `origin`, that is not after `value`.
Int64 roundDown(Int64 value, Int64 step, Int64 origin = 0) { return value - floorModulo(value - origin, step); }

Int32 startOfMonths(Int32 day, Int64 months, Int32 origin_year = 0) {
  return dayInMonth(static_cast<Int32>(roundDown(monthNumber(day), months, Int64{origin_year} * 12)), 1);
}

/// Days count from 1970, weeks from its first Monday, months and quarters from 1900, and years from the year 0.
Int64 startOfDays(Int32 day, const TimeUnit& unit, Int64 count) {
  constexpr Int32 kFirstMonday = 4;
  if (unit.base == TimeUnit::Base::Month) return startOfMonths(day, count * unit.length, unit.length == 12 ? 0 : 1900);
  return std::max<Int64>(roundDown(day, count * unit.length, unit.length == 7 ? kFirstMonday : 0), -kMaxDate);
}

/// Hours count from local midnight and minutes from the Unix epoch. For seconds it depends on the zone.
BoundFunction startOfSeconds(const TimeArgument& argument, const TimeUnit& unit, Int64 count) {
  const Int64 step = count * unit.length;
  if (unit.length == kSecondsPerHour || (unit.length == 1 && !hasWholeHours(*argument.zone))) {
    return startOfClockSteps(argument, step);
  }
  return roundTimes(argument,
                    [step](UInt32 time, Int32 /*offset*/) { return static_cast<UInt32>(time - time % step); });
}

/// The binder spells `INTERVAL 5 MINUTE` as two arguments: 5, 'minute'.
Binding bindStartOfInterval(Call& call) {
  call.expectCount(3, 4);
  const Int64 count = std::min(call.constantInteger(1), kMaxIntervalCount);
  const TimeUnit& unit = TimeUnit::byName(call.constantString(2));
  if (count <= 0) throw Error(ErrorCode::ARGUMENT_OUT_OF_BOUND, "The interval of {} must be positive", call.name());
  if (unit.base == TimeUnit::Base::Second) return startOfSeconds(TimeArgument::ofDateTime(call, 0, 3), unit, count);
  const TimeArgument argument = TimeArgument::of(call, 0, 3);
  if (argument.is_date) return argument.byDay(TypeId::Date, [=](Int32 day) { return startOfDays(day, unit, count); });
  return argument.byDay(argument.date_time, [=, zone = argument.zone](Int32 day) {
    return zone->startOfDay(static_cast<Int32>(startOfDays(day, unit, count)));
  });
}

Binding bindDateTrunc(Call& call) {
  call.expectCount(2, 3);
  const std::string_view unit = TimeUnit::byName(call.constantString(0)).name;
  const DataType date_time = TimeArgument::of(call, 1, 2).date_time;
  if (unit == "Second") {
    TimeArgument::ofDateTime(call, 1, 2);
    call.convert(1, date_time);
    return call[1];
  }
  const std::string function = unit == "Week" ? "toMonday" : fmt::format("toStartOf{}", unit);
  return call.make(function, {call.arguments().begin() + 1, call.arguments().end()});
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
  addZoned(registry, "toStartOfInterval", "The start of the interval of this length that holds the date or time.",
           bindStartOfInterval);
  addZoned(registry, "dateTrunc", "The start of the second, minute, hour, day, week, month, quarter or year.",
           bindDateTrunc)
      .alias("date_trunc")
      .anyCase();
}
}  // namespace stoa
