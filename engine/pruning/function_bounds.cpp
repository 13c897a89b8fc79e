// Runs a function on the two ends of a range.
#include "engine/pruning/function_bounds.h"
#include <algorithm>
#include <cmath>
#include "common/types/decimal.h"
#include "engine/functions/function.h"

namespace stoa {
namespace {
/// The results for `min` and `max`, or no vector if the function fails for them. Bounds need not be values of any row,
/// so the failure is not the query's.
Vector applyToEnds(const Expression& call, const Value& min, const Value& max) {
  const Value ends[] = {min, max};
  std::vector<Vector> arguments;
  for (const ExpressionPtr& argument : call.arguments) {
    arguments.push_back(argument->isConstant() ? Vector::constant(argument->type, argument->value, 2)
                                               : Vector::fromValues(argument->type, ends));
  }
  try {
    return applyFunction(*call.function, arguments, 2);
  } catch (const Error&) {
    return {};
  }
}
}  // namespace

std::pair<Value, Value> limitsOf(const DataType& type) {
  if (type.isStringOrFixedString()) return {Value(std::string(type.length(), '\0')), Value()};
  if (type.isFloat()) return {Value(-INFINITY), Value(INFINITY)};
  if (type.physical() == PhysicalType::UInt128) return {Value(0U), Value(~UInt128{0})};
  const auto [min, max] = integerLimits(type.physical());
  return {Value(min), Value(max)};
}

ExpressionPtr variableArgument(const Expression& expression) {
  const auto varies = [](const ExpressionPtr& argument) { return !argument->isConstant(); };
  if (!expression.deterministic || std::ranges::count_if(expression.arguments, varies) != 1) return nullptr;
  return *std::ranges::find_if(expression.arguments, varies);
}

std::optional<ColumnBounds> boundsOfCall(const Expression& call, const ColumnBounds& argument) {
  const BoundFunction& function = *call.function;
  if (argument.has_nan || (argument.has_null && function.sees_nulls) || call.type.isNested()) return std::nullopt;
  if (argument.min.isNull()) return argument;

  const Value max = argument.max.isNull() ? limitsOf(variableArgument(call)->type).second : argument.max;
  // Zero is two floats that compare equal, and some functions tell them apart.
  const bool one_value = argument.min == max && !(max.kind() == Value::Kind::Float && max == Value(0));
  if (!one_value &&
      (max.isNull() || !function.monotonicity || function.monotonicity(argument.min, max) == Monotonicity::None)) {
    return std::nullopt;
  }

  const Vector ends = applyToEnds(call, argument.min, max);
  if (!ends) return std::nullopt;
  ColumnBounds result{ends.valueAt(0), ends.valueAt(1), argument.exact, argument.has_null};
  if (result.max < result.min) std::swap(result.min, result.max);
  if (result.max.isNull() || result.max.isNaN()) return std::nullopt;
  return result;
}

ColumnBounds boundsOfLengths(const ColumnBounds& strings) {
  if (strings.min.isNull()) return strings;
  const std::string& min = strings.min.string();
  if (strings.min == strings.max)
    return {.min = Value(min.size()), .max = Value(min.size()), .has_null = strings.has_null};
  return {.min = Value(min.empty() ? 0U : 1U), .exact = false, .has_null = strings.has_null};
}
}  // namespace stoa
