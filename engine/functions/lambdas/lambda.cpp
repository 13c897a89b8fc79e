// Turns a call with a lambda into one without: the function is given the array of the lambda's results in its place.
#include "engine/functions/lambdas/lambda.h"
#include <algorithm>
#include "engine/functions/function_registry.h"
#include "engine/functions/lambdas/array_map.h"

namespace stoa {
namespace {
/// What a function is given.
enum class Gets : UInt8 {
  Results,
  Source,         ///< The results, and the first array or the map, whose elements it returns.
  LimitAndSource  ///< A number that is written before the arrays, and then the same.
};

constexpr std::pair<std::string_view, Gets> kFunctions[] = {
    {"arrayAll", Gets::Results},
    {"arrayAvg", Gets::Results},
    {"arrayBottomK", Gets::LimitAndSource},
    {"arrayCompact", Gets::Source},
    {"arrayCount", Gets::Results},
    {"arrayCumSum", Gets::Results},
    {"arrayCumSumNonNegative", Gets::Results},
    {"arrayDifference", Gets::Results},
    {"arrayExists", Gets::Results},
    {"arrayFill", Gets::Source},
    {"arrayFilter", Gets::Source},
    {"arrayFirst", Gets::Source},
    {"arrayFirstIndex", Gets::Results},
    {"arrayFirstOrNull", Gets::Source},
    {"arrayLast", Gets::Source},
    {"arrayLastIndex", Gets::Results},
    {"arrayLastOrNull", Gets::Source},
    {"arrayMap", Gets::Results},
    {"arrayMax", Gets::Results},
    {"arrayMaxIndex", Gets::Results},
    {"arrayMin", Gets::Results},
    {"arrayMinIndex", Gets::Results},
    {"arrayPartialReverseSort", Gets::LimitAndSource},
    {"arrayPartialSort", Gets::LimitAndSource},
    {"arrayProduct", Gets::Results},
    {"arrayReverseFill", Gets::Source},
    {"arrayReverseSort", Gets::Source},
    {"arrayReverseSplit", Gets::Source},
    {"arraySort", Gets::Source},
    {"arraySplit", Gets::Source},
    {"arraySum", Gets::Results},
    {"arrayTopK", Gets::LimitAndSource},
    {"mapAll", Gets::Results},
    {"mapApply", Gets::Results},
    {"mapExists", Gets::Results},
    {"mapFilter", Gets::Source},
    {"mapPartialReverseSort", Gets::LimitAndSource},
    {"mapPartialSort", Gets::LimitAndSource},
    {"mapReverseSort", Gets::Source},
    {"mapSort", Gets::Source},
};

const Gets* findFunction(std::string_view name) {
  const auto* found = std::ranges::find(kFunctions, name, &std::pair<std::string_view, Gets>::first);
  return found == std::end(kFunctions) ? nullptr : &found->second;
}

std::vector<DataType> elementTypes(const Call& call, std::span<const ExpressionPtr> arrays) {
  std::vector<DataType> types;
  for (const ExpressionPtr& array : arrays) {
    call.expectTypes(array->type.id() == TypeId::Array, "a lambda and arrays");
    types.push_back(array->type.children()[0]);
  }
  return types;
}

BoundLambda bindTo(const Call& call, const Lambda& lambda, std::span<const DataType> types) {
  if (lambda.parameter_count == types.size()) return lambda.bind(types);
  throw Error(ErrorCode::ILLEGAL_TYPE_OF_ARGUMENT,
              "The lambda of function {} has {} parameters, but is given {} values", call.name(),
              lambda.parameter_count, types.size());
}

/// A lambda of several parameters takes the fields of a lone array's tuples, and so a map's keys and values.
ExpressionPtr resultsOf(const Call& call, const Lambda& lambda, std::vector<ExpressionPtr> arrays) {
  if (call.name().starts_with("map")) {
    call.expectTypes(arrays.size() == 1 && arrays[0]->type.id() == TypeId::Map, "a lambda and a Map");
    arrays[0] = call.make("mapEntries", {arrays[0]});
  }
  const DataType first = elementTypes(call, arrays)[0];
  if (arrays.size() == 1 && lambda.parameter_count > 1 && first.id() == TypeId::Tuple) {
    const ExpressionPtr tuples = arrays[0];
    arrays.clear();
    for (size_t number = 1; number <= first.children().size(); ++number) {
      arrays.push_back(call.make("tupleElement", {tuples, makeLiteral(Value(number))}));
    }
  }
  return makeArrayMap(bindTo(call, lambda, elementTypes(call, arrays)), arrays);
}

ExpressionPtr bindFold(Call& call, const Lambda& lambda) {
  call.expectCount(2, Call::kAnyNumber);
  const ExpressionPtr& initial = call.arguments().back();
  const std::span<const ExpressionPtr> arrays = std::span(call.arguments()).first(call.size() - 1);
  std::vector<DataType> types = elementTypes(call, arrays);
  types.insert(types.begin(), initial->type.withLowCardinality(false));
  const BoundLambda step = bindTo(call, lambda, types);
  if (step.body->type.withLowCardinality(false) != types[0]) {
    throw Error(ErrorCode::TYPE_MISMATCH,
                "The lambda of arrayFold gives {}, but the accumulator is {}: cast one of them", step.body->type.name(),
                types[0].name());
  }
  return makeArrayFold(step, arrays, initial);
}
}  // namespace

ExpressionPtr makeLambdaCall(std::string_view function, const Lambda& lambda, std::vector<ExpressionPtr> arguments,
                             const FunctionContext& context) {
  Call call(FunctionRegistry::instance().get(function).name(), std::move(arguments), context, true);
  if (function == "arrayFold") return bindFold(call, lambda);
  const Gets* gets = findFunction(function);
  if (gets == nullptr) throw Error(ErrorCode::ILLEGAL_TYPE_OF_ARGUMENT, "Function {} takes no lambda", function);
  const ptrdiff_t limits = *gets == Gets::LimitAndSource ? 1 : 0;
  call.expectCount(limits + 1, Call::kAnyNumber);
  const auto first_array = call.arguments().begin() + limits;
  std::vector<ExpressionPtr> passed(call.arguments().begin(), first_array);
  passed.push_back(resultsOf(call, lambda, {first_array, call.arguments().end()}));
  if (function == "arrayMap") return passed[0];
  if (*gets != Gets::Results) passed.push_back(*first_array);
  return call.make(function, std::move(passed));
}
}  // namespace stoa
