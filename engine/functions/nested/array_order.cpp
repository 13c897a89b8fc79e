// The functions that compare an array's elements with each other. Where they take a lambda, they compare its results.
#include "common/vectors/sorting.h"
#include "common/vectors/vector_ops.h"
#include "engine/functions/families.h"
#include "engine/functions/function_registry.h"
#include "engine/functions/lambdas/array_map.h"
#include "engine/functions/nested/lists.h"

namespace stoa {
namespace {
constexpr SortOrder kAscending;
constexpr SortOrder kDescending{.descending = true};

/// For kernels that take the arrays to compare, and then those to choose from if they are others.
FunctionBinder byKeys(const Kernel& kernel) {
  return [kernel](Call& call) -> BoundFunction {
    call.expectCount(1, 2);
    for (size_t i = 0; i < call.size(); ++i) elementType(call, i, "an Array, or a lambda and arrays");
    return {call.type(call.size() - 1), kernel, call.size() > 1};
  };
}

/// One stable sort of all the block's elements, which are then dealt back to their rows in that order.
Vector sortWithinRows(Vectors arguments, SortOrder order) {
  const Vector zipped = zipLists(arguments);
  const SortColumn key{elementsOf(zipped).children()[0], order};
  const Selection owners = rowsOfElements(zipped);
  Buffer<ListRef> lists;
  for (const ListRef list : zipped.span<ListRef>()) lists.append({list.offset, 0});
  Selection sorted(owners.size());
  for (const UInt32 element : sortRows({&key, 1}, owners.size())) {
    ListRef& list = lists[owners[element]];
    sorted[list.offset + list.size++] = element;
  }
  return Vector::list(std::move(lists), gather(elementsOf(zipped).children().back(), sorted));
}

FunctionBinder sort(SortOrder order) {
  return byKeys([order](Vectors arguments, size_t /*rows*/) { return sortWithinRows(arguments, order); });
}

/// The order beyond the limit is not promised, so it may as well be sorted too.
FunctionBinder sortPartly(std::string_view sort_function) {
  return [sort_function](Call& call) {
    call.expectCount(2, 3);
    call.expectTypes(call.type(0).isInteger(), "optionally a lambda, a limit, and what to sort");
    return call.make(sort_function, {call.arguments().begin() + 1, call.arguments().end()});
  };
}

FunctionBinder best(std::string_view sort_function) {
  return [sort_function](Call& call) {
    constexpr std::string_view kTakes = "optionally a lambda, a count, and arrays";
    call.expectCount(2, 3);
    call.expectTypes(call.type(0).isInteger(), kTakes);
    if (call.isConstant(0) && call.constantInteger(0) < 0) {
      throw Error(ErrorCode::BAD_ARGUMENTS, "The count of function {} must not be negative", call.name());
    }
    elementType(call, 1, kTakes);
    const DataType element = elementType(call, call.size() - 1, kTakes);
    const ExpressionPtr known =
        mapElements(call, {call[1]}, [&](Expressions key) { return call.make("isNotNull", {key[0]}); });
    const ExpressionPtr sorted = call.make(sort_function, {call.make("arrayFilter", {known, call[1]}),
                                                           call.make("arrayFilter", {known, call.arguments().back()})});
    const ExpressionPtr chosen = call.make("arraySlice", {sorted, makeLiteral(Value(1)), call[0]});
    return makeCast(chosen, DataType::array(element.withNullable(element.isNullable() && call.size() == 3)),
                    call.context());
  };
}

Vector positionsOfFirst(const Vector& lists, SortOrder order) {
  const Vector& elements = elementsOf(lists);
  Buffer<UInt32> positions;
  for (const ListRef list : lists.span<ListRef>()) {
    size_t first = list.offset;
    for (size_t at = first + 1; at < list.offset + list.size; ++at) {
      if (compareRows(elements, at, elements, first, order) < 0) first = at;
    }
    positions.append(list.size == 0 ? 0 : first - list.offset + 1);
  }
  return Vector::flat(std::move(positions));
}

FunctionBinder positionOfFirst(SortOrder order) {
  return [order](Call& call) -> BoundFunction {
    call.expectCount(1);
    elementType(call, 0);
    return {TypeId::UInt32, [order](Vectors arguments, size_t) { return positionsOfFirst(arguments[0], order); }};
  };
}

Vector compact(Vectors arguments, size_t rows) {
  const Vector zipped = zipLists(arguments);
  const Vector& keys = elementsOf(zipped).children()[0];
  return chooseElements(elementsOf(zipped).children().back(), rows, [&](size_t row, Selection& chosen) {
    const ListRef list = zipped.data<ListRef>()[row];
    for (size_t at = list.offset; at < list.offset + list.size; ++at) {
      if (at == list.offset || compareRows(keys, at - 1, keys, at) != 0) chosen.append(at);
    }
  });
}
}  // namespace

void registerArrayOrder(FunctionRegistry& registry) {
  registry.add("arraySort", "The elements in ascending order, or in that of a lambda's results.", sort(kAscending));
  registry.add("arrayReverseSort", "arraySort, descending.", sort(kDescending));
  registry.add("arrayPartialSort", "arraySort, with a limit before the array: only so many elements need be in order.",
               sortPartly("arraySort"));
  registry.add("arrayPartialReverseSort", "arrayPartialSort, descending.", sortPartly("arrayReverseSort"));
  registry.add("mapPartialSort", "arrayPartialSort for a map's entries.", sortPartly("mapSort"));
  registry.add("mapPartialReverseSort", "mapPartialSort, descending.", sortPartly("mapReverseSort"));
  registry.add("arrayTopK", "The k largest elements that are not NULL: arrayTopK([lambda,] k, a).",
               best("arrayReverseSort"));
  registry.add("arrayBottomK", "The k smallest elements that are not NULL.", best("arraySort"));
  registry.add("arrayMinIndex", "The position of the smallest element, or 0.", positionOfFirst(kAscending));
  registry.add("arrayMaxIndex", "The position of the largest element, or 0.", positionOfFirst(kDescending));
  registry.add("arrayCompact", "The array without elements that equal the one before.", byKeys(compact));
}
}  // namespace stoa
