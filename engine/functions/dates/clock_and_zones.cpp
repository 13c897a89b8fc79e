// The current time, time zones and Unix timestamps.
#include <chrono>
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

/// The type of now64([scale[, zone]]).
DataType clockType(const Call& call) {
  call.expectCount(0, 2);
  return withScale(dateTimeInZone(call, 1), call.size() > 0 ? call.constantInteger(0) : 3);
}

Value clockValue(Int64 nanoseconds, const DataType& type) {
  const Int64 ticks = nanoseconds / (kNanosecondsPerSecond / ticksPerSecond(type.scale()));
  return type.id() == TypeId::DateTime ? Value(clampToDateTime(ticks)) : Value(ticks);
}

Binding bindNow64(Call& call) {
  const DataType type = clockType(call);
  return makeConstant(clockValue(call.context().now * kNanosecondsPerSecond + call.context().now_nanoseconds, type),
                      type);
}

BoundFunction readClock(const DataType& type) {
  return {.result = type,
          .kernel =
              [type](Vectors /*in*/, size_t rows) {
                const std::chrono::nanoseconds now = std::chrono::system_clock::now().time_since_epoch();
                return Vector::constant(type, clockValue(now.count(), type), rows);
              },
          .deterministic = false};
}

Binding bindNowInBlock(Call& call) {
  call.expectCount(0, 1);
  return readClock(dateTimeInZone(call, 0));
}

Binding bindUtcNow(Call& call) {
  call.expectCount(0);
  return makeConstant(Value(call.context().now), DataType::dateTime("UTC"));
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
  return makeLiteral(Value(TimeArgument::ofTime(call, 0, 1).zone->name()));
}

Binding bindToTimeZone(Call& call) {
  call.expectCount(2);
  call.convert(0, TimeArgument::ofTime(call, 0, 1).type());
  return call[0];
}

Binding bindZoneOffset(Call& call) {
  call.expectCount(1, 2);
  const TimeArgument argument = TimeArgument::ofTime(call, 0, 1);
  const TimeZone& zone = *argument.zone;
  return argument.byTime(
      TypeId::Int32, [&zone](Int64 time) { return zone.offsetAt(time); }, {},
      withOffsets<Int32>(zone, [](UInt32 /*time*/, Int32 offset) { return offset; }));
}

/// Adds or subtracts the offset of the zone that the second argument names.
FunctionBinder movedByOffset(Int64 sign) {
  return [sign](Call& call) {
    call.expectCount(2);
    call.expectTypes(call.type(0).timeZone().empty(), "a time that names no zone, and a zone");
    const TimeArgument argument = TimeArgument::ofTime(call, 0, 1);
    return argument.byValue(call.type(0).asStored(false), [=](Int64 value) {
      const Int128 moved = Int128{value} + sign * argument.zone->offsetAt(argument.time(value)) * argument.ticks;
      const auto nearest = static_cast<Int64>(std::clamp<Int128>(moved, INT64_MIN, INT64_MAX));
      return argument.isWide() ? nearest : clampToDateTime(nearest);
    });
  };
}

Binding bindUnixTimestamp(Call& call) {
  call.expectCount(1, 2);
  // A date counts from midnight in UTC, whatever the zone.
  if (call.type(0).id() == TypeId::Date32) {
    return BoundFunction{TypeId::UInt32, kernelOf([](Int32 day) { return static_cast<UInt32>(secondsOfDay(day)); })};
  }
  if (call.type(0).id() == TypeId::Date) call.convert(0, DataType::dateTime("UTC"));
  if (call.type(0).isString()) call.convert(0, dateTimeInZone(call, 1));
  call.convert(0, TypeId::UInt32);
  return call[0];
}

BoundFunction toTicks(const Call& call, int scale) {
  call.expectCount(1);
  call.expectTypes(call.type(0).id() == TypeId::DateTime64, "a DateTime64");
  const int more_digits = scale - call.type(0).scale();
  const Int64 factor = ticksPerSecond(std::abs(more_digits));
  const auto rescale = [=](Int64 value) {
    if (more_digits == 0) return value;
    return more_digits < 0 ? value / factor : checkedTicks(Int128{value} * factor);
  };
  return {TypeId::Int64, kernelOf(rescale), more_digits > 0, alwaysIncreasing};
}

BoundFunction fromTicks(Call& call, int scale) {
  call.expectCount(1, 2);
  call.expectTypes(call.type(0).isInteger(), "an integer and a time zone");
  call.convert(0, TypeId::Int64);
  return {.result = withScale(dateTimeInZone(call, 1), scale),
          .kernel = [](Vectors in, size_t /*rows*/) { return in[0]; },
          .monotonicity = alwaysIncreasing};
}

FunctionBinder fromUnixTimestamp(std::string_view formatter) {
  return [formatter](Call& call) {
    call.expectCount(1, 3);
    call.expectTypes(call.type(0).isInteger() || call.type(0).isDateOrTime(), "an integer, a date or a time");
    if (call.type(0).isInteger()) call.convert(0, TypeId::DateTime);
    return call.size() == 1 ? call[0] : call.make(formatter, call.arguments());
  };
}

void registerUnixTimestamps(FunctionRegistry& registry) {
  addZoned(registry, "toUnixTimestamp", "Seconds since 1970-01-01 00:00:00 UTC.", bindUnixTimestamp);
  registry
      .add("fromUnixTimestamp", "The DateTime of a Unix timestamp, or with a format its text.",
           fromUnixTimestamp("formatDateTime"))
      .alias("FROM_UNIXTIME")
      .anyCase();
  registry.add("fromUnixTimestampInJodaSyntax", "fromUnixTimestamp with a format of Joda-Time.",
               fromUnixTimestamp("formatDateTimeInJodaSyntax"));
  struct Precision {
    std::string_view suffix;
    std::string_view unit;
    int scale;
  };
  for (const Precision& each : {Precision{"Second", "seconds", 0}, Precision{"Milli", "milliseconds", 3},
                                Precision{"Micro", "microseconds", 6}, Precision{"Nano", "nanoseconds", 9}}) {
    registry.add(fmt::format("toUnixTimestamp64{}", each.suffix),
                 fmt::format("The {} from 1970-01-01 00:00:00 UTC to a DateTime64.", each.unit),
                 [scale = each.scale](Call& call) { return toTicks(call, scale); });
    registry.add(fmt::format("fromUnixTimestamp64{}", each.suffix),
                 fmt::format("The DateTime64 this many {} after 1970-01-01 00:00:00 UTC.", each.unit),
                 [scale = each.scale](Call& call) { return fromTicks(call, scale); });
  }
}
}  // namespace

void registerClockAndZones(FunctionRegistry& registry) {
  addZoned(registry, "now", "When the query began, optionally in a time zone.", bindNow)
      .anyCase()
      .alias("current_timestamp")
      .anyCase()
      .alias("localtimestamp")
      .anyCase();
  registry.add("now64", "When the query began, with this many digits after the point (3), in a time zone.", bindNow64)
      .anyCase();
  registry.add("UTCTimestamp", "When the query began, in UTC.", bindUtcNow).anyCase().alias("UTC_timestamp").anyCase();
  registry.add("nowInBlock", "When each block of rows is computed.", bindNowInBlock);
  registry.add("nowInBlock64", "nowInBlock as a DateTime64.", [](Call& call) { return readClock(clockType(call)); });
  addZoned(registry, "today", "The day on which the query began.", daysAgo(0))
      .alias("current_date")
      .anyCase()
      .alias("curdate")
      .anyCase();
  addZoned(registry, "yesterday", "The day before today().", daysAgo(1));
  addZoned(registry, "timezone", "The query's time zone.", zoneName(&FunctionContext::time_zone))
      .anyCase()
      .alias("timeZone")
      .alias("current_timezone")
      .anyCase();
  addZoned(registry, "serverTimezone", "The server's time zone.", zoneName(&FunctionContext::server_time_zone))
      .alias("serverTimeZone");
  addZoned(registry, "timezoneOf", "The time zone of a DateTime.", bindZoneOf).alias("timeZoneOf");
  addZoned(registry, "toTimezone", "The same moment in another time zone.", bindToTimeZone).alias("toTimeZone");
  addZoned(registry, "timezoneOffset", "How many seconds a DateTime's zone is ahead of UTC.", bindZoneOffset)
      .alias("timeZoneOffset");
  registry.add("toUTCTimestamp", "The time minus a zone's offset from UTC.", movedByOffset(-1))
      .alias("to_utc_timestamp")
      .anyCase();
  registry.add("fromUTCTimestamp", "The time plus a zone's offset from UTC.", movedByOffset(1))
      .alias("from_utc_timestamp")
      .anyCase();
  registerUnixTimestamps(registry);
}
}  // namespace stoa
