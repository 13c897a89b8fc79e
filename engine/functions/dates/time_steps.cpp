// Cuts time into steps of any length: toStartOfInterval, dateTrunc, timeSlots, and the starts of parts of a second.
#include "engine/functions/dates/time_steps.h"

#include "common/text/ascii.h"
#include "engine/functions/dates/time_shift.h"
#include "engine/functions/dates/zoned_functions.h"
#include "engine/functions/vectorize.h"

namespace stoa {
namespace {
using Base = TimeUnit::Base;

/// `count` of `unit`.
struct Step {
  const TimeUnit& unit;
  Int64 count;

  /// In the unit's base. At most so long that it holds all the time that the types do, and does not overflow.
  Int64 length() const {
    const Int64 max_count = unit.base == Base::Nanosecond ? INT64_MAX / unit.length : Int64{1} << 40;
    return std::min(count, max_count) * unit.length;
  }
};

/// The last of the multiples of `step`, counted from `origin`, that is not after `value`.
Int64 roundDown(Int64 value, Int64 step, Int64 origin = 0) { return value - floorModulo(value - origin, step); }

Int128 roundDownWide(Int128 value, Int128 step) { return value - (value % step + step) % step; }

/// Days count from 1970, weeks from its first Monday, months and quarters from 1900, and years from the year 0.
Int32 startOfDays(Int32 day, const Step& step) {
  constexpr Int32 kFirstMonday = 4;
  const IntervalUnit unit = step.unit.id;
  if (step.unit.base == Base::Month) return startOfMonths(day, step.length(), unit == IntervalUnit::Year ? 0 : 1900);
  const Int64 start = roundDown(day, step.length(), unit == IntervalUnit::Week ? kFirstMonday : 0);
  return static_cast<Int32>(std::max<Int64>(start, kMinDate32));
}

/// Hours count from local midnight and minutes from the Unix epoch. For seconds it depends on the zone.
BoundFunction startOfSeconds(const TimeArgument& argument, const DataType& result, const Step& step) {
  const Int64 seconds = step.length();
  if (step.unit.id == IntervalUnit::Hour || (step.unit.id == IntervalUnit::Second && !hasWholeHours(*argument.zone))) {
    return startOfClockSteps(argument, result, seconds);
  }
  const auto round = [narrow = clampToDateTime(seconds)](UInt32 time, Int32 /*offset*/) {
    return time - time % narrow;
  };
  return argument.byTime(
      result, [seconds](Int64 time) { return roundDown(time, seconds); }, {},
      seconds > kMaxDateTime ? DateTimeKernel() : withOffsets<UInt32>(TimeZone::utc(), round));
}

/// Rounds a DateTime64 to multiples of `nanoseconds`, which the result's ticks must divide.
BoundFunction startOfTicks(const TimeArgument& argument, const DataType& result, Int64 nanoseconds) {
  const Int64 ticks = ticksPerSecond(result.scale());
  const Int64 step = nanoseconds / (kNanosecondsPerSecond / ticks);
  BoundFunction bound = argument.byValue(result, [=](Int64 value) {
    if (ticks == argument.ticks && value >= 0) return value - value % step;
    return checkedTicks(roundDownWide(Int128{value} * ticks, Int128{step} * argument.ticks) / argument.ticks);
  });
  bound.can_throw = true;
  bound.monotonicity = alwaysIncreasing;
  return bound;
}

BoundFunction startOfSteps(const TimeArgument& argument, const DataType& result, const Step& step) {
  if (step.unit.base == Base::Nanosecond) return startOfTicks(argument, result, step.length());
  if (step.unit.base == Base::Second) return startOfSeconds(argument, result, step);
  if (result.isDate()) return argument.byDay(result, [step](Int32 day) { return startOfDays(day, step); });
  return argument.byDay(result,
                        [step, zone = argument.zone](Int32 day) { return zone->startOfDay(startOfDays(day, step)); });
}

/// How many of the unit lie between two values, or one more.
Int128 unitsBetween(const TimeArgument& argument, Int64 from, Int64 to, const TimeUnit& unit) {
  if (unit.base == Base::Month) return (monthNumber(argument.day(to)) - monthNumber(argument.day(from))) / unit.length;
  if (unit.base == Base::Day) return (argument.day(to) - argument.day(from)) / unit.length;
  const Int128 nanoseconds = (Int128{to} - from) * (kNanosecondsPerSecond / argument.ticks);
  return nanoseconds / unit.length / (unit.base == Base::Second ? kNanosecondsPerSecond : 1);
}

/// Steps from the third argument. Those of hours start anew every 24, as they do without an origin.
BoundFunction startOfStepsFromOrigin(const Call& call, const TimeArgument& argument, const Step& step) {
  call.expectTypes(
      call.type(2).id() == argument.id && call.type(2).scale() == argument.scale && !call.constant(2).isNull(),
      "an origin of the same type as its first argument");
  const TimeShift shift(argument, step.unit);
  BoundFunction bound = argument.byValue(shift.result(), [=, origin = call.constant(2).as<Int64>()](Int64 value) {
    if (value < origin) throw Error(ErrorCode::BAD_ARGUMENTS, "The origin of toStartOfInterval is after the time");
    const Int64 units = checkedTicks(unitsBetween(argument, origin, value, step.unit));
    const Int64 whole = units - (step.unit.id == IntervalUnit::Hour ? units % 24 : units) % step.count;
    const Int64 start = shift(origin, whole);
    return step.unit.base >= Base::Day && start > value && whole > 0 ? shift(origin, whole - step.count) : start;
  });
  bound.can_throw = true;
  return bound;
}

/// Argument `index`, of a type that has the unit.
TimeArgument argumentWith(const TimeUnit& unit, const Call& call, size_t index, size_t zone_index) {
  if (unit.base == Base::Nanosecond) {
    call.expectTypes(call.type(index).id() == TypeId::DateTime64, "a DateTime64 for parts of a second");
  }
  return unit.base == Base::Second ? TimeArgument::ofTime(call, index, zone_index)
                                   : TimeArgument::of(call, index, zone_index);
}

Binding bindStartOfInterval(Call& call) {
  call.expectCount(2, 4);
  call.expectTypes(call.type(1).id() == TypeId::Interval && !call.constant(1).isNull(), "an interval as argument 2");
  const Step step{TimeUnit::of(call.type(1).intervalUnit()), call.constant(1).as<Int64>()};
  if (step.count <= 0)
    throw Error(ErrorCode::ARGUMENT_OUT_OF_BOUND, "The interval of {} must be positive", call.name());
  const bool has_origin = call.size() == 4 || (call.size() == 3 && !call.type(2).isString());
  const TimeArgument argument = argumentWith(step.unit, call, 0, has_origin ? 3 : 2);
  if (has_origin) return startOfStepsFromOrigin(call, argument, step);
  return startOfSteps(argument, TimeShift(argument, step.unit).result(), step);
}

Binding bindDateTrunc(Call& call) {
  call.expectCount(2, 3);
  const TimeUnit& unit = TimeUnit::byName(call.constantString(0));
  const TimeArgument argument = argumentWith(unit, call, 1, 2);
  const bool gives_date = unit.id > IntervalUnit::Day;
  if (!argument.isWide() && !staysInServerZone(call.type(1), call.context()) && unit.id > IntervalUnit::Second) {
    // The same expression as a table's key may have, and a faster loop.
    const std::string function = unit.id == IntervalUnit::Week ? "toMonday" : fmt::format("toStartOf{}", unit.name());
    return call.make(function, {call.arguments().begin() + 1, call.arguments().end()});
  }
  std::swap(call.arguments()[0], call.arguments()[1]);
  const DataType date = argument.isWide() ? TypeId::Date32 : TypeId::Date;
  const DataType time = argument.isWide() ? withScale(argument.date_time, unit.scale()) : argument.date_time;
  return startOfSteps(argument, gives_date ? date : time, {unit, 1});
}

Binding bindStartOfSecondOrLess(const Call& call, const TimeUnit& unit) {
  call.expectCount(1, 2);
  call.expectTypes(call.type(0).id() == TypeId::DateTime64, "a DateTime64 and a time zone");
  const TimeArgument argument = TimeArgument::of(call, 0, 1);
  return startOfTicks(argument, withScale(argument.date_time, std::max(argument.scale, unit.scale())),
                      kNanosecondsPerSecond / ticksPerSecond(unit.scale()));
}

/// For starts, durations and sizes in the same ticks.
Vector listSlots(const TimeArgument& argument, Vectors in, size_t rows) {
  const Reader<Int64> durations(in[1]);
  const Reader<Int64> sizes(in[2]);
  Buffer<ListRef> lists(rows);
  Buffer<Int64> slots;
  for (size_t row = 0; row < rows; ++row) {
    const Int64 size = sizes[row];
    if (size <= 0) throw Error(ErrorCode::ILLEGAL_COLUMN, "The size of the slots of timeSlots must be positive");
    const Int128 start = argument.valueAt(in[0], row);
    const Int128 first = roundDownWide(start, size);
    const Int128 count = durations[row] < 0 ? 0 : (start + durations[row] - first) / size + 1;
    checkElementCount(slots.size() + static_cast<size_t>(count));
    lists[row] = {static_cast<UInt32>(slots.size()), static_cast<UInt32>(count)};
    for (Int64 slot = 0; slot < count; ++slot) slots.append(checkedTicks(first + Int128{slot} * size));
  }
  return Vector::list(std::move(lists), narrowTo(in[0].type(), std::move(slots)));
}

Binding bindTimeSlots(Call& call) {
  constexpr UInt32 kHalfHour = 30 * kSecondsPerMinute;
  call.expectCount(2, 3);
  if (call.size() == 2) call.arguments().push_back(makeLiteral(Value(kHalfHour)));
  const bool is_wide = call.type(0).id() == TypeId::DateTime64;
  const auto is_seconds = [&](const DataType& type) { return type.isInteger() || (is_wide && type.isDecimal()); };
  call.expectTypes(call.type(0).isTime() && is_seconds(call.type(1)) && is_seconds(call.type(2)),
                   "a time, and a duration and a size in seconds");
  const int scale = std::max({call.type(0).scale(), call.type(1).scale(), call.type(2).scale()});
  if (is_wide) call.convert(0, withScale(call.type(0), scale));
  for (const size_t index : {1, 2}) call.convert(index, is_wide ? DataType::decimal(18, scale) : TypeId::Int64);
  const TimeArgument argument = TimeArgument::of(call, 0, 3);
  return BoundFunction{.result = DataType::array(argument.type()),
                       .kernel = [argument](Vectors in, size_t rows) { return listSlots(argument, in, rows); },
                       .can_throw = true};
}
}  // namespace

Int32 startOfMonths(Int32 day, Int64 months, Int32 origin_year) {
  const Int64 month = roundDown(monthNumber(day), months, Int64{origin_year} * 12);
  return dayInMonth(static_cast<Int32>(std::max<Int64>(month, 0)), 1);
}

BoundFunction startOfClockSteps(const TimeArgument& argument, const DataType& result, Int64 step) {
  const TimeZone& zone = *argument.zone;
  const auto round = [step, &zone](Int64 time, Int32 offset) {
    const Int64 local = time + offset;
    const Int64 start = local - timeOfDay(local) % step;
    // The step may have begun before the offset last changed.
    return zone.offsetAt(start - offset) == offset ? start - offset : zone.firstReaching(start);
  };
  return argument.byTime(
      result, [round, &zone](Int64 time) { return round(time, zone.offsetAt(time)); }, {},
      withOffsets<UInt32>(zone, [round](UInt32 time, Int32 offset) { return clampToDateTime(round(time, offset)); }));
}

void registerTimeSteps(FunctionRegistry& registry) {
  addZoned(registry, "toStartOfInterval",
           "The start of the interval of this length that holds the date or time, optionally counted from an origin.",
           bindStartOfInterval)
      .alias("date_bin")
      .anyCase()
      .alias("time_bucket")
      .anyCase();
  addZoned(registry, "dateTrunc", "The start of the named unit, from 'nanosecond' to 'year'.", bindDateTrunc)
      .alias("date_trunc")
      .anyCase();
  for (const TimeUnit& unit : kTimeUnits) {
    if (unit.id > IntervalUnit::Second) break;
    addZoned(registry, fmt::format("toStartOf{}", unit.name()),
             fmt::format("The start of the {}, of a DateTime64.", toLowerAscii(unit.name())),
             [&unit](Call& call) { return bindStartOfSecondOrLess(call, unit); });
  }
  registry.add("timeSlots", "The starts of the slots of this many seconds (1800) that a time and a duration touch.",
               bindTimeSlots);
}
}  // namespace stoa
