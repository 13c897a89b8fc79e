// Each step is first estimated in floats, which never wrap. Its error is days, and the margin is a year.
#include "engine/catalog/lasting_times.h"
#include <algorithm>
#include "common/time/time_unit.h"
#include "engine/binder/binder.h"

namespace stoa {
namespace {
constexpr Float64 kStartOf2105 = 4'260'211'200;
constexpr UInt32 kStartOf2106 = 4'291'747'200;

Float64 meanSeconds(const TimeUnit& unit) {
  constexpr Float64 kOfBase[] = {1e-9, 1, kSecondsPerDay, 365.2425 / 12 * kSecondsPerDay};
  return kOfBase[static_cast<size_t>(unit.base)] * unit.length;
}

/// How far a call such as addDays(time, count) moves for each of its count. 0 for any other call.
Float64 stepSeconds(const Expression& call) {
  for (const TimeUnit& unit : kTimeUnits) {
    if (call.name == fmt::format("add{}s", unit.name())) return meanSeconds(unit);
    if (call.name == fmt::format("subtract{}s", unit.name())) return -meanSeconds(unit);
  }
  return 0;
}

bool isTime(const ExpressionPtr& expression) { return expression->type.isDateOrTime(); }

class LastingTimes {
 public:
  LastingTimes(const Schema& columns, const FunctionContext& context) : columns_(columns), context_(context) {}

  ExpressionPtr bind(const ast::ExprPtr& time) const {
    return guard(makeCast(bindExpression(*spellUnits(time), columns_, context_), TypeId::DateTime, context_));
  }

 private:
  /// Turns `date + n` into addDays(date, n), and so on, since binding `+` cuts `n` to the width of the date.
  ast::ExprPtr spellUnits(const ast::ExprPtr& written) const {
    ast::Expr node = *written;
    for (ast::ExprPtr& argument : node.arguments) argument = spellUnits(argument);
    const bool adds = node.isCall("plus");
    if ((adds || node.isCall("minus")) && node.arguments.size() == 2) {
      DataType time = typeOf(*node.arguments[0]);
      DataType count = typeOf(*node.arguments[1]);
      const bool is_reversed = adds && count.isDateOrTime();
      if (is_reversed) std::swap(time, count);
      if (time.isDateOrTime() && count.isNumber()) {
        if (is_reversed) std::ranges::reverse(node.arguments);
        node.name = fmt::format("{}{}", adds ? "add" : "subtract", time.isDate() ? "Days" : "Seconds");
      }
    }
    return ast::makeExpr(std::move(node));
  }

  /// Nothing for what has no type on its own, as the parameter of a lambda.
  DataType typeOf(const ast::Expr& part) const {
    try {
      return bindExpression(part, columns_, context_)->type;
    } catch (const Error& error) {
      if (error.code() != ErrorCode::UNKNOWN_IDENTIFIER) throw;
      return TypeId::Nothing;
    }
  }

  ExpressionPtr guard(const ExpressionPtr& expression) const {
    if (expression->arguments.empty()) return expression;
    std::vector<ExpressionPtr> arguments = expression->arguments;
    for (ExpressionPtr& argument : arguments) argument = guard(argument);
    ExpressionPtr call = withArguments(*expression, std::move(arguments));
    const ExpressionPtr reach = reachOf(*call);
    if (!reach) return call;
    const ExpressionPtr is_beyond = makeCall("greaterOrEquals", {reach, number(kStartOf2105)}, context_);
    const ExpressionPtr end = makeCast(makeConstant(Value(kStartOf2106), TypeId::DateTime), call->type, context_);
    return makeCast(makeCall("if", {is_beyond, end, call}, context_), call->type, context_);
  }

  /// The latest time, in seconds, that a call from one time to another takes or gives. Null for any other call: one
  /// that takes several times only chooses among them.
  ExpressionPtr reachOf(const Expression& call) const {
    if (!call.type.isDateOrTime() || std::ranges::count_if(call.arguments, isTime) != 1) return nullptr;
    const ExpressionPtr& start = *std::ranges::find_if(call.arguments, isTime);
    ExpressionPtr seconds = scaled(start, start->type.isDate() ? kSecondsPerDay : 1);
    const Float64 step = stepSeconds(call);
    if (step == 0) return seconds;
    ExpressionPtr count = call.arguments[1];
    if (count->isCall("CAST") && count->arguments[0]->type.isNumber()) count = count->arguments[0];
    return makeCall("plus", {seconds, makeCall("greatest", {scaled(count, step), number(0)}, context_)}, context_);
  }

  ExpressionPtr scaled(const ExpressionPtr& value, Float64 factor) const {
    return makeCall("multiply", {makeCall("toFloat64", {value}, context_), number(factor)}, context_);
  }

  static ExpressionPtr number(Float64 value) { return makeConstant(Value(value), TypeId::Float64); }

  const Schema& columns_;
  const FunctionContext& context_;
};
}  // namespace

ExpressionPtr bindLastingTime(const ast::ExprPtr& time, const Schema& columns, const FunctionContext& context) {
  return LastingTimes(columns, context).bind(time);
}
}  // namespace stoa
