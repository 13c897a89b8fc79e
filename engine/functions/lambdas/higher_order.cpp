// The array functions that take a lambda. By the time they are bound, it has become the array of its results.
#include <algorithm>
#include "common/vectors/sorting.h"
#include "common/vectors/vector_ops.h"
#include "engine/functions/families.h"
#include "engine/functions/function_registry.h"
#include "engine/functions/nested/lists.h"

namespace stoa {
namespace {
/// The lambda's results, and the elements that they are for, each packed so that their positions agree.
struct Mapped {
  explicit Mapped(Vectors arguments)
      : results(packLists(flatten(arguments[0]))),
        values(arguments.size() == 1 ? results : packLists(flatten(arguments[1]))),
        lists(results.span<ListRef>()) {
    if (!std::ranges::equal(lists, values.span<ListRef>(), {}, &ListRef::size, &ListRef::size)) {
      throw Error(ErrorCode::SIZES_OF_ARRAYS_DONT_MATCH, "The arrays that are passed to one lambda differ in size");
    }
  }

  /// Calls `visit(list, positions)` for each row, with the positions of the elements whose result is true.
  template <class Visit>
  void forEachRow(Visit visit) const {
    const Selection matches = selectTrue(results.children()[0]);
    const UInt32* next = matches.data();
    for (const ListRef list : lists) {
      const UInt32* end = std::find_if(next, Rows(matches).data() + matches.size(),
                                       [&](UInt32 position) { return position >= list.offset + list.size; });
      visit(list, Rows(next, end));
      next = end;
    }
  }

  Vector results;
  Vector values;
  std::span<const ListRef> lists;
};

void expectArrays(const Call& call, size_t min, size_t max) {
  call.expectCount(min, max);
  for (const DataType& type : call.types()) call.expectTypes(type.id() == TypeId::Array, "a lambda and arrays");
}

void expectConditions(Call& call, size_t count) {
  expectArrays(call, count, count);
  const DataType result = call.type(0).children()[0];
  call.expectTypes(result.physical() == PhysicalType::UInt8, "a lambda that gives UInt8 or Bool");
}

/// `summarize(list, matches)` gives one number for a row.
template <class Result>
FunctionBinder summary(Result (*summarize)(ListRef, Rows)) {
  return [summarize](Call& call) -> Binding {
    expectConditions(call, 1);
    return BoundFunction{
        DataType::of(physicalTypeOf<Result>()), [summarize](Vectors arguments, size_t) {
          Buffer<Result> answers;
          Mapped(arguments).forEachRow([&](ListRef list, Rows matches) { answers.append(summarize(list, matches)); });
          return Vector::flat(std::move(answers));
        }};
  };
}

Vector filter(Vectors arguments, size_t /*rows*/) {
  const Mapped mapped(arguments);
  Buffer<ListRef> lists;
  Selection kept;
  mapped.forEachRow([&](ListRef, Rows matches) {
    lists.append({static_cast<UInt32>(kept.size()), static_cast<UInt32>(matches.size())});
    kept.append(matches);
  });
  return Vector::list(std::move(lists), gather(mapped.values.children()[0], kept));
}

Binding bindFilter(Call& call) {
  expectConditions(call, 2);
  return BoundFunction{call.type(1), filter, true};
}

enum class End : UInt8 { First, Last };

FunctionBinder pick(End end) {
  return [end](Call& call) -> Binding {
    expectConditions(call, 2);
    const DataType element = call.type(1).children()[0];
    const auto kernel = [end, element](Vectors arguments, size_t) {
      const Mapped mapped(arguments);

      Selection picked;
      mapped.forEachRow([&](ListRef, Rows matches) {
        picked.append(matches.empty() ? kNoElement : (end == End::First ? matches.front() : matches.back()));
      });
      return gatherOrDefault(elementsOf(mapped.values), std::move(picked), element);
    };
    return BoundFunction{element, kernel, true};
  };
}

/// One stable sort of all the block's elements, which are then dealt back to their rows in that order.
Vector sortWithinRows(Vectors arguments, SortOrder order) {
  const Mapped mapped(arguments);
  const SortColumn key{mapped.results.children()[0], order};
  Selection row_of_element(key.values.size());
  Buffer<ListRef> lists;
  for (const ListRef list : mapped.lists) {
    std::fill_n(row_of_element.data() + list.offset, list.size, lists.size());
    lists.append({list.offset, 0});
  }
  Selection sorted(key.values.size());
  for (const UInt32 element : sortRows({&key, 1}, key.values.size())) {
    ListRef& list = lists[row_of_element[element]];
    sorted[list.offset + list.size++] = element;
  }
  return Vector::list(std::move(lists), gather(mapped.values.children()[0], sorted));
}

FunctionBinder sort(SortOrder order) {
  return [order](Call& call) -> Binding {
    expectArrays(call, 1, 2);
    return BoundFunction{call.type(call.size() - 1),
                         [order](Vectors arguments, size_t) { return sortWithinRows(arguments, order); },
                         call.size() > 1};
  };
}
}  // namespace

void registerHigherOrder(FunctionRegistry& registry) {
  registry.add("arrayMap", "arrayMap(x -> f(x), a): the lambda's result for each element.",
               [](Call& call) -> Binding { call.rejectTypes("a lambda and arrays"); });
  registry.add("arrayFilter", "The elements for which the lambda is true.", bindFilter);
  registry.add("arrayFirst", "The first element for which the lambda is true, or the default.", pick(End::First));
  registry.add("arrayLast", "The last element for which the lambda is true, or the default.", pick(End::Last));
  registry.add("arraySort", "The elements in ascending order, or in that of a lambda's results.", sort({}));
  registry.add("arrayReverseSort", "The elements in descending order, or in that of a lambda's results.",
               sort({.descending = true}));
  registry.add("arrayCount", "For how many elements the lambda is true.",
               summary<UInt32>([](ListRef, Rows matches) -> UInt32 { return matches.size(); }));
  registry.add("arrayExists", "Whether the lambda is true for any element.",
               summary<UInt8>([](ListRef, Rows matches) -> UInt8 { return !matches.empty(); }));
  registry.add("arrayAll", "Whether the lambda is true for every element.",
               summary<UInt8>([](ListRef list, Rows matches) -> UInt8 { return matches.size() == list.size; }));
  registry.add("arrayFirstIndex", "The position of the first element for which the lambda is true, or 0.",
               summary<UInt32>(
                   [](ListRef list, Rows matches) { return matches.empty() ? 0 : matches.front() - list.offset + 1; }));
  registry.add("arrayLastIndex", "The position of the last element for which the lambda is true, or 0.",
               summary<UInt32>(
                   [](ListRef list, Rows matches) { return matches.empty() ? 0 : matches.back() - list.offset + 1; }));
}
}  // namespace stoa
