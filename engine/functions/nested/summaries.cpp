// Functions of all of an array's elements together.
#include <algorithm>
#include "common/vectors/sorting.h"
#include "common/vectors/vector_ops.h"
#include "engine/aggregates/aggregate_function.h"
#include "engine/functions/families.h"
#include "engine/functions/function_registry.h"
#include "engine/functions/nested/lists.h"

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

/// A stable sort of the whole block puts a row's equal elements together, the first of them first.
Vector distinctElements(Vectors arguments, size_t rows) {
  const Vector packed = packLists(arguments[0]);
  const SortColumn key{elementsOf(packed)};
  const Selection owners = rowsOfElements(packed);
  const Selection sorted = sortRows({&key, 1}, owners.size());
  Buffer<UInt8> is_first(owners.size());
  for (size_t i = 0; i < sorted.size(); ++i) {
    is_first[sorted[i]] = i == 0 || owners[sorted[i - 1]] != owners[sorted[i]] ||
                          compareRows(key.values, sorted[i - 1], key.values, sorted[i]) != 0;
  }
  return chooseElements(key.values, rows, [&](size_t row, Selection& chosen) {
    const ListRef list = packed.data<ListRef>()[row];
    for (size_t at = list.offset; at < list.offset + list.size; ++at) {
      if (is_first[at] && !key.values.isNull(at)) chosen.append(at);
    }
  });
}

BoundFunction bindDistinct(Call& call) {
  call.expectCount(1);
  const DataType element = elementType(call, 0).withNullable(false);
  return {DataType::array(element), [](Vectors arguments, size_t rows) {
            const Vector lists = distinctElements(arguments, rows);
            return withElements(lists, elementsOf(lists).withNulls({}));
          }};
}

/// Tuples are never NULL, so a NULL element counts as a value.
ExpressionPtr bindUniq(Call& call) {
  const ExpressionPtr distinct = call.make("arrayDistinct", {call.make("arrayZip", call.arguments())});
  return makeCast(call.make("length", {distinct}), TypeId::UInt32, call.context());
}

BoundFunction bindEnumerate(Call& call) {
  call.expectCount(1);
  elementType(call, 0);
  return {DataType::array(TypeId::UInt32), [](Vectors arguments, size_t rows) {
            Buffer<ListRef> lists(rows);
            UInt32 longest = 0;
            for (size_t row = 0; row < rows; ++row) {
              lists[row] = {0, arguments[0].data<ListRef>()[row].size};
              longest = std::max(longest, lists[row].size);
            }
            Buffer<UInt32> numbers;
            chooseRange(numbers, 1, longest);
            return Vector::list(std::move(lists), Vector::flat(std::move(numbers)));
          }};
}

/// Aggregates with one group for each row.
Vector reduce(const BoundAggregate& aggregate, Vector lists, size_t rows) {
  if (aggregate.distinct) lists = distinctElements({&lists, 1}, rows);
  const Vector packed = packLists(lists);
  const size_t stride = aggregate.function->stateBytes();
  Buffer<UInt64> memory(rows * stride / sizeof(UInt64), 0);
  const States states{reinterpret_cast<char*>(memory.data()), stride};
  Arena arena;
  aggregate.function->update(states, rowsOfElements(packed), packed.children(), arena);
  Selection all;
  chooseRange(all, 0, rows);
  return aggregate.function->finish(states, all);
}

BoundFunction reduceLastArgument(const Call& call, std::string_view aggregate_name) {
  const DataType element = elementType(call, call.size() - 1).withLowCardinality(false);
  const BoundAggregate aggregate = bindAggregate(aggregate_name, {}, {&element, 1});
  if (aggregate.filtered)
    throw Error(ErrorCode::NOT_IMPLEMENTED, "Function arrayReduce does not take the -If combinator");
  return {aggregate.result,
          [aggregate](Vectors arguments, size_t rows) { return reduce(aggregate, arguments.back(), rows); }, true};
}

BoundFunction bindReduce(Call& call) {
  if (call.size() > 2) throw Error(ErrorCode::NOT_IMPLEMENTED, "Function arrayReduce takes only one array");
  call.expectCount(2);
  return reduceLastArgument(call, call.constantString(0));
}

FunctionBinder reducing(std::string_view aggregate_name) {
  return [aggregate_name](Call& call) {
    call.expectCount(1);
    return reduceLastArgument(call, aggregate_name);
  };
}

ExpressionPtr bindAverage(Call& call) {
  call.expectCount(1);
  return call.make("if", {call.make("empty", {call[0]}), makeLiteral(Value(0.0)),
                          call.make("arrayReduce", {makeLiteral(Value("avg")), call[0]})});
}
}  // namespace

void registerArraySummaries(FunctionRegistry& registry) {
  registry
      .add("arrayStringConcat", "The texts of the elements that are not NULL, optionally with a separator.",
           bindStringConcat)
      .alias("array_to_string")
      .anyCase();
  registry.add("arrayDistinct", "The first of each different element, leaving out NULLs.", bindDistinct);
  registry.add("arrayUniq", "How many different elements an array has, or tuples of elements several have.", bindUniq);
  registry.add("arrayEnumerate", "The numbers from 1 to an array's length.", bindEnumerate);
  registry.add("arrayReduce", "The aggregate function that the first argument names, over an array's elements.",
               bindReduce);
  registry.add("arraySum", "The sum of the elements.", reducing("sum"));
  registry.add("arrayMin", "The smallest element.", reducing("min"));
  registry.add("arrayMax", "The largest element.", reducing("max"));
  registry.add("arrayAvg", "The mean of the elements, or 0 if there are none.", bindAverage);
}
}  // namespace stoa
