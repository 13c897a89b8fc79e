// Intervals as values. A sum of different units is a tuple, whose intervals are added to a time one after the other.
#include "engine/functions/dates/intervals.h"

#include "common/text/ascii.h"
#include "common/time/time_unit.h"
#include "engine/functions/function_registry.h"

namespace stoa {
namespace {
using Intervals = std::vector<ExpressionPtr>;

bool isInterval(const DataType& type) { return type.id() == TypeId::Interval; }
bool isIntervalTuple(const DataType& type) {
  return type.id() == TypeId::Tuple && !type.children().empty() && std::ranges::all_of(type.children(), isInterval);
}
bool holdsIntervals(const DataType& type) { return isInterval(type) || isIntervalTuple(type); }
bool isMovable(const DataType& type) { return type.isDateOrTime() || type.isString(); }

std::string constructorOf(const DataType& interval) { return "to" + interval.plain().name(); }

ExpressionPtr countOf(const Call& call, const ExpressionPtr& interval) {
  const DataType type = DataType(TypeId::Int64).withNullable(interval->type.isNullable());
  if (interval->isConstant()) return makeConstant(interval->value, type);
  return interval->isCall(constructorOf(interval->type)) ? interval->arguments[0]
                                                         : makeCast(interval, type, call.context());
}
/// An interval in the unit of `other`.
ExpressionPtr intervalLike(const Call& call, const ExpressionPtr& other, const ExpressionPtr& count) {
  return call.make(constructorOf(other->type), {count});
}

/// The fields of a tuple, or a lone interval.
Intervals intervalsOf(const Call& call, size_t index) {
  if (isInterval(call.type(index))) return {call[index]};
  Intervals intervals;
  for (size_t field = 1; field <= call.type(index).children().size(); ++field) {
    intervals.push_back(call.make("tupleElement", {call[index], makeLiteral(Value(field))}));
  }
  return intervals;
}

ExpressionPtr negated(const Call& call, const ExpressionPtr& interval) {
  return intervalLike(call, interval, call.make("negate", {countOf(call, interval)}));
}

/// Moves argument `time` by the intervals of the other. Further arguments are passed on.
ExpressionPtr shifted(Call& call, size_t time, bool adds) {
  ExpressionPtr result = call[time];
  for (const ExpressionPtr& interval : intervalsOf(call, 1 - time)) {
    std::vector<ExpressionPtr> arguments{result, countOf(call, interval)};
    arguments.insert(arguments.end(), call.arguments().begin() + 2, call.arguments().end());
    const std::string_view unit = unitName(interval->type.intervalUnit());
    result = call.make(fmt::format("{}{}s", adds ? "add" : "subtract", unit), std::move(arguments));
  }
  return result;
}

/// The intervals of the first argument and then the second, which joins the last if their unit is the same.
Intervals appended(const Call& call, bool adds) {
  Intervals intervals = intervalsOf(call, 0);
  const ExpressionPtr next = adds ? call[1] : negated(call, call[1]);
  if (intervals.back()->type.plain() == next->type.plain()) {
    const ExpressionPtr sum = call.make("plus", {countOf(call, intervals.back()), countOf(call, next)});
    intervals.back() = intervalLike(call, next, sum);
  } else {
    intervals.push_back(next);
  }
  return intervals;
}

ExpressionPtr bindNegation(const Call& call) {
  Intervals intervals = intervalsOf(call, 0);
  for (ExpressionPtr& interval : intervals) interval = negated(call, interval);
  return isInterval(call.type(0)) ? intervals[0] : call.make("tuple", std::move(intervals));
}

Binding toInterval(Call& call, const TimeUnit& unit) {
  call.expectCount(1);
  const DataType type = DataType::interval(unit.id);
  if (isInterval(call.type(0))) {
    call.convert(0, type);
    return call[0];
  }
  call.expectTypes(call.type(0).isNumber() || call.type(0).isString(), "a number, its text, or an interval");
  call.convert(0, TypeId::Int64);
  return BoundFunction{type, [](Vectors in, size_t /*rows*/) { return in[0]; }};
}

FunctionBinder shiftBy(bool (*accepts)(const DataType&), std::string_view takes, bool adds) {
  return [=](Call& call) {
    call.expectCount(2, 3);
    call.expectTypes(isMovable(call.type(0)) && accepts(call.type(1)), takes);
    return shifted(call, 0, adds);
  };
}

FunctionBinder appendInterval(bool adds) {
  return [adds](Call& call) {
    call.expectCount(2);
    call.expectTypes(holdsIntervals(call.type(0)) && isInterval(call.type(1)),
                     "an interval or a tuple of them, and an interval");
    return call.make("tuple", appended(call, adds));
  };
}
}  // namespace

ExpressionPtr bindIntervalArithmetic(Call& call) {
  if (call.name() == "negate") return call.size() == 1 && holdsIntervals(call.type(0)) ? bindNegation(call) : nullptr;
  if (call.size() != 2) return nullptr;
  const bool adds = call.name() == "plus";
  const DataType left = call.type(0);
  const DataType right = call.type(1);
  if (isMovable(left) && holdsIntervals(right)) return shifted(call, 0, adds);
  if (adds && holdsIntervals(left) && isMovable(right)) return shifted(call, 1, adds);
  if (!holdsIntervals(left) || !isInterval(right)) return nullptr;
  return left == right ? appended(call, adds)[0] : call.make("tuple", appended(call, adds));
}

void registerIntervals(FunctionRegistry& registry) {
  for (const TimeUnit& unit : kTimeUnits) {
    registry.add(fmt::format("toInterval{}", unit.name()),
                 fmt::format("An interval of this many {}s.", toLowerAscii(unit.name())),
                 [&unit](Call& call) { return toInterval(call, unit); });
  }
  registry.add("toInterval", "An interval of this many of the named unit.", [](Call& call) {
    call.expectCount(2);
    return call.make(constructorOf(DataType::interval(TimeUnit::byName(call.constantString(1)).id)), {call[0]});
  });
  constexpr std::string_view kOne = "a date or time, and an interval";
  constexpr std::string_view kSeveral = "a date or time, and a tuple of intervals";
  registry.add("addDate", "The date or time plus an interval.", shiftBy(isInterval, kOne, true)).anyCase();
  registry.add("subDate", "The date or time minus an interval.", shiftBy(isInterval, kOne, false)).anyCase();
  registry.add("addTupleOfIntervals", "The date or time plus each interval in turn.",
               shiftBy(isIntervalTuple, kSeveral, true));
  registry.add("subtractTupleOfIntervals", "The date or time minus each interval in turn.",
               shiftBy(isIntervalTuple, kSeveral, false));
  registry.add("addInterval", "A tuple of intervals with one more.", appendInterval(true));
  registry.add("subtractInterval", "A tuple of intervals with one more, negated.", appendInterval(false));
}
}  // namespace stoa
