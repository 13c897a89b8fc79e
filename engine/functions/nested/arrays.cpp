// Making and joining arrays.
#include <algorithm>
#include "common/types/supertype.h"
#include "common/vectors/vector_ops.h"
#include "engine/functions/families.h"
#include "engine/functions/function_registry.h"
#include "engine/functions/nested/lists.h"

namespace stoa {
namespace {
BoundFunction bindArray(Call& call) {
  const DataType element = call.convertAllToSupertype();
  return {DataType::array(element), [element](Vectors arguments, size_t rows) {
            checkElementCount(rows * arguments.size());
            const Vector elements = arguments.empty() ? Vector::fromValues(element, {}) : concatenate(arguments);
            return chooseElements(elements, rows, [&](size_t row, Selection& chosen) {
              for (size_t i = 0; i < arguments.size(); ++i) chosen.append(i * rows + row);
            });
          }};
}

Vector makeRanges(Vectors arguments, size_t rows) {
  const Reader<Int64> starts(arguments[0]);
  const Reader<Int64> ends(arguments[1]);
  const Reader<Int64> steps(arguments[2]);
  Buffer<ListRef> lists(rows);
  Buffer<Int64> numbers;
  for (size_t row = 0; row < rows; ++row) {
    const Int128 step = steps[row];
    if (step == 0) throw Error(ErrorCode::ARGUMENT_OUT_OF_BOUND, "The step of function range must not be zero");
    const Int128 reach = Int128{ends[row]} - starts[row] + step + (step > 0 ? -1 : 1);
    const auto count = static_cast<size_t>(std::clamp<Int128>(reach / step, 0, INT64_MAX));
    checkElementCount(numbers.size() + count);
    lists[row] = {static_cast<UInt32>(numbers.size()), static_cast<UInt32>(count)};
    Int64* out = numbers.extend(count);
    for (size_t i = 0; i < count; ++i) out[i] = static_cast<Int64>(starts[row] + i * steps[row]);
  }
  return Vector::list(std::move(lists), Vector::flat(std::move(numbers)));
}

/// Counts in Int64, and leaves narrowing the elements to a cast.
Binding bindRange(Call& call) {
  call.expectCount(1, 3);
  const std::vector<DataType> types = call.types();
  call.expectTypes(std::ranges::all_of(types, &DataType::isInteger),
                   "an end; or a start, an end and optionally a step");
  const DataType result = DataType::array(findSupertype(types).value_or(TypeId::Int64));
  if (call.size() == 3 && std::ranges::count(types, DataType(TypeId::Int64)) == 3)
    return BoundFunction{result, makeRanges, true};
  if (call.size() == 1) call.arguments().insert(call.arguments().begin(), makeLiteral(Value(0)));
  if (call.size() == 2) call.arguments().push_back(makeLiteral(Value(1)));
  for (size_t i = 0; i < call.size(); ++i) call.convert(i, TypeId::Int64);
  return makeCast(call.make("range", call.arguments()), result, call.context());
}

FunctionBinder concatBinder(TypeId kind) {
  return [kind](Call& call) -> BoundFunction {
    call.expectCount(1, Call::kAnyNumber);
    for (const DataType& type : call.types())
      call.expectTypes(type.id() == kind, kind == TypeId::Map ? "Maps" : "Arrays");
    return {call.convertAllToSupertype(), joinLists};
  };
}

FunctionBinder pushBinder(bool back) {
  return [back](Call& call) {
    call.expectCount(2);
    const ExpressionPtr added = call.make("array", {call[1]});
    return call.make("arrayConcat", {back ? call[0] : added, back ? added : call[0]});
  };
}

Vector joinInnerLists(Vectors arguments, size_t rows) {
  const Vector& inner = elementsOf(arguments[0]);
  return chooseElements(elementsOf(inner), rows, [&](size_t row, Selection& chosen) {
    const ListRef outer = arguments[0].data<ListRef>()[row];
    for (const ListRef list : inner.span<ListRef>().subspan(outer.offset, outer.size))
      chooseRange(chosen, list.offset, list.size);
  });
}

Binding bindFlatten(Call& call) {
  call.expectCount(1);
  DataType result = call.type(0);
  size_t levels = 0;
  for (elementType(call, 0); result.children()[0].id() == TypeId::Array; ++levels)
    result = DataType(result.children()[0]);
  return BoundFunction{result, [levels](Vectors arguments, size_t rows) {
                         Vector lists = arguments[0];
                         for (size_t level = 0; level < levels; ++level) lists = joinInnerLists({&lists, 1}, rows);
                         return lists;
                       }};
}

BoundFunction bindZip(Call& call) {
  call.expectCount(1, Call::kAnyNumber);
  std::vector<DataType> fields;
  for (size_t i = 0; i < call.size(); ++i) fields.push_back(elementType(call, i, "Arrays"));
  return {DataType::array(DataType::tuple(std::move(fields))),
          [](Vectors arguments, size_t /*rows*/) { return zipLists(arguments); }, call.size() > 1};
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

FunctionBinder emptyArray(const DataType& element) {
  return [element](Call& call) {
    call.expectCount(0);
    return makeConstant(Value(Value::List()), DataType::array(element));
  };
}
}  // namespace

void registerArrays(FunctionRegistry& registry) {
  registry.add("array", "An array of the arguments: [a, b].", bindArray).seesNulls();
  registry.add("range", "The integers from a start, or 0, up to but not including an end, optionally by a step.",
               bindRange);
  registry.add("arrayConcat", "One array with the elements of all the arguments.", concatBinder(TypeId::Array));
  registry.add("arrayPushBack", "The array with one more element at its end.", pushBinder(true)).seesNulls();
  registry.add("arrayPushFront", "The array with one more element at its start.", pushBinder(false)).seesNulls();
  registry.add("arrayFlatten", "The elements of an array of arrays, to any depth.", bindFlatten)
      .alias("flatten")
      .anyCase();
  registry.add("arrayZip", "An array of tuples, from arrays of one size.", bindZip);
  registry.add("arrayEnumerate", "The numbers from 1 to an array's length.", bindEnumerate);
  registry.add("mapConcat", "One map with the entries of all the arguments.", concatBinder(TypeId::Map));
  for (const DataType element :
       {TypeId::UInt8, TypeId::UInt16, TypeId::UInt32, TypeId::UInt64, TypeId::Int8, TypeId::Int16, TypeId::Int32,
        TypeId::Int64, TypeId::Float32, TypeId::Float64, TypeId::String, TypeId::Date, TypeId::DateTime}) {
    registry.add("emptyArray" + element.name(), fmt::format("An empty Array({}).", element.name()),
                 emptyArray(element));
  }
}
}  // namespace stoa
