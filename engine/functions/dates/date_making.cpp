// Makes dates and times from their numbers: makeDate, YYYYMMDDToDate, changeYear and their kin.
#include <array>
#include <cmath>
#include "common/text/ascii.h"
#include "engine/functions/dates/time_argument.h"
#include "engine/functions/dates/zoned_functions.h"
#include "engine/functions/vectorize.h"

namespace stoa {
namespace {
/// The year, month, day, hour, minute and second, and then ticks.
using Numbers = std::array<Int64, 7>;
constexpr size_t kDateNumbers = 3;
constexpr size_t kTimeNumbers = 6;
constexpr Int64 kLastYear = 9999;

/// A day beyond the end of its month runs over into the next. Nothing for numbers that no calendar has.
std::optional<Int32> dayFrom(Int64 year, Int64 month, Int64 day) {
  if (year < 0 || year > kLastYear || month < 1 || month > 12 || day < 1 || day > 31) return std::nullopt;
  return dayOf({static_cast<Int32>(year), static_cast<Int32>(month), static_cast<Int32>(day)});
}

/// Fields of the clock run over too, up to 99.
std::optional<Int64> localTimeFrom(const Numbers& numbers) {
  const auto [year, month, day, hour, minute, second, ticks] = numbers;
  const std::optional<Int32> date = dayFrom(year, month, day);
  if (!date || std::min({hour, minute, second}) < 0 || std::max({hour, minute, second}) > 99) return std::nullopt;
  return secondsOfDay(*date) + hour * kSecondsPerHour + minute * kSecondsPerMinute + second;
}

/// Gives a value of one date or time type for any numbers. A date that the type lacks is day 0; a time is the nearest.
class Maker {
 public:
  Maker(DataType type, const TimeZone& zone)
      : type_(std::move(type)), zone_(&zone), ticks_(ticksPerSecond(type_.scale())) {}
  Maker(const Call& call, const DataType& type) : Maker(type, readingZone(type, call.context())) {}

  Int64 operator()(const Numbers& numbers) const {
    const std::optional<Int64> local = localTimeFrom(numbers);
    if (type_.isDate()) return fromDay(local ? dayOfSeconds(*local) : 0);
    if (type_.id() == TypeId::DateTime) {
      return numbers[0] > kLastYear ? kMaxDateTime : local ? clampToDateTime(zone_->toUnix(*local)) : 0;
    }
    // ClickHouse makes these only within the years 1900 to 2299.
    if (numbers[0] > 2299) return fromLocal(secondsOfDay(dayOf({2300, 1, 1})) - 1, ticks_);
    if (!local || numbers[0] < 1900) return fromLocal(secondsOfDay(dayOf({1900, 1, 1})), 0);
    return fromLocal(*local, numbers.back());
  }
  Int64 fromDay(Int64 day) const { return day == nearestValue(type_, day) ? day : 0; }
  Int64 fromLocal(Int64 local, Int64 fraction) const {
    return checkedTicks(Int128{zone_->toUnix(local)} * ticks_ + std::clamp<Int64>(fraction, 0, ticks_ - 1));
  }

  /// The function whose result for a row is `make(arguments, row)`.
  BoundFunction bind(std::function<Int64(Vectors, size_t)> make) const {
    return {.result = type_,
            .kernel =
                [physical = type_.physical(), make = std::move(make)](Vectors in, size_t rows) {
                  Buffer<Int64> results(rows);
                  for (size_t row = 0; row < rows; ++row) results[row] = make(in, row);
                  return narrowTo(physical, std::move(results));
                },
            .can_throw = type_.id() == TypeId::DateTime64};
  }

 private:
  DataType type_;
  const TimeZone* zone_;
  Int64 ticks_;
};

void convertNumbers(Call& call, size_t count, TypeId type = TypeId::Int64) {
  for (size_t index = 0; index < count; ++index) {
    call.expectTypes(call.type(index).isNumber() || call.type(index).isDecimal(), "numbers");
    call.convert(index, type);
  }
}

BoundFunction fromNumbers(Call& call, size_t count, const DataType& type) {
  convertNumbers(call, count);
  const Maker maker(call, type);
  return maker.bind([=](Vectors in, size_t row) {
    Numbers numbers{};
    for (size_t index = 0; index < count; ++index) numbers[index] = Reader<Int64>(in[index])[row];
    return maker(numbers);
  });
}

BoundFunction makeDate(Call& call, TypeId type) {
  call.expectCount(2, kDateNumbers);
  if (call.size() == kDateNumbers) return fromNumbers(call, kDateNumbers, type);
  convertNumbers(call, 2);
  const Maker maker(call, type);
  return maker.bind([maker](Vectors in, size_t row) -> Int64 {
    const std::optional<Int32> first = dayFrom(Reader<Int64>(in[0])[row], 1, 1);
    const Int64 day = Reader<Int64>(in[1])[row];
    return first && day >= 1 && day <= 366 ? maker.fromDay(*first + day - 1) : 0;
  });
}

/// The type that the optional last arguments ask for, from `index` on: a zone, after a scale for a DateTime64.
DataType typeFromArguments(const Call& call, TypeId id, size_t required, size_t index) {
  const size_t optional = id == TypeId::DateTime64 ? 2 : id == TypeId::DateTime ? 1 : 0;
  call.expectCount(required, index + optional);
  if (id != TypeId::DateTime64) return id == TypeId::DateTime ? dateTimeInZone(call, index) : id;
  return withScale(dateTimeInZone(call, index + 1), index < call.size() ? call.constantInteger(index) : 3);
}

BoundFunction makeTime(Call& call, TypeId id) {
  const size_t count = kTimeNumbers + (id == TypeId::DateTime64 ? 1 : 0);
  const DataType type = typeFromArguments(call, id, kTimeNumbers, count);
  return fromNumbers(call, std::min(count, call.size()), type);
}

BoundFunction fromDigits(Call& call, TypeId id) {
  const DataType type = typeFromArguments(call, id, 1, 1);
  convertNumbers(call, 1, TypeId::Float64);
  const Maker maker(call, type);
  const size_t count = type.isDate() ? kDateNumbers : kTimeNumbers;
  return maker.bind([=, ticks = static_cast<Float64>(ticksPerSecond(type.scale()))](Vectors in, size_t row) {
    const Float64 number = Reader<Float64>(in[0])[row];
    const Float64 bounded = number > 0 ? std::min(number, 1e15) : 0;
    auto digits = static_cast<Int64>(bounded);
    Numbers numbers{};
    numbers.back() = std::llround((bounded - std::floor(bounded)) * ticks);
    for (size_t index = count - 1; index > 0; --index, digits /= 100) numbers[index] = digits % 100;
    numbers[0] = digits;
    return maker(numbers);
  });
}

BoundFunction fromDaysSinceYearZero(Call& call, TypeId id) {
  call.expectCount(1);
  call.expectTypes(call.type(0).isInteger(), "an integer");
  call.convert(0, TypeId::Int64);
  BoundFunction bound = Maker(call, id).bind([id](Vectors in, size_t row) {
    const Int64 days = Reader<Int64>(in[0])[row];
    if (days < 0) throw Error(ErrorCode::ARGUMENT_OUT_OF_BOUND, "The days since the year 0 cannot be {}", days);
    return id == TypeId::Date ? days + kMinDate32 : nearestValue(id, days + kMinDate32);
  });
  bound.can_throw = true;
  return bound;
}

/// Sets number `field` of a date or time. A year beyond the calendar gives the type's last value; any other number that
/// no calendar or clock has gives its first.
BoundFunction changeNumber(Call& call, size_t field) {
  call.expectCount(2);
  const TimeArgument argument = TimeArgument::of(call, 0, 2);
  call.expectTypes(call.type(1).isInteger(), "a date or time, and an integer");
  call.convert(1, TypeId::Int64);
  const DataType type = field < kDateNumbers ? argument.type() : argument.timeType();
  const Maker maker(type, *argument.zone);
  return maker.bind([=](Vectors in, size_t row) {
    const Int64 value = argument.valueAt(in[0], row);
    const CivilDate date = civilDate(argument.day(value));
    const UInt32 seconds = timeOfDay(argument.localTime(value));
    Numbers numbers{date.year, date.month, date.day, seconds / kSecondsPerHour, seconds / 60 % 60, seconds % 60};
    numbers[field] = Reader<Int64>(in[1])[row];
    const bool on_clock = numbers[3] < 24 && numbers[4] < 60 && numbers[5] < 60;
    const std::optional<Int64> exact = on_clock ? localTimeFrom(numbers) : std::nullopt;
    const bool is_late = numbers[0] > kLastYear;
    const Int64 local = exact.value_or(is_late ? Instant::kLastSecond : Instant::kFirstSecond);
    if (type.isDate()) return nearestValue(type, dayOfSeconds(local));
    const Int64 time = maker.fromLocal(local, exact ? argument.fraction(value) : is_late ? INT64_MAX : 0);
    return argument.isWide() ? time : clampToDateTime(time);
  });
}

FunctionBinder withType(BoundFunction (*bind)(Call&, TypeId), TypeId id) {
  return [=](Call& call) { return bind(call, id); };
}
}  // namespace

void registerDateMaking(FunctionRegistry& registry) {
  for (const TypeId id : {TypeId::Date, TypeId::Date32}) {
    const std::string_view suffix = id == TypeId::Date ? "" : "32";
    registry
        .add(fmt::format("makeDate{}", suffix),
             fmt::format("The Date{} of a year, month and day, or of a year and its day.", suffix),
             withType(makeDate, id))
        .anyCase();
    registry
        .add(fmt::format("YYYYMMDDToDate{}", suffix), fmt::format("The Date{} that a number's digits spell.", suffix),
             withType(fromDigits, id))
        .anyCase();
    FunctionEntry& from_days = registry.add(fmt::format("fromDaysSinceYearZero{}", suffix),
                                            fmt::format("The Date{} this many days after 0000-01-01.", suffix),
                                            withType(fromDaysSinceYearZero, id));
    if (id == TypeId::Date) from_days.alias("FROM_DAYS").anyCase();
  }
  addZoned(registry, "makeDateTime", "The DateTime of a year, month, day, hour, minute and second, in a time zone.",
           withType(makeTime, TypeId::DateTime))
      .anyCase();
  addZoned(registry, "makeDateTime64", "The DateTime64 of makeDateTime's six numbers and a fraction, scale and zone.",
           withType(makeTime, TypeId::DateTime64))
      .anyCase();
  addZoned(registry, "YYYYMMDDhhmmssToDateTime", "The DateTime that a number's digits spell, in a time zone.",
           withType(fromDigits, TypeId::DateTime))
      .anyCase();
  addZoned(registry, "YYYYMMDDhhmmssToDateTime64",
           "The DateTime64 that a number's digits spell, with a scale and zone.",
           withType(fromDigits, TypeId::DateTime64));
  size_t field = 0;
  for (const std::string_view name : {"Year", "Month", "Day", "Hour", "Minute", "Second"}) {
    addZoned(registry, fmt::format("change{}", name),
             fmt::format("The date or time with another {}.", toLowerAscii(name)),
             [field = field++](Call& call) { return changeNumber(call, field); });
  }
}
}  // namespace stoa
