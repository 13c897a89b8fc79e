// The array functions that take a condition. By the time they are bound, its lambda has become the array of results.
#include <algorithm>
#include "common/vectors/vector_ops.h"
#include "engine/expressions/masks.h"
#include "engine/functions/families.h"
#include "engine/functions/function_registry.h"
#include "engine/functions/nested/lists.h"

namespace stoa {
namespace {
/// Packed lists, and which of their elements meet the condition.
struct Tested {
  explicit Tested(Vectors arguments)
      : zipped(zipLists(arguments)),
        values(elementsOf(zipped).children().back()),
        lists(zipped.span<ListRef>()),
        met(markRows(elementsOf(zipped).children()[0])) {}

  std::span<const UInt8> metIn(size_t row) const { return {met.data() + lists[row].offset, lists[row].size}; }

  Vector zipped;
  Vector values;
  std::span<const ListRef> lists;
  Mask met;
};

void expectConditions(const Call& call, size_t count) {
  call.expectCount(count);
  for (size_t i = 0; i < count; ++i) elementType(call, i, "a lambda and arrays");
  const DataType result = call.type(0).children()[0];
  call.expectTypes(result.physical() == PhysicalType::UInt8, "a lambda that gives UInt8 or Bool");
}

using Marks = std::span<const UInt8>;

/// Positions from 1, or 0 if there is none.
UInt32 firstMet(Marks met) {
  const size_t index = std::ranges::find(met, 1) - met.begin();
  return index == met.size() ? 0 : index + 1;
}

UInt32 lastMet(Marks met) { return met.rend() - std::find(met.rbegin(), met.rend(), 1); }

template <class Result>
FunctionBinder summary(Result (*summarize)(Marks)) {
  return [summarize](Call& call) -> BoundFunction {
    expectConditions(call, 1);
    return {DataType::of(physicalTypeOf<Result>()), [summarize](Vectors arguments, size_t rows) {
              const Tested tested(arguments);
              Buffer<Result> answers(rows);
              for (size_t row = 0; row < rows; ++row) answers[row] = summarize(tested.metIn(row));
              return Vector::flat(std::move(answers));
            }};
  };
}

FunctionBinder pick(UInt32 (*find)(Marks), bool or_null) {
  return [=](Call& call) -> BoundFunction {
    expectConditions(call, 2);
    DataType element = elementType(call, 1).withLowCardinality(false);
    if (or_null && !element.isNested()) element = element.withNullable();
    const auto kernel = [find, element](Vectors arguments, size_t rows) {
      const Tested tested(arguments);
      Selection picked(rows);
      for (size_t row = 0; row < rows; ++row) {
        const UInt32 position = find(tested.metIn(row));
        picked[row] = position == 0 ? kNoElement : tested.lists[row].offset + position - 1;
      }
      return gatherOrDefault(tested.values, std::move(picked), element);
    };
    return {element, kernel, true};
  };
}

/// `choose` appends the positions of one row's result; that row's elements begin at `first`.
FunctionBinder choosing(void (*choose)(Marks met, UInt32 first, Selection& chosen)) {
  return [choose](Call& call) -> BoundFunction {
    expectConditions(call, 2);
    const auto kernel = [choose](Vectors arguments, size_t rows) {
      const Tested tested(arguments);
      return chooseElements(tested.values, rows, [&](size_t row, Selection& chosen) {
        choose(tested.metIn(row), tested.lists[row].offset, chosen);
      });
    };
    return {call.type(1), kernel, true};
  };
}

void chooseMet(Marks met, UInt32 first, Selection& chosen) {
  for (size_t i = 0; i < met.size(); ++i) {
    if (met[i]) chosen.append(first + i);
  }
}

void fillForwards(Marks met, UInt32 first, Selection& chosen) {
  for (size_t i = 0; i < met.size(); ++i) chosen.append(i == 0 || met[i] ? first + i : chosen.back());
}

void fillBackwards(Marks met, UInt32 first, Selection& chosen) {
  UInt32* out = chosen.extend(met.size());
  for (size_t i = met.size(); i-- > 0;) out[i] = i + 1 == met.size() || met[i] ? first + i : out[i + 1];
}

/// Cuts before the elements that meet the condition, or with a `lag` of 1, after them.
Vector split(Vectors arguments, size_t rows, size_t lag) {
  const Tested tested(arguments);
  Buffer<ListRef> lists(rows);
  Buffer<ListRef> pieces;
  for (size_t row = 0; row < rows; ++row) {
    const Marks met = tested.metIn(row);
    const auto first_piece = static_cast<UInt32>(pieces.size());
    for (UInt32 i = 0; i < met.size(); ++i) {
      if (i == 0 || met[i - lag]) pieces.append({tested.lists[row].offset + i, 0});
      ++pieces.back().size;
    }
    lists[row] = {first_piece, static_cast<UInt32>(pieces.size() - first_piece)};
  }
  return Vector::list(std::move(lists), Vector::list(std::move(pieces), tested.values));
}

FunctionBinder splitting(size_t lag) {
  return [lag](Call& call) -> BoundFunction {
    expectConditions(call, 2);
    return {DataType::array(call.type(1)), [lag](Vectors in, size_t rows) { return split(in, rows, lag); }, true};
  };
}

Binding needsLambda(Call& call) { call.rejectTypes("a lambda and arrays"); }
}  // namespace

void registerHigherOrder(FunctionRegistry& registry) {
  registry.add("arrayMap", "The lambda's result for each element: arrayMap(x -> x + 1, a).", needsLambda);
  registry.add("arrayFold", "A value that a lambda updates with each element: arrayFold((sum, x) -> sum + x, a, 0.0).",
               needsLambda);
  registry.add("arrayFilter", "The elements for which the lambda is true.", choosing(chooseMet));
  registry.add("arrayFill", "The array with each element for which the lambda is false replaced by the one before.",
               choosing(fillForwards));
  registry.add("arrayReverseFill", "arrayFill, with the element after.", choosing(fillBackwards));
  registry.add("arraySplit", "The array cut before each element for which the lambda is true.", splitting(0));
  registry.add("arrayReverseSplit", "The array cut after each element for which the lambda is true.", splitting(1));
  registry.add("arrayFirst", "The first element for which the lambda is true, or the default.", pick(firstMet, false));
  registry.add("arrayLast", "The last element for which the lambda is true, or the default.", pick(lastMet, false));
  registry.add("arrayFirstOrNull", "The first element for which the lambda is true, or NULL.", pick(firstMet, true));
  registry.add("arrayLastOrNull", "The last element for which the lambda is true, or NULL.", pick(lastMet, true));
  registry.add("arrayFirstIndex", "The position of the first element for which the lambda is true, or 0.",
               summary(firstMet));
  registry.add("arrayLastIndex", "The position of the last element for which the lambda is true, or 0.",
               summary(lastMet));
  registry.add("arrayCount", "For how many elements the lambda is true.",
               summary<UInt64>([](Marks met) -> UInt64 { return std::ranges::count(met, 1); }));
  registry.add("arrayExists", "Whether the lambda is true for any element.",
               summary<UInt8>([](Marks met) -> UInt8 { return firstMet(met) != 0; }));
  registry.add("arrayAll", "Whether the lambda is true for every element.",
               summary<UInt8>([](Marks met) -> UInt8 { return std::ranges::count(met, 0) == 0; }));
}
}  // namespace stoa
