// What pruning and the fast paths rely on in the date functions and casts.
#include <random>
#include "common/time/time_zone.h"
#include "common/vectors/vector_ops.h"
#include "engine/functions/function.h"
#include "tests/unit/catch.h"

namespace stoa {
namespace {
std::vector<ExpressionPtr> callsOn(const DataType& type, const FunctionContext& context) {
  const ExpressionPtr x = makeColumn(0, "x", type);
  std::vector<ExpressionPtr> calls;
  const auto add = [&](std::string_view function, const std::vector<Value>& constants) {
    std::vector<ExpressionPtr> arguments{x};
    for (const Value& constant : constants) arguments.push_back(makeLiteral(constant));
    calls.push_back(makeCall(function, std::move(arguments), context));
  };
  const auto add_steps = [&](Int64 count, IntervalUnit unit) {
    calls.push_back(makeCall("toStartOfInterval", {x, makeConstant(Value(count), DataType::interval(unit))}, context));
  };
  for (const char* function :
       {"toYear",        "toQuarter",        "toMonth",       "toDayOfMonth",     "toDayOfYear",    "toDayOfWeek",
        "toDaysInMonth", "toWeek",           "toYearWeek",    "toISOWeek",        "toISOYear",      "toYYYYMM",
        "toYYYYMMDD",    "toYYYYMMDDhhmmss", "toStartOfYear", "toStartOfISOYear", "toStartOfMonth", "toLastDayOfMonth",
        "toMonday",      "toStartOfWeek",    "toStartOfDay"}) {
    add(function, {});
  }
  if (type.id() == TypeId::Date || type.id() == TypeId::DateTime) {
    for (const char* function : {"toInt8", "toInt32", "toUInt64", "toFloat32"}) add(function, {});
  }
  for (const char* function : {"addHours", "addDays", "addMonths", "subtractDays", "subtractYears"})
    add(function, {Value(1)});
  for (const IntervalUnit unit : {IntervalUnit::Day, IntervalUnit::Week, IntervalUnit::Month}) add_steps(5, unit);
  add(type.isDate() ? "toDateTime" : "toDate", {});
  if (type.isDate()) return calls;
  for (const char* function : {"toHour", "toMinute", "toSecond", "toStartOfHour", "toStartOfTenMinutes",
                               "toStartOfMinute", "toRelativeHourNum", "toTimeWithFixedDate"})
    add(function, {});
  for (const IntervalUnit unit : {IntervalUnit::Second, IntervalUnit::Minute, IntervalUnit::Hour}) add_steps(7, unit);
  add_steps(2, IntervalUnit::Hour);
  return calls;
}

/// Rising values, a second to years apart, around the ends of Date or DateTime, a change of offset, or anywhere.
std::vector<Value> risingValues(const DataType& type, const TimeZone& zone, std::mt19937_64& random) {
  const Int64 max = type.isDate() ? kMaxDate : kMaxDateTime;
  const auto anywhere = static_cast<Int64>(random() % (max + 1));
  const Int64 centers[] = {0, max, anywhere, std::min(zone.periodAt(anywhere / 3).end, max)};
  const auto ticks = static_cast<Int64>(powerOfTen(type.scale()));
  const Int64 center = centers[std::min<size_t>(random() % 8, 3)] * ticks;
  const Int64 reach = (Int64{2} << random() % (type.isDate() ? 10 : 24)) * ticks;
  const bool is_wide = type.id() == TypeId::Date32 || type.id() == TypeId::DateTime64;
  std::vector<Int64> numbers{center - 1, center};
  while (numbers.size() < 24) numbers.push_back(center - reach + static_cast<Int64>(random() % (2 * reach)));
  std::sort(numbers.begin(), numbers.end());
  std::vector<Value> values;
  values.reserve(numbers.size());
  for (const Int64 number : numbers) values.emplace_back(is_wide ? number : std::clamp<Int64>(number, 0, max));
  return values;
}

std::vector<Value> resultsOf(const Expression& call, std::span<const Value> values) {
  std::vector<Vector> arguments{Vector::fromValues(call.arguments[0]->type, values)};
  for (size_t index = 1; index < call.arguments.size(); ++index) {
    arguments.push_back(Vector::constant(call.arguments[index]->type, call.arguments[index]->value, values.size()));
  }
  const Vector column = applyFunction(*call.function, arguments, values.size());
  std::vector<Value> results;
  results.reserve(values.size());
  for (size_t row = 0; row < values.size(); ++row) results.push_back(column.valueAt(row));
  return results;
}
}  // namespace

TEST_CASE("date functions rise wherever they say so, and give a row the same result in any block") {
  const char* name = GENERATE("UTC", "America/St_Johns", "America/Sao_Paulo", "Australia/Lord_Howe", "Pacific/Apia",
                              "Africa/Monrovia", "Antarctica/Troll");
  const DataType type =
      GENERATE(as<DataType>(), TypeId::Date, TypeId::DateTime, TypeId::Date32, DataType::dateTime64(3));
  const TimeZone& zone = TimeZone::byName(name);
  std::mt19937_64 random(1);
  for (const ExpressionPtr& call : callsOn(type, {.time_zone = &zone})) {
    for (int round = 0; round < 60; ++round) {
      const std::vector<Value> values = risingValues(type, zone, random);
      const std::vector<Value> results = resultsOf(*call, values);
      const size_t row = random() % values.size();
      const bool rises = call->function->monotonicity(values.front(), values.back()) == Monotonicity::Increasing;
      const bool same_alone = resultsOf(*call, {&values[row], 1})[0] == results[row];
      if (same_alone && (!rises || std::is_sorted(results.begin(), results.end()))) continue;
      CAPTURE(name, same_alone, values.front().as<Int64>(), values.back().as<Int64>());
      FAIL_CHECK(toString(*call));
      break;
    }
  }
}

TEST_CASE("a call that uses the query's time zone differs from the same call in another") {
  const ExpressionPtr time = makeColumn(0, "time", TypeId::DateTime);
  const auto day_in = [&](const char* zone) {
    return makeCall("toDate", {time}, {.time_zone = &TimeZone::byName(zone)});
  };
  CHECK(sameExpression(*day_in("UTC"), *day_in("UTC")));
  CHECK_FALSE(sameExpression(*day_in("UTC"), *day_in("Asia/Tokyo")));
}
}  // namespace stoa
