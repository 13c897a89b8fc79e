// Subscripts, and looking for a value among an array's elements or a map's keys.
#include "common/types/supertype.h"
#include "engine/functions/conditions/constants.h"
#include "engine/functions/families.h"
#include "engine/functions/function_registry.h"
#include "engine/functions/nested/lists.h"

namespace stoa {
namespace {
/// Gives the needle, the second argument, the type of the first's elements, widening both if it has to. False if it is
/// a constant that no element can equal.
bool unifyWithElements(Call& call) {
  const DataType element = elementType(call, 0, "an Array or Map, and a value to look for").withLowCardinality(false);
  const DataType needle = call.type(1);
  const bool converts_exactly = element.isNumber() ? needle.isNumber() : element.isDateOrTime() && needle.isString();
  if (converts_exactly && call.isConstant(1) && !call.constant(1).isNull()) {
    const std::optional<Value> equal = equalValueIn(element, call.constant(1), needle, call.context());
    if (equal) call.arguments()[1] = makeConstant(*equal, element);
    return equal.has_value();
  }
  const DataType types[] = {element, needle};
  const DataType shared = supertype(types);
  if (shared.plain() != element.plain()) call.convert(0, DataType::array(shared));
  if (shared.plain() != needle.plain()) call.convert(1, shared);
  return true;
}

enum class Report : UInt8 { Presence, Position, Count };

template <class Result>
Vector search(Vectors arguments, size_t rows, Report report) {
  const Reader<ListRef> lists(arguments[0]);
  const RowEquality equal(elementsOf(arguments[0]), arguments[1].base());
  Buffer<Result> results(rows, 0);
  for (size_t row = 0; row < rows; ++row) {
    const ListRef list = lists[row];
    const size_t needle = arguments[1].baseRow(row);
    for (size_t i = 0; i < list.size; ++i) {
      if (!equal(list.offset + i, needle)) continue;
      results[row] += report == Report::Position ? i + 1 : 1;
      if (report != Report::Count) break;
    }
  }
  return Vector::flat(std::move(results));
}

template <class Result>
FunctionBinder searchBinder(Report report) {
  return [report](Call& call) -> Binding {
    call.expectCount(2);
    if (call.type(0).id() == TypeId::Map) call.arguments()[0] = call.make("mapKeys", {call[0]});
    const DataType result = DataType::of(physicalTypeOf<Result>());
    if (!unifyWithElements(call)) return makeConstant(Value(0U), result);
    return BoundFunction{result,
                         [report](Vectors arguments, size_t rows) { return search<Result>(arguments, rows, report); }};
  };
}

Vector elementsAt(Vectors arguments, size_t rows, const DataType& type) {
  const Reader<ListRef> lists(arguments[0]);
  const Reader<Int64> indexes(arguments[1]);
  Selection positions(rows);
  for (size_t row = 0; row < rows; ++row) {
    const ListRef list = lists[row];
    const UInt64 place = indexes[row] < 0 ? list.size + indexes[row] : indexes[row] - 1;
    positions[row] = place < list.size ? list.offset + place : kNoElement;
  }
  return gatherOrDefault(elementsOf(arguments[0]), std::move(positions), type);
}

Binding bindSubscript(Call& call, bool or_null) {
  call.expectCount(2);
  constexpr std::string_view kTakes = "an Array and an integer, or a Map and a key";
  if (call.type(0).id() == TypeId::Map) {
    call.expectTypes(call.type(1).isString() || !call[0]->type.children()[0].children()[0].isString(), kTakes);
    return call.make(call.name(), {call.make("mapValues", {call[0]}), call.make("indexOf", call.arguments())});
  }
  DataType element = elementType(call, 0, kTakes).withLowCardinality(false);
  if (or_null && !element.isNested()) element = element.withNullable();
  call.expectTypes(call.type(1).isInteger(), kTakes);
  call.convert(1, TypeId::Int64);
  return BoundFunction{element,
                       [element](Vectors arguments, size_t rows) { return elementsAt(arguments, rows, element); }};
}

/// Whether the first array has all, or any, of the second's elements.
FunctionBinder containmentBinder(bool all) {
  return [all](Call& call) -> BoundFunction {
    call.expectCount(2);
    for (const size_t i : {0, 1}) elementType(call, i, "two Arrays");
    call.convertAllToSupertype();
    return {TypeId::UInt8, [all](Vectors arguments, size_t rows) {
              const RowEquality equal(elementsOf(arguments[0]), elementsOf(arguments[1]));
              Buffer<UInt8> results(rows, all);
              for (size_t row = 0; row < rows; ++row) {
                const ListRef have = Reader<ListRef>(arguments[0])[row];
                const ListRef wanted = Reader<ListRef>(arguments[1])[row];
                for (size_t i = 0; i < wanted.size && results[row] == all; ++i) {
                  size_t at = 0;
                  while (at < have.size && !equal(have.offset + at, wanted.offset + i)) ++at;
                  results[row] = at < have.size;
                }
              }
              return Vector::flat(std::move(results));
            }};
  };
}
}  // namespace

void registerLookups(FunctionRegistry& registry) {
  registry.add("arrayElement",
               "An array's element, counted from 1 or back from -1, or a map's value: a[i]. Else the default.",
               [](Call& call) { return bindSubscript(call, false); });
  registry.add("arrayElementOrNull", "arrayElement, with NULL in place of the default.",
               [](Call& call) { return bindSubscript(call, true); });
  registry.add("has", "Whether an array has an element, or a map a key.", searchBinder<UInt8>(Report::Presence))
      .alias("mapContainsKey")
      .alias("mapContains")
      .seesNulls();
  registry
      .add("indexOf", "Where a value first is in an array, counted from 1, or 0.",
           searchBinder<UInt64>(Report::Position))
      .seesNulls();
  registry.add("countEqual", "How many of an array's elements equal a value.", searchBinder<UInt64>(Report::Count))
      .seesNulls();
  registry.add("hasAll", "Whether the first array has every element of the second.", containmentBinder(true));
  registry.add("hasAny", "Whether two arrays have an element in common.", containmentBinder(false));
}
}  // namespace stoa
