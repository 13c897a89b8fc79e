// The current time, time zones, Unix timestamps, and dates made from their numbers.
#include "engine/functions/dates/time_argument.h"
#include "engine/functions/dates/zoned_functions.h"
#include "engine/functions/vectorize.h"

namespace stoa {
namespace {
/// The clock is read once for a query, so these are constants.
Binding bindNow(Call& call) {
  call.expectCount(0, 1);
  return makeConstant(Value(call.context().now), dateTimeInZone(call, 0));
}

FunctionBinder daysAgo(Int32 days) {
  return [days](Call& call) {
    call.expectCount(0);
    return makeConstant(Value(clampToDate(call.context().time_zone->dayAt(call.context().now) - days)), TypeId::Date);
  };
}

FunctionBinder zoneName(const TimeZone* FunctionContext::* zone) {
  return [zone](Call& call) {
    call.expectCount(0);
    return makeLiteral(Value((call.context().*zone)->name()));
  };
}

Binding bindZoneOf(Call& call) {
  call.expectCount(1);
  return makeLiteral(Value(TimeArgument::ofDateTime(call, 0, 1).zone->name()));
}

Binding bindToTimeZone(Call& call) {
  call.expectCount(2);
  call.convert(0, TimeArgument::ofDateTime(call, 0, 1).date_time);
  return call[0];
}

Binding bindZoneOffset(Call& call) {
  call.expectCount(1, 2);
  return BoundFunction{
      TypeId::Int32, [zone = TimeArgument::ofDateTime(call, 0, 1).zone](Vectors in, size_t /*rows*/) {
        return Vector::flat(mapWithOffsets<Int32>(in[0], *zone, [](UInt32 /*time*/, Int32 offset) { return offset; }));
      }};
}

Binding bindUnixTimestamp(Call& call) {
  call.expectCount(1, 2);
  // A Date counts from midnight in UTC, whatever the zone.
  if (call.type(0).id() == TypeId::Date) call.convert(0, DataType::dateTime("UTC"));
  if (call.type(0).isString()) call.convert(0, dateTimeInZone(call, 1));
  call.convert(0, TypeId::UInt32);
  return call[0];
}

Binding bindFromUnixTimestamp(Call& call) {
  call.expectCount(1, 3);
  call.expectTypes(call.type(0).isInteger() || call.type(0).isDateOrTime(), "an integer, a Date or a DateTime");
  if (call.type(0).isInteger()) call.convert(0, TypeId::DateTime);
  return call.size() == 1 ? call[0] : call.make("formatDateTime", call.arguments());
}

/// A day beyond the end of its month runs over into the next. Numbers that no calendar has give day 0.
Int32 dayFromNumbers(Int64 year, Int64 month, Int64 day) {
  if (year < 0 || year > 9999 || month < 1 || month > 12 || day < 1 || day > 31) return 0;
  return dayOf({static_cast<Int32>(year), static_cast<Int32>(month), static_cast<Int32>(day)});
}
UInt16 dateOrZero(Int64 day) { return day == clampToDate(day) ? clampToDate(day) : 0; }

void convertNumbers(Call& call, size_t count) {
  for (size_t index = 0; index < count; ++index) {
    call.expectTypes(call.type(index).isNumber(), "numbers");
    call.convert(index, TypeId::Int64);
  }
}

Binding bindMakeDate(Call& call) {
  call.expectCount(2, 3);
  convertNumbers(call, call.size());
  if (call.size() == 3) {
    return BoundFunction{TypeId::Date, kernelOf([](Int64 year, Int64 month, Int64 day) {
                           return dateOrZero(dayFromNumbers(year, month, day));
                         })};
  }
  return BoundFunction{TypeId::Date, kernelOf([](Int64 year, Int64 day) -> UInt16 {
                         if (year < 1970 || year > 9999 || day < 1 || day > 366) return 0;
                         return dateOrZero(dayFromNumbers(year, 1, 1) + day - 1);
                       })};
}

Binding bindMakeDateTime(Call& call) {
  constexpr size_t kNumbers = 6;
  call.expectCount(kNumbers, kNumbers + 1);
  convertNumbers(call, kNumbers);
  const DataType type = dateTimeInZone(call, kNumbers);
  const TimeZone& zone = TimeZone::of(type, *call.context().time_zone);
  return BoundFunction{
      type, kernelOf([&zone](Int64 year, Int64 month, Int64 day, Int64 hour, Int64 minute, Int64 second) -> UInt32 {
        if (std::min({hour, minute, second}) < 0 || std::max({hour, minute, second}) > 99) return 0;
        const Int64 time = hour * kSecondsPerHour + minute * kSecondsPerMinute + second;
        return clampToDateTime(zone.toUnix(secondsOfDay(dayFromNumbers(year, month, day)) + time));
      })};
}
}  // namespace

void registerClockAndZones(FunctionRegistry& registry) {
  addZoned(registry, "now", "When the query began, optionally in a time zone.", bindNow)
      .anyCase()
      .alias("current_timestamp")
      .anyCase();
  addZoned(registry, "today", "The day on which the query began.", daysAgo(0))
      .alias("current_date")
      .anyCase()
      .alias("curdate")
      .anyCase();
  addZoned(registry, "yesterday", "The day before today().", daysAgo(1));
  addZoned(registry, "timezone", "The query's time zone.", zoneName(&FunctionContext::time_zone)).alias("timeZone");
  addZoned(registry, "serverTimezone", "The server's time zone.", zoneName(&FunctionContext::server_time_zone))
      .alias("serverTimeZone");
  addZoned(registry, "timezoneOf", "The time zone of a DateTime.", bindZoneOf).alias("timeZoneOf");
  addZoned(registry, "toTimezone", "The same moment in another time zone.", bindToTimeZone).alias("toTimeZone");
  addZoned(registry, "timezoneOffset", "How many seconds a DateTime's zone is ahead of UTC.", bindZoneOffset)
      .alias("timeZoneOffset");
  addZoned(registry, "toUnixTimestamp", "Seconds since 1970-01-01 00:00:00 UTC.", bindUnixTimestamp);
  addZoned(registry, "fromUnixTimestamp", "The DateTime of a Unix timestamp, or with a format its text.",
           bindFromUnixTimestamp)
      .alias("FROM_UNIXTIME")
      .anyCase();
  addZoned(registry, "makeDate", "The Date of a year, month and day, or of a year and its day.", bindMakeDate)
      .anyCase();
  addZoned(registry, "makeDateTime", "The DateTime of a year, month, day, hour, minute and second.", bindMakeDateTime);
}
}  // namespace stoa
