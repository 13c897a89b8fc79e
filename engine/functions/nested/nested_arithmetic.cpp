// Arithmetic on arrays and tuples, element by element.
#include "engine/functions/nested/nested_arithmetic.h"
#include <algorithm>
#include "common/text/ascii.h"
#include "engine/functions/families.h"
#include "engine/functions/function_registry.h"
#include "engine/functions/lambdas/array_map.h"
#include "engine/functions/nested/tuples.h"

namespace stoa {
namespace {
/// A tuple of `function` for each field of the first argument. Another argument is a tuple of that size, or one value.
ExpressionPtr fieldByField(const Call& call, std::string_view function, const std::vector<ExpressionPtr>& arguments) {
  std::vector<std::vector<ExpressionPtr>> operands(fieldsOf(call, arguments[0]).size());
  for (const ExpressionPtr& argument : arguments) {
    const std::vector<ExpressionPtr> fields =
        argument->type.id() == TypeId::Tuple ? fieldsOf(call, argument) : std::vector(operands.size(), argument);
    call.expectTypes(fields.size() == operands.size(), "tuples of one size");
    for (size_t i = 0; i < fields.size(); ++i) operands[i].push_back(fields[i]);
  }
  std::vector<ExpressionPtr> results;
  results.reserve(operands.size());
  for (std::vector<ExpressionPtr>& field : operands) results.push_back(call.make(function, std::move(field)));
  return call.make("tuple", std::move(results));
}

FunctionBinder betweenTuples(std::string_view function) {
  return [function](Call& call) {
    call.expectCount(2, Call::kAnyNumber);
    ExpressionPtr result = call[0];
    for (size_t i = 1; i < call.size(); ++i) {
      call.expectTypes(call.type(i).id() == TypeId::Tuple, "tuples");
      result = fieldByField(call, function, {result, call[i]});
    }
    return result;
  };
}

FunctionBinder byNumber(std::string_view function) {
  return [function](Call& call) {
    call.expectCount(2);
    call.expectTypes(call.type(0).id() == TypeId::Tuple && !call.type(1).isNested(), "a tuple and a number");
    return fieldByField(call, function, call.arguments());
  };
}

ExpressionPtr bindTupleNegate(Call& call) {
  call.expectCount(1);
  return fieldByField(call, "negate", call.arguments());
}

ExpressionPtr bindHammingDistance(Call& call) {
  call.expectCount(2);
  return sumOfFields(call, std::get<ExpressionPtr>(betweenTuples("notEquals")(call)));
}

/// Two arrays or tuples are added or subtracted, and the other operators take one and a number. Null for anything else.
ExpressionPtr bindElementwise(const Call& call) {
  const std::string_view name = call.name();
  const auto is = [&](size_t index, TypeId kind) { return call.type(index).id() == kind; };
  if (call.size() == 1 && is(0, TypeId::Tuple)) return fieldByField(call, name, {call[0]});
  if (call.size() != 2) return nullptr;
  const bool is_additive = name == "plus" || name == "minus";
  if (is(0, TypeId::Tuple) && is(1, TypeId::Tuple)) {
    if (name == "multiply") return call.make("dotProduct", {call[0], call[1]});
    return is_additive ? fieldByField(call, name, {call[0], call[1]}) : nullptr;
  }
  if (is_additive && is(0, TypeId::Array) && is(1, TypeId::Array)) {
    return mapElements(call, {call[0], call[1]}, [&](Expressions pair) { return call.make(name, {pair[0], pair[1]}); });
  }
  if (is_additive || call.type(0).isNested() == call.type(1).isNested()) return nullptr;
  const size_t nested = call.type(0).isNested() ? 0 : 1;
  if (is(nested, TypeId::Tuple) && (nested == 0 || name == "multiply")) {
    return fieldByField(call, name, {call[nested], call[1 - nested]});
  }
  if (!is(nested, TypeId::Array)) return nullptr;
  return mapElements(call, {call[nested]}, [&](Expressions element) {
    return call.make(name, {nested == 0 ? element[0] : call[0], nested == 0 ? call[1] : element[0]});
  });
}
}  // namespace

FunctionBinder elementwiseToo(FunctionBinder scalar) {
  return [scalar = std::move(scalar)](Call& call) -> Binding {
    const bool any_nested =
        std::ranges::any_of(call.arguments(), [](const ExpressionPtr& one) { return one->type.isNested(); });
    if (ExpressionPtr elementwise = any_nested ? bindElementwise(call) : nullptr) return elementwise;
    return scalar(call);
  };
}

void registerTupleArithmetic(FunctionRegistry& registry) {
  registry.add("tuplePlus", "The sums of tuples' fields: t + u.", betweenTuples("plus")).alias("vectorSum").anyCase();
  registry.add("tupleMinus", "The differences of tuples' fields: t - u.", betweenTuples("minus"))
      .alias("vectorDifference")
      .anyCase();
  registry.add("tupleNegate", "A tuple's fields with the opposite signs: -t.", bindTupleNegate);
  registry.add("tupleHammingDistance", "In how many fields two tuples differ.", bindHammingDistance);
  for (const std::string_view function : {"multiply", "divide", "modulo", "intDiv", "intDivOrZero"}) {
    const std::string name = fmt::format("tuple{}{}", toUpperAscii(function[0]), function.substr(1));
    registry.add(name, fmt::format("{} for the fields of tuples, one by one.", function), betweenTuples(function));
    registry.add(name + "ByNumber", fmt::format("{} for each of a tuple's fields and a number.", function),
                 byNumber(function));
  }
}
}  // namespace stoa
