// Subscripts, and looking for a value among an array's elements or a map's keys.
#include "common/scheduler/task_group.h"
#include "engine/functions/conditions/constants.h"
#include "engine/functions/families.h"
#include "engine/functions/function_registry.h"
#include "engine/functions/lambdas/array_map.h"
#include "engine/functions/mixed_numbers.h"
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
  const DataType types[] = {DataType::array(element), DataType::array(needle)};
  const DataType shared = sharedType(types).children()[0];
  if (shared.plain() != element.plain()) call.convert(0, DataType::array(shared));
  if (shared.plain() != needle.plain()) call.convert(1, shared);
  return true;
}

/// Many searches through one long array can take minutes.
void beginSearch(ListRef list) {
  constexpr UInt32 kLong = 1000;
  if (list.size > kLong) checkCancelled();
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
    beginSearch(list);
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
    const DataType& key = call[0]->type.children()[0].children()[0];
    call.expectTypes(!(key.isString() && call.type(1).isNumber()) && !(key.isNumber() && call.type(1).isString()),
                     kTakes);
    ExpressionPtr position = call.make("indexOf", call.arguments());
    if (call[1]->type.isNullable())
      position = call.make("if", {call.make("isNull", {call[1]}), makeLiteral(Value()), position});
    return call.make(call.name(), {call.make("mapValues", {call[0]}), position});
  }
  if (call.type(0).id() == TypeId::Array && call.type(1).id() == TypeId::Array) {
    return mapElements(call, {call[1]}, [&](Expressions index) { return call.make(call.name(), {call[0], index[0]}); });
  }
  DataType element = elementType(call, 0, kTakes).withLowCardinality(false);
  if (or_null && !element.isNested()) element = element.withNullable();
  call.expectTypes(call.type(1).isInteger(), kTakes);
  call.convert(1, TypeId::Int64);
  return BoundFunction{element,
                       [element](Vectors arguments, size_t rows) { return elementsAt(arguments, rows, element); }};
}

/// The third argument is the first as it was before it was converted.
Vector removeEqual(Vectors arguments, size_t rows) {
  const RowEquality equal(elementsOf(arguments[0]), arguments[1].base());
  return chooseElements(elementsOf(arguments[2]), rows, [&](size_t row, Selection& chosen) {
    const ListRef list = Reader<ListRef>(arguments[0])[row];
    const UInt32 original = Reader<ListRef>(arguments[2])[row].offset;
    for (size_t i = 0; i < list.size; ++i) {
      if (!equal(list.offset + i, arguments[1].baseRow(row))) chosen.append(original + i);
    }
  });
}

Binding bindRemove(Call& call) {
  call.expectCount(2);
  ExpressionPtr original = call[0];
  if (!unifyWithElements(call)) return original;
  call.arguments().push_back(original);
  return BoundFunction{original->type, removeEqual};
}

bool hasRun(const RowEquality& equal, ListRef have, ListRef wanted) {
  for (size_t start = 0; start + wanted.size <= have.size; ++start) {
    beginSearch(wanted);
    size_t same = 0;
    while (same < wanted.size && equal(have.offset + start + same, wanted.offset + same)) ++same;
    if (same == wanted.size) return true;
  }
  return false;
}

/// Whether looking for any one of the `wanted` elements comes out as `kFound`.
template <bool kFound>
bool anySearch(const RowEquality& equal, ListRef have, ListRef wanted) {
  for (UInt32 i = 0; i < wanted.size; ++i) {
    beginSearch(have);
    if (hasRun(equal, have, {wanted.offset + i, 1}) == kFound) return true;
  }
  return false;
}

FunctionBinder containment(bool (*test)(const RowEquality& equal, ListRef have, ListRef wanted)) {
  return [test](Call& call) -> BoundFunction {
    call.expectCount(2);
    for (const size_t i : {0, 1}) elementType(call, i, "two Arrays");
    call.convertAllToSupertype();
    return {TypeId::UInt8, [test](Vectors arguments, size_t rows) {
              const RowEquality equal(elementsOf(arguments[0]), elementsOf(arguments[1]));
              Buffer<UInt8> results(rows);
              for (size_t row = 0; row < rows; ++row) {
                results[row] = test(equal, Reader<ListRef>(arguments[0])[row], Reader<ListRef>(arguments[1])[row]);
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
      .alias("indexOfAssumeSorted")
      .seesNulls();
  registry.add("countEqual", "How many of an array's elements equal a value.", searchBinder<UInt64>(Report::Count))
      .seesNulls();
  registry
      .add("notHas", "The opposite of has.",
           [](Call& call) { return call.make("not", {call.make("has", call.arguments())}); })
      .seesNulls();
  registry
      .add("array_position", "indexOf, with NULL in place of 0.",
           [](Call& call) {
             return call.make("nullIf", {call.make("indexOf", call.arguments()), makeLiteral(Value(0))});
           })
      .anyCase()
      .seesNulls();
  registry.add("arrayRemove", "The array without the elements that equal a value.", bindRemove)
      .alias("array_remove")
      .anyCase()
      .seesNulls();
  registry.add("hasAll", "Whether the first array has every element of the second.",
               containment([](const RowEquality& equal, ListRef have, ListRef wanted) {
                 return !anySearch<false>(equal, have, wanted);
               }));
  registry.add("hasAny", "Whether two arrays have an element in common.", containment(anySearch<true>));
  registry.add("hasSubstr", "Whether the first array has the second's elements in one run.", containment(hasRun));
}
}  // namespace stoa
