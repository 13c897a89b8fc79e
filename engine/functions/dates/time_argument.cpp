// A block's rows seldom span many days, so a function of the day is computed once for each day and then looked up.
// They seldom leave the range of DateTime either, so a DateTime64 mostly takes the same 32-bit loops.
#include "engine/functions/dates/time_argument.h"

namespace stoa {
namespace {
template <class T>
std::pair<T, T> extremesOf(std::span<const T> values) {
  T low = values[0];
  T high = values[0];
  for (const T value : values) {
    low = std::min(low, value);
    high = std::max(high, value);
  }
  return {low, high};
}

template <class Result, class Function>
Buffer<Result> mapValues(const TimeArgument& argument, const Vector& column, const Function& function) {
  Buffer<Result> results(column.size());
  for (size_t row = 0; row < results.size(); ++row) results[row] = function(argument.valueAt(column, row));
  return results;
}

/// The argument as a DateTime vector, or no vector if it holds other times. The first day is left out too: rounding
/// down may lead from there to 1969.
Vector asDateTimes(const TimeArgument& argument, const Vector& column) {
  if (argument.id == TypeId::DateTime) return column;
  if (argument.is_date || column.size() == 0) return {};
  const std::span<const Int64> values = column.span<Int64>();
  const auto [first, last] = extremesOf(values);
  if (first / argument.ticks < kSecondsPerDay || last / argument.ticks > kMaxDateTime) return {};
  Buffer<UInt32> times(values.size());
  const auto divide = [&](auto ticks) {
    for (size_t row = 0; row < values.size(); ++row) times[row] = static_cast<UInt64>(values[row]) / ticks;
  };
  // Dividing by a constant is several times faster.
  if (argument.scale == 3) {
    divide(std::integral_constant<UInt64, 1'000>());
  } else if (argument.scale == 6) {
    divide(std::integral_constant<UInt64, 1'000'000>());
  } else if (argument.scale == 9) {
    divide(std::integral_constant<UInt64, kNanosecondsPerSecond>());
  } else {
    divide(static_cast<UInt64>(argument.ticks));
  }
  return Vector::flat(std::move(times));
}

Vector widenTimes(const Vector& times, Int64 ticks) {
  Buffer<Int64> results(times.size());
  const UInt32* seconds = times.data<UInt32>();
  for (size_t row = 0; row < results.size(); ++row) results[row] = seconds[row] * ticks;
  return Vector::flat(std::move(results));
}

Vector localDays(const TimeArgument& argument, const Vector& column) {
  if (argument.id == TypeId::Date) {
    Buffer<Int32> days(column.size());
    std::copy_n(column.data<UInt16>(), column.size(), days.data());
    return Vector::flat(std::move(days));
  }
  const Vector times = asDateTimes(argument, column);
  if (!times) return Vector::flat(mapValues<Int32>(argument, column, [&](Int64 value) { return argument.day(value); }));
  return withOffsets<Int32>(*argument.zone, [](UInt32 time, Int32 offset) {
    const Int32 in_day = static_cast<Int32>(time % kSecondsPerDay) + offset;
    return static_cast<Int32>(time / kSecondsPerDay) + (in_day >= kSecondsPerDay ? 1 : 0) - (in_day < 0 ? 1 : 0);
  })(times);
}

template <class Result>
Vector mapDays(std::span<const Int32> days, const DayFunction& function) {
  Buffer<Result> results(days.size());
  if (days.empty()) return Vector::flat(std::move(results));
  Result* __restrict out = results.data();
  const auto [first, last] = extremesOf(days);
  if (static_cast<size_t>(last - first) >= days.size()) {
    for (size_t row = 0; row < days.size(); ++row) out[row] = static_cast<Result>(function(days[row]));
  } else {
    Buffer<Result> table(last - first + 1);
    for (Int32 day = first; day <= last; ++day) table[day - first] = static_cast<Result>(function(day));
    for (size_t row = 0; row < days.size(); ++row) out[row] = table[days[row] - first];
  }
  return Vector::flat(std::move(results));
}

/// For a function of the Unix time that can only fall where the zone changes its offset, or where `cycle` changes.
bool risesBetween(Int64 first, Int64 last, const TimeZone& zone, const TimeFunction& function,
                  const TimeFunction& cycle) {
  const auto in_first_cycle = [&](Int64 time) { return !cycle || cycle(time) == cycle(first); };
  if (first > last || !in_first_cycle(last)) return false;
  const auto periods = zone.periodsBetween(first, last);
  return std::all_of(periods.begin(), periods.end() - 1, [&](const TimeZone::Period& period) {
    const Int64 change = period.end;
    return in_first_cycle(change - 1) && in_first_cycle(change) && function(change - 1) <= function(change);
  });
}

MonotonicityTest risesUnlessCycling(const TimeArgument& argument, TimeFunction function, TimeFunction cycle) {
  return [argument, function = std::move(function), cycle = std::move(cycle)](const Value& low, const Value& high) {
    const bool rises =
        risesBetween(argument.time(low.as<Int64>()), argument.time(high.as<Int64>()), *argument.zone, function, cycle);
    return rises ? Monotonicity::Increasing : Monotonicity::None;
  };
}
}  // namespace

DataType dateTimeInZone(const Call& call, size_t index, const DataType& fallback) {
  const std::string name(index < call.size() ? call.constantString(index) : fallback.timeZone());
  return DataType::dateTime(name.empty() ? name : TimeZone::byName(name).name());
}

DataType withScale(const DataType& time, Int64 scale) {
  return DataType::dateTime64(scale, std::string(time.timeZone()));
}

bool staysInServerZone(const DataType& type, const FunctionContext& context) {
  return type.isStored() && type.isTime() && context.time_zone != context.server_time_zone;
}

const TimeZone& readingZone(const DataType& type, const FunctionContext& context) {
  return TimeZone::of(type, staysInServerZone(type, context) ? *context.server_time_zone : *context.time_zone);
}

Int64 checkedTicks(Int128 ticks) {
  if (ticks == static_cast<Int64>(ticks)) return static_cast<Int64>(ticks);
  throw Error(ErrorCode::DECIMAL_OVERFLOW, "The time is too far from 1970 for a DateTime64 with so many digits");
}

Int64 nearestValue(const DataType& type, Int64 day_or_time) {
  if (type.id() == TypeId::Date) return clampToDate(day_or_time);
  if (type.id() == TypeId::DateTime) return clampToDateTime(day_or_time);
  if (type.id() == TypeId::Date32) return std::clamp<Int64>(day_or_time, kMinDate32, kMaxDate32);
  if (type.id() != TypeId::DateTime64) return day_or_time;
  return static_cast<Int64>(std::clamp<Int128>(day_or_time * powerOfTen(type.scale()), INT64_MIN, INT64_MAX));
}

Vector narrowTo(PhysicalType type, Buffer<Int64> numbers) {
  if (widthOf(type) == sizeof(Int64)) return Vector::flat(std::move(numbers)).reinterpret(type);
  return dispatchWidth(widthOf(type), [&]<class T> {
    Buffer<T> results(numbers.size());
    std::copy_n(numbers.data(), numbers.size(), results.data());
    return Vector::flat(std::move(results)).reinterpret(type);
  });
}

TimeArgument::TimeArgument(const DataType& type, const TimeZone& time_zone)
    : id(type.id()), is_date(type.isDate()), scale(type.scale()), ticks(ticksPerSecond(scale)), zone(&time_zone) {}

TimeArgument TimeArgument::of(const Call& call, size_t index, size_t zone_index) {
  const DataType type = call.type(index);
  call.expectTypes(type.isDateOrTime(), fmt::format("a date or time as argument {}", index + 1));
  const DataType date_time = dateTimeInZone(call, zone_index, type);
  TimeArgument argument(type,
                        readingZone(type.isTime() && date_time.timeZone().empty() ? type : date_time, call.context()));
  argument.date_time = date_time;
  return argument;
}

TimeArgument TimeArgument::ofTime(const Call& call, size_t index, size_t zone_index) {
  call.expectTypes(call.type(index).isTime(), fmt::format("a DateTime or DateTime64 as argument {}", index + 1));
  return of(call, index, zone_index);
}

DataType TimeArgument::type() const { return is_date ? id : timeType(); }

DataType TimeArgument::timeType() const {
  constexpr int kDefaultScale = 3;
  return isWide() ? withScale(date_time, is_date ? kDefaultScale : scale) : date_time;
}

BoundFunction TimeArgument::byDay(const DataType& result, DayFunction function, const DayFunction& cycle) const {
  if (result.isDateOrTime()) {
    function = [result, exact = std::move(function)](Int32 day) { return nearestValue(result, exact(day)); };
  }
  BoundFunction bound{result, [*this, function, physical = result.physical()](Vectors arguments, size_t /*rows*/) {
                        const Vector days = localDays(*this, arguments[0]);
                        const auto map = [&]<class T> { return mapDays<T>(days.span<Int32>(), function); };
                        return dispatchWidth(widthOf(physical), map).reinterpret(physical);
                      }};
  TimeArgument steady = *this;
  if (is_date) steady.zone = &TimeZone::utc();
  const auto on_times = [zone = steady.zone](const DayFunction& of_day) -> TimeFunction {
    if (!of_day) return {};
    return [zone, of_day](Int64 time) { return of_day(std::clamp(zone->dayAt(time), kMinDate32, kMaxDate32)); };
  };
  bound.monotonicity = risesUnlessCycling(steady, on_times(function), on_times(cycle));
  return bound;
}

BoundFunction TimeArgument::byTime(const DataType& result, TimeFunction function, TimeFunction cycle,
                                   DateTimeKernel fast) const {
  BoundFunction bound =
      byValue(result, [*this, result, function](Int64 value) { return nearestValue(result, function(time(value))); });
  bound.monotonicity = risesUnlessCycling(*this, std::move(function), std::move(cycle));
  if (!fast) return bound;
  bound.kernel = [*this, result, fast = std::move(fast), plain = std::move(bound.kernel)](Vectors in, size_t rows) {
    const Vector times = asDateTimes(*this, in[0]);
    if (!times) return plain(in, rows);
    return result.id() == TypeId::DateTime64 ? widenTimes(fast(times), ticksPerSecond(result.scale())) : fast(times);
  };
  return bound;
}

BoundFunction TimeArgument::byValue(const DataType& result, TimeFunction function) const {
  return {result, [*this, physical = result.physical(), function = std::move(function)](Vectors in, size_t /*rows*/) {
            return narrowTo(physical, mapValues<Int64>(*this, in[0], function));
          }};
}

bool hasWholeHours(const TimeZone& zone) {
  const auto periods = zone.periodsBetween(0, kMaxDateTime);
  return std::all_of(periods.begin(), periods.end(),
                     [](const auto& period) { return period.offset % kSecondsPerHour == 0; });
}

std::optional<Int32> sharedOffset(std::span<const UInt32> times, const TimeZone& zone) {
  std::span<const TimeZone::Period> periods = zone.periodsBetween(0, kMaxDateTime);
  if (periods.size() > 1 && !times.empty()) {
    const auto [first, last] = extremesOf(times);
    periods = zone.periodsBetween(first, last);
  }
  return periods.size() == 1 ? std::optional(periods[0].offset) : std::nullopt;
}
}  // namespace stoa
