// Counts the units between two dates or times: dateDiff, age and timeDiff.
#include "common/time/time_unit.h"
#include "engine/functions/dates/time_argument.h"
#include "engine/functions/dates/zoned_functions.h"

namespace stoa {
namespace {
using Base = TimeUnit::Base;

/// A time as the number of the unit that holds it, and how far it is into that.
struct Position {
  Int64 unit;
  Int64 progress;
};

/// With the progress in seconds. Hours start `phase` seconds before those of UTC.
Position positionOfSecond(const TimeArgument& argument, Int64 value, const TimeUnit& unit, Int32 phase) {
  if (unit.base == Base::Second) {
    const Int64 steady = argument.time(value) + phase;
    return {floorDivide(steady, unit.length), floorModulo(steady, unit.length)};
  }
  const Int64 local = argument.localTime(value);
  const Int32 day = dayOfSeconds(local);
  if (unit.base == Base::Day) {
    const Int32 first = unit.id == IntervalUnit::Week ? mondayOf(day) : day;
    return {floorDivide(first, unit.length), local - secondsOfDay(first)};
  }
  const Int32 month = monthNumber(day);
  return {month / unit.length, secondsOfDay(month % unit.length * 31 + civilDate(day).day) + timeOfDay(local)};
}

/// With the progress in nanoseconds. The number of a short unit may wrap around.
Position positionOf(const TimeArgument& argument, Int64 value, const TimeUnit& unit, Int32 phase) {
  const Int64 nanoseconds = argument.nanoseconds(value);
  if (unit.base == Base::Nanosecond) {
    const UInt64 whole = static_cast<UInt64>(argument.time(value)) * (kNanosecondsPerSecond / unit.length);
    return {static_cast<Int64>(whole + nanoseconds / unit.length), nanoseconds % unit.length};
  }
  const Position position = positionOfSecond(argument, value, unit, phase);
  return {position.unit, position.progress * kNanosecondsPerSecond + nanoseconds};
}

BoundFunction bindDifference(Call& call, bool whole_units) {
  call.expectCount(3, 4);
  const TimeUnit& unit = TimeUnit::byName(call.constantString(0));
  const TimeArgument start = TimeArgument::of(call, 1, 3);
  const TimeArgument end = TimeArgument::of(call, 2, 3);
  if (unit.base <= Base::Second && (start.is_date || end.is_date)) dependOnQueryZone(call);
  // Hours start where they did in the zone in 1970, so that all are equally long.
  const Int32 phase = start.zone->offsetAt(0);
  return {TypeId::Int64, [=, &unit](Vectors in, size_t rows) {
            Buffer<Int64> results(rows);
            for (size_t row = 0; row < rows; ++row) {
              const Position from = positionOf(start, start.valueAt(in[1], row), unit, phase);
              const Position to = positionOf(end, end.valueAt(in[2], row), unit, phase);
              auto count = static_cast<Int64>(static_cast<UInt64>(to.unit) - from.unit);
              if (whole_units && count > 0 && to.progress < from.progress) --count;
              if (whole_units && count < 0 && to.progress > from.progress) ++count;
              results[row] = count;
            }
            return Vector::flat(std::move(results));
          }};
}

Binding bindTimeDiff(Call& call) {
  call.expectCount(2);
  call.expectTypes(call.type(0).isDateOrTime() && call.type(1).isDateOrTime(), "two dates or times");
  return call.make("dateDiff", {makeLiteral(Value("second")), call[0], call[1]});
}
}  // namespace

void registerDateDifferences(FunctionRegistry& registry) {
  addZoned(registry, "dateDiff", "How many boundaries of the unit lie between two dates or times.",
           [](Call& call) { return bindDifference(call, false); })
      .anyCase()
      .alias("date_diff")
      .anyCase()
      .alias("timestampDiff")
      .anyCase()
      .alias("timestamp_diff")
      .anyCase();
  addZoned(registry, "age", "How many whole units lie between two dates or times.", [](Call& call) {
    return bindDifference(call, true);
  }).anyCase();
  registry.add("timeDiff", "The seconds from the first date or time to the second.", bindTimeDiff).anyCase();
}
}  // namespace stoa
