// addDays, subtractMonths and their kin, for every unit.
#include "engine/functions/dates/time_shift.h"

#include "common/text/ascii.h"
#include "engine/functions/dates/zoned_functions.h"
#include "engine/functions/vectorize.h"

namespace stoa {
namespace {
using Base = TimeUnit::Base;

DataType shiftedType(const TimeArgument& argument, const TimeUnit& unit) {
  if (unit.base == Base::Nanosecond) return withScale(argument.date_time, std::max(argument.scale, unit.scale()));
  return unit.base == Base::Second ? argument.timeType() : argument.type();
}

Int64 stepOf(const TimeUnit& unit, Int64 ticks) {
  if (unit.base == Base::Nanosecond) return ticks / ticksPerSecond(unit.scale());
  return unit.base == Base::Second ? ticks * unit.length : unit.length;
}

BoundFunction bindShift(Call& call, const TimeUnit& unit, Int64 sign) {
  call.expectCount(2, 3);
  if (call.type(0).isString()) call.convert(0, DataType::dateTime64(3));
  const bool needs_time = call.size() == 3 || unit.base == Base::Nanosecond;
  const TimeArgument argument = needs_time ? TimeArgument::ofTime(call, 0, 2) : TimeArgument::of(call, 0, 2);
  call.expectTypes(call.type(1).isNumber(), "a date or time, and a number");
  call.convert(1, TypeId::Int64);
  const TimeShift shift(argument, unit, sign);
  BoundFunction bound{.result = shift.result(),
                      .kernel =
                          [argument, shift](Vectors in, size_t rows) {
                            const Reader<Int64> counts(in[1]);
                            Buffer<Int64> results(rows);
                            for (size_t row = 0; row < rows; ++row) {
                              results[row] = shift(argument.valueAt(in[0], row), counts[row]);
                            }
                            return narrowTo(shift.result().physical(), std::move(results));
                          },
                      .can_throw = shift.result().id() == TypeId::DateTime64};
  if (call.isConstant(1) && !call.constant(1).isNull()) {
    bound.monotonicity = [shift, count = call.constant(1).as<Int64>()](const Value& low, const Value& high) {
      return shift.rises(low.as<Int64>(), high.as<Int64>(), count) ? Monotonicity::Increasing : Monotonicity::None;
    };
  }
  return bound;
}
}  // namespace

TimeShift::TimeShift(const TimeArgument& argument, const TimeUnit& unit, Int64 sign)
    : argument_(argument),
      base_(unit.base),
      result_(shiftedType(argument, unit)),
      result_ticks_(ticksPerSecond(result_.scale())),
      step_(sign * stepOf(unit, result_ticks_)) {}

Int32 TimeShift::movedDay(Int32 day, Int64 amount) const {
  if (base_ == Base::Day) return static_cast<Int32>(std::clamp<Int64>(day + amount, kMinDate32, kMaxDate32));
  const auto month = static_cast<Int32>(std::clamp<Int64>(monthNumber(day) + amount, 0, monthNumber(kMaxDate32)));
  return dayInMonth(month, civilDate(day).day);
}

Int128 TimeShift::exactly(Int64 value, Int64 count) const {
  if (base_ <= Base::Second) {
    const Int128 amount = Int128{count} * step_;
    if (argument_.is_date) return Int128{argument_.time(value)} * result_ticks_ + amount;
    return (result_ticks_ == argument_.ticks ? value : Int128{value} * (result_ticks_ / argument_.ticks)) + amount;
  }
  const Int64 amount = std::clamp(count, -kMaxDateTime, kMaxDateTime) * step_;
  if (argument_.is_date && base_ == Base::Day) return value + amount;
  const Int64 local = argument_.localTime(value);
  const Int32 day = movedDay(dayOfSeconds(local), amount);
  Int64 moved = argument_.is_date ? day : argument_.zone->toUnix(secondsOfDay(day) + timeOfDay(local));
  if (base_ == Base::Month && !argument_.isWide()) moved = std::max<Int64>(moved, 0);
  return Int128{moved} * result_ticks_ + argument_.fraction(value);
}

Int64 TimeShift::operator()(Int64 value, Int64 count) const {
  const Int128 moved = exactly(value, count);
  return result_.id() == TypeId::DateTime64 ? checkedTicks(moved) : static_cast<Int64>(moved);
}

bool TimeShift::rises(Int64 low, Int64 high, Int64 count) const {
  const Int128 first = exactly(low, count);
  const Int128 last = exactly(high, count);
  // Beyond the calendar, months and days are clamped one by one, each with its own day or time of day.
  constexpr Int32 kFirstDay = kMinDate32 + 32;
  constexpr Int32 kLastDay = kMaxDate32 - 32;
  const auto bound = [&](Int32 day) { return nearestValue(result_, result_.isDate() ? day : secondsOfDay(day)); };
  if (low > high || first > last || first < bound(kFirstDay) || last > bound(kLastDay)) return false;
  if (base_ <= Base::Second || argument_.is_date) return true;
  const Int32 first_day = argument_.day(low);
  const Int32 last_day = argument_.day(high);
  if (first_day < kFirstDay || last_day > kLastDay) return false;
  // The last days of a long month all land on one day of a short one, each with its own time of day.
  if (base_ == Base::Month && first_day != last_day) return false;
  const auto one_offset = [&](Int128 from, Int128 to, Int64 margin) {
    const Int64 start = argument_.time(static_cast<Int64>(from)) - margin;
    return argument_.zone->periodsBetween(start, argument_.time(static_cast<Int64>(to)) + margin).size() == 1;
  };
  return one_offset(low, high, 0) && one_offset(first, last, kSecondsPerDay);
}

void registerDateShifts(FunctionRegistry& registry) {
  for (const TimeUnit& unit : kTimeUnits) {
    const std::string plural = toLowerAscii(unit.name()) + 's';
    addZoned(registry, fmt::format("add{}s", unit.name()), fmt::format("The date or time this many {} later.", plural),
             [&unit](Call& call) { return bindShift(call, unit, 1); });
    addZoned(registry, fmt::format("subtract{}s", unit.name()),
             fmt::format("The date or time this many {} earlier.", plural),
             [&unit](Call& call) { return bindShift(call, unit, -1); });
  }
}
}  // namespace stoa
