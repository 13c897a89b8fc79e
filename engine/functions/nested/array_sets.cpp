// The functions that tell an array's equal elements from its different ones. NULL equals NULL.
#include <algorithm>
#include <tuple>
#include "common/types/supertype.h"
#include "engine/functions/casts/conversion.h"
#include "engine/functions/families.h"
#include "engine/functions/function_registry.h"
#include "engine/functions/nested/lists.h"

namespace stoa {
namespace {
/// An element among those of all the arrays of its row.
struct Membership {
  bool is_first;  ///< Of those that equal it.
  bool is_null;
  size_t array;     ///< Which argument it comes from.
  size_t found_in;  ///< How many arguments have it.
  size_t arrays;
};
using Keep = bool (*)(const Membership&);

/// Calls `visit(position, argument)` for the elements of one row of joinLists().
template <class Visit>
void forEachJoined(Vectors arguments, size_t row, UInt32 position, const Visit& visit) {
  for (size_t array = 0; array < arguments.size(); ++array) {
    for (size_t left = Reader<ListRef>(arguments[array])[row].size; left > 0; --left) visit(position++, array);
  }
}

Vector keepMembers(Vectors arguments, size_t rows, Keep keep) {
  const Vector joined = joinLists(arguments, rows);
  const Vector& elements = elementsOf(joined);
  const Selection firsts = firstEquals(joined);
  Buffer<UInt32> found_in(firsts.size(), 0);
  Buffer<UInt32> last_found_in(firsts.size(), kNoElement);
  return chooseElements(elements, rows, [&](size_t row, Selection& chosen) {
    const UInt32 start = joined.data<ListRef>()[row].offset;
    forEachJoined(arguments, row, start, [&](UInt32 at, size_t array) {
      found_in[firsts[at]] += std::exchange(last_found_in[firsts[at]], array) != array;
    });
    forEachJoined(arguments, row, start, [&](UInt32 at, size_t array) {
      if (keep({firsts[at] == at, elements.isNull(at), array, found_in[firsts[at]], arguments.size()}))
        chosen.append(at);
    });
  });
}

/// The elements are compared in their supertype, and those kept are converted to `element`, if given.
BoundFunction bindSetOperation(Call& call, Keep keep, const std::optional<DataType>& element = {}) {
  call.expectCount(1, Call::kAnyNumber);
  for (size_t i = 0; i < call.size(); ++i) elementType(call, i, "Arrays");
  const DataType shared = call.convertAllToSupertype();
  const DataType result = element ? DataType::array(*element) : shared;
  const BoundFunction narrow = bindConversion(shared, result, {.time_zone = call.context().time_zone});
  return {result, [keep, narrow](Vectors arguments, size_t rows) {
            const Vector kept = keepMembers(arguments, rows, keep);
            return narrow.kernel({&kept, 1}, rows);
          }};
}

FunctionBinder setOperation(Keep keep) {
  return [keep](Call& call) { return bindSetOperation(call, keep); };
}

/// What all the arrays have fits the narrowest of their types, and is NULL only if all of them can be.
Binding bindIntersect(Call& call) {
  call.expectCount(1, Call::kAnyNumber);
  std::vector<DataType> types;
  for (size_t i = 0; i < call.size(); ++i) types.push_back(elementType(call, i, "Arrays"));
  if (std::ranges::count(types, DataType()) > 0) return call.make("array", {});
  const auto breadth = [](const DataType& type) {
    return std::tuple(type.isFloat(), widthOf(type.physical()), type.isSignedInteger());
  };
  const DataType element =
      std::ranges::all_of(types, &DataType::isNumber) ? std::ranges::min(types, {}, breadth) : supertype(types);
  return bindSetOperation(
      call, [](const Membership& member) { return member.is_first && member.found_in == member.arrays; },
      element.withNullable(std::ranges::all_of(types, &DataType::isNullable)));
}

BoundFunction bindExcept(Call& call) {
  call.expectCount(2);
  return bindSetOperation(
      call, [](const Membership& member) { return member.array == 0 && member.found_in == 1; },
      elementType(call, 0, "two Arrays"));
}

BoundFunction bindDistinct(Call& call) {
  call.expectCount(1);
  return bindSetOperation(
      call, [](const Membership& member) { return member.is_first && !member.is_null; },
      elementType(call, 0).withNullable(false));
}

/// Tuples are never NULL, so a NULL element counts as a value.
ExpressionPtr bindUniq(Call& call) {
  const ExpressionPtr distinct = call.make("arrayDistinct", {call.make("arrayZip", call.arguments())});
  return makeCast(call.make("length", {distinct}), TypeId::UInt32, call.context());
}

ExpressionPtr bindJaccardIndex(Call& call) {
  call.expectCount(2);
  return call.make("divide", {call.make("length", {call.make("arrayIntersect", call.arguments())}),
                              call.make("length", {call.make("arrayUnion", call.arguments())})});
}

/// Gives each element of packed lists a number, knowing the position of the first that equals it.
using Numbering = Buffer<UInt32> (*)(std::span<const ListRef> lists, const Selection& firsts);

Buffer<UInt32> numberOccurrences(std::span<const ListRef> /*lists*/, const Selection& firsts) {
  Buffer<UInt32> seen(firsts.size(), 0);
  Buffer<UInt32> numbers;
  for (const UInt32 first : firsts) numbers.append(++seen[first]);
  return numbers;
}

Buffer<UInt32> numberValues(std::span<const ListRef> lists, const Selection& firsts) {
  Buffer<UInt32> numbers(firsts.size());
  for (const ListRef list : lists) {
    UInt32 values = 0;
    for (size_t at = list.offset; at < list.offset + list.size; ++at) {
      numbers[at] = firsts[at] == at ? ++values : numbers[firsts[at]];
    }
  }
  return numbers;
}

FunctionBinder enumerating(Numbering number) {
  return [number](Call& call) -> BoundFunction {
    call.expectCount(1, Call::kAnyNumber);
    for (size_t i = 0; i < call.size(); ++i) elementType(call, i, "Arrays");
    const auto kernel = [number](Vectors arguments, size_t /*rows*/) {
      const Vector zipped = zipLists(arguments);
      return withElements(zipped, Vector::flat(number(zipped.span<ListRef>(), firstEquals(zipped))));
    };
    return {DataType::array(TypeId::UInt32), kernel, call.size() > 1};
  };
}
}  // namespace

void registerArraySets(FunctionRegistry& registry) {
  registry.add("arrayDistinct", "The first of each different element, leaving out NULLs.", bindDistinct);
  registry.add("arrayUniq", "How many different elements an array has, or tuples of elements several have.", bindUniq);
  registry.add("arrayEnumerateUniq", "For each element, how many times its value has come so far.",
               enumerating(numberOccurrences));
  registry.add("arrayEnumerateDense", "For each element, its value's number in order of first appearance.",
               enumerating(numberValues));
  registry.add("arrayIntersect", "The different elements that all the arrays have.", bindIntersect);
  registry
      .add("arrayUnion", "The different elements that any of the arrays has.",
           setOperation([](const Membership& member) { return member.is_first; }))
      .alias("array_union")
      .anyCase();
  registry.add(
      "arraySymmetricDifference", "The different elements that some of the arrays have, but not all.",
      setOperation([](const Membership& member) { return member.is_first && member.found_in < member.arrays; }));
  registry.add("arrayExcept", "The elements of the first array that the second lacks.", bindExcept);
  registry.add("arrayJaccardIndex", "The size of two arrays' intersection over that of their union.", bindJaccardIndex);
}
}  // namespace stoa
