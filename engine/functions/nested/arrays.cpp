// Making, joining and cutting arrays.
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

/// A negative offset counts from the end, and a negative length leaves that much off the end.
Vector sliceLists(Vectors arguments, size_t rows) {
  Buffer<ListRef> slices(rows);
  for (size_t row = 0; row < rows; ++row) {
    const ListRef list = Reader<ListRef>(arguments[0])[row];
    const Int128 offset = Reader<Int64>(arguments[1])[row];
    const Int128 length = Reader<Int64>(arguments[2])[row];
    const Int128 start = offset > 0 ? offset - 1 : list.size + offset;
    const Int128 first = std::clamp<Int128>(start, 0, list.size);
    const Int128 end = std::clamp<Int128>(length >= 0 ? start + length : list.size + length, first, list.size);
    slices[row] = {static_cast<UInt32>(list.offset + first), static_cast<UInt32>(end - first)};
  }
  return Vector::list(std::move(slices), elementsOf(arguments[0]));
}

BoundFunction bindSlice(Call& call) {
  call.expectCount(2, 3);
  if (call.size() == 2) call.arguments().push_back(makeLiteral(Value(INT64_MAX)));
  call.expectTypes(call.type(0).id() == TypeId::Array && call.type(1).isInteger() && call.type(2).isInteger(),
                   "an Array, an offset and optionally a length");
  for (const size_t i : {1, 2}) call.convert(i, TypeId::Int64);
  return {call.type(0), sliceLists};
}

FunctionBinder popBinder(Int64 offset, Int64 length) {
  return [=](Call& call) {
    call.expectCount(1);
    return call.make("arraySlice", {call[0], makeLiteral(Value(offset)), makeLiteral(Value(length))});
  };
}

/// A function that makes an array out of some of one array's elements.
FunctionBinder rearranging(void (*choose)(const RowEquality& equal, ListRef list, Selection& chosen)) {
  return [choose](Call& call) -> BoundFunction {
    call.expectCount(1);
    return {DataType::array(elementType(call, 0)), [choose](Vectors arguments, size_t rows) {
              const Vector& elements = elementsOf(arguments[0]);
              const RowEquality equal(elements, elements);
              return chooseElements(elements, rows, [&](size_t row, Selection& chosen) {
                choose(equal, arguments[0].data<ListRef>()[row], chosen);
              });
            }};
  };
}

void chooseBackwards(const RowEquality& /*equal*/, ListRef list, Selection& chosen) {
  for (size_t i = list.size; i > 0; --i) chosen.append(list.offset + i - 1);
}

void chooseChanges(const RowEquality& equal, ListRef list, Selection& chosen) {
  for (size_t at = list.offset; at < list.offset + list.size; ++at) {
    if (at == list.offset || !equal(at - 1, at)) chosen.append(at);
  }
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

Vector zip(Vectors arguments, size_t /*rows*/) { return zipLists(arguments); }

BoundFunction bindZip(Call& call) {
  call.expectCount(1, Call::kAnyNumber);
  std::vector<DataType> fields;
  for (size_t i = 0; i < call.size(); ++i) fields.push_back(elementType(call, i, "Arrays"));
  return {DataType::array(DataType::tuple(std::move(fields))), zip, call.size() > 1};
}

BoundFunction bindMapFromArrays(Call& call) {
  call.expectCount(2);
  const DataType key = elementType(call, 0, "two Arrays");
  if (key.isNullable()) throw Error(ErrorCode::BAD_ARGUMENTS, "A Map's key cannot be {}", key.name());
  return {DataType::map(key, elementType(call, 1, "two Arrays")), zip, true};
}

ExpressionPtr bindMap(Call& call) {
  if (call.size() % 2 != 0)
    throw Error(ErrorCode::NUMBER_OF_ARGUMENTS_DOESNT_MATCH, "Function map takes pairs of a key and a value");
  std::vector<ExpressionPtr> sides[2];
  for (size_t i = 0; i < call.size(); ++i) sides[i % 2].push_back(call[i]);
  return call.make("mapFromArrays", {call.make("array", std::move(sides[0])), call.make("array", std::move(sides[1]))});
}

FunctionBinder mapSideBinder(size_t side) {
  return [side](Call& call) -> BoundFunction {
    call.expectCount(1);
    call.expectTypes(call.type(0).id() == TypeId::Map, "a Map");
    return {DataType::array(call[0]->type.children()[0].children()[side]), [side](Vectors arguments, size_t /*rows*/) {
              return withElements(arguments[0], elementsOf(arguments[0]).children()[side]);
            }};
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
  registry.add("arraySlice", "The elements from a position, counted from 1 or back from -1, optionally up to a length.",
               bindSlice);
  registry.add("arrayPopBack", "The array without its last element.", popBinder(1, -1));
  registry.add("arrayPopFront", "The array without its first element.", popBinder(2, INT64_MAX));
  registry.add("arrayReverse", "The array backwards.", rearranging(chooseBackwards));
  registry.add("arrayCompact", "The array without elements that equal the one before.", rearranging(chooseChanges));
  registry.add("arrayFlatten", "The elements of an array of arrays, to any depth.", bindFlatten)
      .alias("flatten")
      .anyCase();
  registry.add("arrayZip", "An array of tuples, from arrays of one size.", bindZip);
  registry.add("map", "A map from keys and values in turn.", bindMap).seesNulls();
  registry.add("mapFromArrays", "A map from an array of keys and one of values.", bindMapFromArrays)
      .alias("MAP_FROM_ARRAYS");
  registry.add("mapConcat", "One map with the entries of all the arguments.", concatBinder(TypeId::Map));
  registry.add("mapKeys", "An array of a map's keys.", mapSideBinder(0)).alias("map_keys").anyCase();
  registry.add("mapValues", "An array of a map's values.", mapSideBinder(1)).alias("map_values").anyCase();
}
}  // namespace stoa
