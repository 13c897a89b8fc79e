// A block's rows seldom span many days, so a function of the day is computed once for each day and then looked up.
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

Buffer<Int32> localDays(const TimeArgument& argument, const Vector& column) {
  if (argument.is_date) {
    Buffer<Int32> days(column.size());
    std::copy_n(column.data<UInt16>(), column.size(), days.data());
    return days;
  }
  return mapWithOffsets<Int32>(column, *argument.zone, [](UInt32 time, Int32 offset) {
    const Int32 in_day = static_cast<Int32>(time % kSecondsPerDay) + offset;
    return static_cast<Int32>(time / kSecondsPerDay) + (in_day >= kSecondsPerDay ? 1 : 0) - (in_day < 0 ? 1 : 0);
  });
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

DayFunction clampedTo(const DataType& type, DayFunction function) {
  if (!type.isDateOrTime()) return function;
  return [function = std::move(function), max = type.id() == TypeId::Date ? kMaxDate : kMaxDateTime](Int32 day) {
    return std::clamp<Int64>(function(day), 0, max);
  };
}
}  // namespace

DataType dateTimeInZone(const Call& call, size_t index, const DataType& fallback) {
  const std::string name(index < call.size() ? call.constantString(index) : fallback.timeZone());
  return DataType::dateTime(name.empty() ? name : TimeZone::byName(name).name());
}

TimeArgument TimeArgument::of(const Call& call, size_t index, size_t zone_index) {
  const DataType type = call.type(index);
  call.expectTypes(type.isDateOrTime(), fmt::format("a Date or DateTime as argument {}", index + 1));
  const DataType date_time = dateTimeInZone(call, zone_index, type);
  return {type.id() == TypeId::Date, &TimeZone::of(date_time, *call.context().time_zone), date_time};
}

TimeArgument TimeArgument::ofDateTime(const Call& call, size_t index, size_t zone_index) {
  call.expectTypes(call.type(index).id() == TypeId::DateTime, fmt::format("a DateTime as argument {}", index + 1));
  return of(call, index, zone_index);
}

BoundFunction TimeArgument::byDay(const DataType& result, DayFunction function, const DayFunction& cycle) const {
  function = clampedTo(result, std::move(function));
  BoundFunction bound{result, [*this, function, physical = result.physical()](Vectors arguments, size_t /*rows*/) {
                        const Buffer<Int32> days = localDays(*this, arguments[0]);
                        const auto map = [&]<class T> { return mapDays<T>(days, function); };
                        return dispatchWidth(widthOf(physical), map).reinterpret(physical);
                      }};
  const auto on_values = [this](const DayFunction& of_day) -> TimeFunction {
    if (!of_day) return {};
    return [*this, of_day](Int64 value) { return of_day(day(value)); };
  };
  bound.monotonicity =
      risesBetweenOffsetChanges(is_date ? TimeZone::utc() : *zone, on_values(function), on_values(cycle));
  return bound;
}

MonotonicityTest risesBetweenOffsetChanges(const TimeZone& zone, TimeFunction function, TimeFunction cycle) {
  return [&zone, function = std::move(function), cycle = std::move(cycle)](const Value& low, const Value& high) {
    const auto first = low.as<Int64>();
    const auto in_first_cycle = [&](Int64 time) { return !cycle || cycle(time) == cycle(first); };
    if (low > high || !in_first_cycle(high.as<Int64>())) return Monotonicity::None;
    const auto periods = zone.periodsBetween(first, high.as<Int64>());
    const bool rises = std::all_of(periods.begin(), periods.end() - 1, [&](const TimeZone::Period& period) {
      const Int64 change = period.end;
      return in_first_cycle(change - 1) && in_first_cycle(change) && function(change - 1) <= function(change);
    });
    return rises ? Monotonicity::Increasing : Monotonicity::None;
  };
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
