// Moves dates and times by a number of units (addDays, subtractMonths), and counts the units between two.
#include "common/text/ascii.h"
#include "engine/functions/dates/time_argument.h"
#include "engine/functions/dates/time_unit.h"
#include "engine/functions/dates/zoned_functions.h"
#include "engine/functions/vectorize.h"

namespace stoa {
namespace {
using Base = TimeUnit::Base;

/// Adds to a Date or DateTime. Days and months keep the time on the wall clock.
struct Shift {
  /// The result before it wraps around to fit its type.
  Int64 operator()(Int64 value, Int64 count) const {
    const Int64 amount = std::clamp(count, -kMaxDateTime, kMaxDateTime) * step;
    if (base == Base::Second) return argument.time(value) + amount;
    if (base == Base::Day) {
      return argument.is_date ? value + amount
                              : argument.zone->toUnix(argument.localTime(value) + amount * kSecondsPerDay);
    }
    constexpr Int64 kLastMonth = 9999 * 12 + 11;
    const Int32 from = argument.day(value);
    const auto month = static_cast<Int32>(std::clamp<Int64>(monthNumber(from) + amount, 0, kLastMonth));
    const Int32 day = dayInMonth(month, civilDate(from).day);
    if (argument.is_date) return std::max(day, 0);
    return std::max<Int64>(argument.zone->toUnix(secondsOfDay(day) + timeOfDay(argument.localTime(value))), 0);
  }

  bool givesDate() const { return argument.is_date && base != Base::Second; }

  bool rises(Int64 low, Int64 high, Int64 count) const {
    const Int64 first = (*this)(low, count);
    const Int64 last = (*this)(high, count);
    if (low > high || first > last || first < 0 || last > (givesDate() ? kMaxDate : kMaxDateTime)) return false;
    if (argument.is_date || base == Base::Second) return true;
    // The last days of a long month all land on one day of a short one, each with its own time of day.
    if (base == Base::Month && argument.day(low) != argument.day(high)) return false;
    return argument.zone->periodsBetween(low, high).size() == 1 &&
           argument.zone->periodsBetween(first - kSecondsPerDay, last + kSecondsPerDay).size() == 1;
  }

  TimeArgument argument;
  Base base;
  Int64 step;  ///< In the base unit; negative to subtract.
};

template <class Result>
Vector shiftRows(const Shift& shift, Vectors arguments, size_t rows) {
  const Reader<Int64> counts(arguments[1]);
  Buffer<Result> results(rows);
  for (size_t row = 0; row < rows; ++row) {
    results[row] = static_cast<Result>(shift(shift.argument.valueAt(arguments[0], row), counts[row]));
  }
  return Vector::flat(std::move(results));
}

BoundFunction bindShift(Call& call, const TimeUnit& unit, Int64 sign) {
  call.expectCount(2, 3);
  if (call.type(0).isString()) {
    throw Error(ErrorCode::NOT_IMPLEMENTED,
                "{} of a String gives DateTime64, which Stoa lacks. Apply toDate or toDateTime first", call.name());
  }
  const Shift shift{call.size() == 3 ? TimeArgument::ofDateTime(call, 0, 2) : TimeArgument::of(call, 0, 2), unit.base,
                    sign * unit.length};
  call.expectTypes(call.type(1).isNumber(), "a date or time, and a number");
  call.convert(1, TypeId::Int64);
  BoundFunction bound{shift.givesDate() ? TypeId::Date : shift.argument.date_time, [shift](Vectors in, size_t rows) {
                        return shift.givesDate() ? shiftRows<UInt16>(shift, in, rows)
                                                 : shiftRows<UInt32>(shift, in, rows);
                      }};
  if (call.isConstant(1) && !call.constant(1).isNull()) {
    bound.monotonicity = [shift, count = call.constant(1).as<Int64>()](const Value& low, const Value& high) {
      return shift.rises(low.as<Int64>(), high.as<Int64>(), count) ? Monotonicity::Increasing : Monotonicity::None;
    };
  }
  return bound;
}

/// A time as the number of the unit that holds it, and how far it is into that.
struct Position {
  Int64 unit;
  Int64 progress;
};

Position positionOf(const TimeArgument& argument, Int64 value, const TimeUnit& unit) {
  const Int64 local = argument.localTime(value);
  if (unit.base == Base::Second) {
    // Hours start where they did in the zone in 1970, so that all are equally long.
    const Int64 steady = argument.time(value) + argument.zone->offsetAt(0);
    return {floorDivide(steady, unit.length), floorModulo(local, unit.length)};
  }
  const Int32 day = dayOfSeconds(local);
  if (unit.base == Base::Day) {
    const Int32 first = unit.length == 7 ? mondayOf(day) : day;
    return {floorDivide(first, unit.length), local - secondsOfDay(first)};
  }
  const Int32 month = monthNumber(day);
  return {month / unit.length, secondsOfDay(month % unit.length * 31 + civilDate(day).day) + timeOfDay(local)};
}

/// How many of the unit make a second, if it is shorter than one; else 0.
Int64 ticksPerSecond(std::string_view unit) {
  constexpr std::string_view kNames[][3] = {{"millisecond", "milliseconds", "ms"},
                                            {"microsecond", "microseconds", "us"},
                                            {"nanosecond", "nanoseconds", "ns"}};
  Int64 ticks = 1;
  for (const auto& names : kNames) {
    ticks *= 1000;
    for (const std::string_view name : names) {
      if (equalsIgnoringCase(unit, name)) return ticks;
    }
  }
  return 0;
}

BoundFunction bindDifference(Call& call, bool whole_units) {
  call.expectCount(3, 4);
  const Int64 ticks = ticksPerSecond(call.constantString(0));
  const TimeUnit& unit = TimeUnit::byName(ticks > 0 ? "second" : call.constantString(0));
  const TimeArgument start = TimeArgument::of(call, 1, 3);
  const TimeArgument end = TimeArgument::of(call, 2, 3);
  return {TypeId::Int64, [=, &unit](Vectors in, size_t rows) {
            Buffer<Int64> results(rows);
            for (size_t row = 0; row < rows; ++row) {
              const Position from = positionOf(start, start.valueAt(in[1], row), unit);
              const Position to = positionOf(end, end.valueAt(in[2], row), unit);
              Int64 count = to.unit - from.unit;
              if (whole_units && count > 0 && to.progress < from.progress) --count;
              if (whole_units && count < 0 && to.progress > from.progress) ++count;
              results[row] = count * std::max<Int64>(ticks, 1);
            }
            return Vector::flat(std::move(results));
          }};
}
}  // namespace

void registerDateArithmetic(FunctionRegistry& registry) {
  for (const TimeUnit& unit : kTimeUnits) {
    addZoned(registry, fmt::format("add{}s", unit.name), "The date or time that is this many of the unit later.",
             [&unit](Call& call) { return bindShift(call, unit, 1); });
    addZoned(registry, fmt::format("subtract{}s", unit.name), "The date or time that is this many of the unit earlier.",
             [&unit](Call& call) { return bindShift(call, unit, -1); });
  }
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
}
}  // namespace stoa
