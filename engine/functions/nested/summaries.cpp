// Functions of all of an array's elements together.
#include "engine/aggregates/adapters.h"
#include "engine/functions/families.h"
#include "engine/functions/function_registry.h"
#include "engine/functions/lambdas/array_map.h"
#include "engine/functions/nested/lists.h"
#include "engine/functions/nested/tuples.h"
#include "sql/parser.h"

namespace stoa {
namespace {
Vector joinStrings(Vectors arguments, size_t rows) {
  const Vector& strings = elementsOf(arguments[0]);
  StringBuilder results(rows);
  std::string text;
  for (size_t row = 0; row < rows; ++row) {
    const ListRef list = Reader<ListRef>(arguments[0])[row];
    std::string_view separator;
    text.clear();
    for (size_t at = list.offset; at < list.offset + list.size; ++at) {
      if (strings.isNull(at)) continue;
      text.append(separator).append(strings.data<std::string_view>()[at]);
      checkStringSize(text.size());
      separator = Reader<std::string_view>(arguments[1])[row];
    }
    results.append(text);
  }
  return std::move(results).finish();
}

BoundFunction bindStringConcat(Call& call) {
  constexpr std::string_view kTakes = "an Array and optionally a separator";
  call.expectCount(1, 2);
  if (call.size() == 1) call.arguments().push_back(makeLiteral(Value("")));
  call.expectTypes(call.type(1).isString(), kTakes);
  call.convert(0, DataType::array(DataType(TypeId::String).withNullable(elementType(call, 0, kTakes).isNullable())));
  return {TypeId::String, joinStrings, true};
}

/// Aggregates with -Array, and one group for each row.
BoundFunction bindReduction(const Call& call, size_t first_array, const std::string& name,
                            std::span<const Value> parameters) {
  std::vector<DataType> arrays;
  for (size_t i = first_array; i < call.size(); ++i) arrays.push_back(DataType::array(elementType(call, i)));
  const BoundAggregate aggregate = bindAggregate(isAggregateFunction(name) ? name + "Array" : name, parameters, arrays);
  const auto kernel = [function = aggregate.function, first_array](Vectors arguments, size_t rows) {
    Selection groups;
    chooseRange(groups, 0, rows);
    return aggregateRows(*function, rows, groups, arguments.subspan(first_array));
  };
  return {aggregate.result, kernel, true};
}

/// The function is named as in SQL, with any parameters: 'quantile(0.9)'.
BoundFunction bindReduce(Call& call) {
  call.expectCount(2, Call::kAnyNumber);
  const std::string& text = call.constantString(0);
  if (text.empty())
    throw Error(ErrorCode::BAD_ARGUMENTS, "Function {} needs an aggregate function's name", call.name());
  const size_t bracket = text.find('(');
  std::vector<Value> parameters;
  if (bracket != std::string::npos) {
    const ast::ExprPtr written = parseExpression("tuple" + text.substr(bracket));
    for (const ast::ExprPtr& parameter : written->arguments) {
      if (!written->isCall("tuple") || parameter->kind != ast::Expr::Kind::Literal) {
        throw Error(ErrorCode::PARAMETERS_TO_AGGREGATE_FUNCTIONS_MUST_BE_LITERALS,
                    "The parameters in {} must be literals", text);
      }
      parameters.push_back(parameter->value);
    }
  }
  return bindReduction(call, 1, text.substr(0, bracket), parameters);
}

ExpressionPtr bindReduceInRanges(Call& call) {
  constexpr std::string_view kTakes = "a function's name, an Array of (position, length), and Arrays";
  call.expectCount(3, Call::kAnyNumber);
  const DataType range = elementType(call, 1, kTakes);
  call.expectTypes(range.id() == TypeId::Tuple && range.children().size() == 2, kTakes);
  return mapElements(call, {call[1]}, [&](Expressions ranges) {
    const std::vector<ExpressionPtr> bounds = fieldsOf(call, ranges[0]);
    std::vector<ExpressionPtr> arguments{call[0]};
    for (size_t i = 2; i < call.size(); ++i)
      arguments.push_back(call.make("arraySlice", {call[i], bounds[0], bounds[1]}));
    return call.make("arrayReduce", std::move(arguments));
  });
}

FunctionBinder reducing(const std::string& aggregate_name) {
  return [aggregate_name](Call& call) {
    call.expectCount(1);
    return bindReduction(call, 0, aggregate_name, {});
  };
}

/// Unlike with avg, the mean of Decimals keeps only their digits.
ExpressionPtr bindAverage(Call& call) {
  call.expectCount(1);
  const ExpressionPtr mean =
      elementType(call, 0).isDecimal()
          ? call.make("toFloat64",
                      {call.make("divide", {call.make("arraySum", {call[0]}), call.make("length", {call[0]})})})
          : call.make("arrayReduce", {makeLiteral(Value("avg")), call[0]});
  return call.make("if", {call.make("empty", {call[0]}), makeLiteral(Value(0.0)), mean});
}
}  // namespace

void registerArraySummaries(FunctionRegistry& registry) {
  registry
      .add("arrayStringConcat", "The texts of the elements that are not NULL, optionally with a separator.",
           bindStringConcat)
      .alias("array_to_string")
      .anyCase();
  registry.add("arrayReduce", "The aggregate function that the first argument names, over an array's elements.",
               bindReduce);
  registry.add("arrayReduceInRanges", "arrayReduce for each (position, length) of the second argument.",
               bindReduceInRanges);
  registry.add("arraySum", "The sum of the elements.", reducing("sum"));
  registry.add("arrayMin", "The smallest element.", reducing("min"));
  registry.add("arrayMax", "The largest element.", reducing("max"));
  registry.add("arrayAvg", "The mean of the elements, or 0 if there are none.", bindAverage);
}
}  // namespace stoa
