// Functions whose result is an array, or a text, of the group's values.
#include <algorithm>
#include <array>
#include <random>
#include <string>
#include "common/types/value.h"
#include "common/vectors/sorting.h"
#include "common/vectors/string_builder.h"
#include "common/vectors/vector_ops.h"
#include "engine/aggregates/adapters.h"
#include "engine/aggregates/collections.h"
#include "engine/aggregates/keyed_states.h"
#include "engine/functions/nested/lists.h"

namespace stoa {
namespace {
/// Appends the positions among `all` of what a group's array is to hold, given the group's `list`.
using Choose = std::function<void(const Vector& all, ListRef list, Selection& chosen)>;

TypedAggregate chooseFromValues(const DataType& type, Choose choose) {
  const auto finish = [choose = std::move(choose)](const Vector& lists) {
    return chooseElements(elementsOf(lists), lists.size(), [&](size_t row, Selection& chosen) {
      choose(elementsOf(lists), lists.data<ListRef>()[row], chosen);
    });
  };
  return {convertResult(collectValues(type), finish), DataType::array(type)};
}

TypedAggregate bindGroupArray(const AggregateCall& call) {
  return {collectValues(call.arguments[0], call.positiveParameter(0, UINT64_MAX)), DataType::array(call.arguments[0])};
}

TypedAggregate bindArrayConcat(const AggregateCall& call) {
  const BoundAggregate bound = bindAggregate("groupArrayArray", {}, call.arguments);
  return {bound.function, bound.result};
}

TypedAggregate bindSorted(const AggregateCall& call) {
  const UInt64 length = call.positiveParameter(0, 0);
  return chooseFromValues(call.arguments[0], [length](const Vector& all, ListRef list, Selection& chosen) {
    const SortColumn values{all.slice(list.offset, list.size)};
    for (const UInt32 row : sortRows({&values, 1}, list.size, length)) chosen.append(list.offset + row);
  });
}

/// In ClickHouse's order, that of a ring in which value i has place i % length.
TypedAggregate bindLast(const AggregateCall& call) {
  const UInt64 length = call.positiveParameter(0, 0);
  return chooseFromValues(call.arguments[0], [length](const Vector& /*all*/, ListRef list, Selection& chosen) {
    for (UInt64 place = 0; place < length && place < list.size; ++place) {
      chosen.append(list.offset + place + (list.size - 1 - place) / length * length);
    }
  });
}

TypedAggregate bindSample(const AggregateCall& call) {
  const UInt64 length = call.positiveParameter(0, 0);
  const UInt64 seed = call.parameters.size() > 1 ? call.integerParameter(1) : std::random_device()();
  return chooseFromValues(call.arguments[0], [=](const Vector& /*all*/, ListRef list, Selection& chosen) {
    std::mt19937_64 random(seed + list.offset);
    UInt64 wanted = length;
    for (UInt32 index = 0; index < list.size; ++index) {
      if (random() % (list.size - index) >= wanted) continue;
      chosen.append(list.offset + index);
      --wanted;
    }
  });
}

/// Counts the arrays, and for each value those that hold it.
TypedAggregate bindIntersect(const AggregateCall& call) {
  call.require(call.arguments[0].id() == TypeId::Array, 0, "an array");
  const DataType element = call.arguments[0].children()[0];
  const TypedAggregate count = bindPlain("count", {});
  const auto without_repeats = [](const Vector& arrays) {
    const Vector packed = packLists(arrays);
    const Selection firsts = firstEquals(packed);
    return chooseElements(elementsOf(packed), packed.size(), [&](size_t row, Selection& chosen) {
      const ListRef list = packed.data<ListRef>()[row];
      for (UInt32 at = list.offset; at < list.offset + list.size; ++at) {
        if (firsts[at] == at) chosen.append(at);
      }
    });
  };
  const TypedAggregate holders{convertArguments(overElements(byKey(element, count).function), without_repeats)};
  const auto finish = [](const Vector& pairs) {
    const Vector& maps = pairs.children()[1];
    return chooseElements(keysOf(maps), maps.size(), [&](size_t row, Selection& chosen) {
      const ListRef map = maps.data<ListRef>()[row];
      for (UInt32 entry = map.offset; entry < map.offset + map.size; ++entry) {
        if (resultsOf(maps).data<UInt64>()[entry] == pairs.children()[0].data<UInt64>()[row]) chosen.append(entry);
      }
    });
  };
  return {convertResult(sideBySide(std::array{count, holders}).function, finish), call.arguments[0]};
}

TypedAggregate bindInsertAt(const AggregateCall& call) {
  static constexpr UInt64 kMaxLength = 0xFFFFFF;
  const DataType& type = call.arguments[0];
  call.require(call.arguments[1].isInteger() && !call.arguments[1].isSignedInteger(), 1, "an unsigned position");
  const UInt64 length = call.positiveParameter(1, 0);
  const auto check_length = [](UInt64 last) {
    if (last < kMaxLength) return;
    throw Error(ErrorCode::TOO_LARGE_ARRAY_SIZE, "groupArrayInsertAt makes at most {} elements", kMaxLength);
  };
  if (length > 0) check_length(length - 1);
  const Vector filler = call.parameters.empty() || call.parameters[0].isNull()
                            ? Vector::constant(type, type.defaultValue(), 1)
                            : parameterAs(call.parameters[0], type, call);
  const auto place = [=, widen = conversion(call.arguments[1], TypeId::UInt64)](Arguments given) {
    const Vector wide = widen(given[1]);
    Selection kept;
    Selection positions;
    for (UInt32 row = 0; row < wide.size(); ++row) {
      const UInt64 position = wide.data<UInt64>()[row];
      if (length > 0 && position >= length) continue;
      check_length(position);
      kept.append(row);
      positions.append(position);
    }
    return Rewritten{{Vector::flat(std::move(positions)), gather(given[0], kept)}, std::move(kept)};
  };
  const TypedAggregate arrays =
      byPosition(bindPlain("any", {type}), filler, length > 0 ? std::optional<UInt32>(length) : std::nullopt);
  return {rewriteRows(arrays.function, place), arrays.result};
}

/// `Sum` is what `T` is added in, so that it may wrap around. A `window` of 0 is the whole list.
template <class T, class Sum = T>
Vector movingSums(const Vector& lists, UInt64 window, bool divides) {
  const T* values = elementsOf(lists).data<T>();
  Buffer<T> results;
  Buffer<Sum> totals;
  for (const ListRef list : lists.span<ListRef>()) {
    const UInt64 width = window > 0 ? window : list.size;
    totals.clear();
    for (size_t index = 0; index < list.size; ++index) {
      totals.append((index > 0 ? totals.back() : 0) + static_cast<Sum>(values[list.offset + index]));
      const auto sum = static_cast<T>(totals.back() - (index >= width ? totals[index - width] : 0));
      results.append(divides ? sum / static_cast<T>(width) : sum);
    }
  }
  return withElements(lists, Vector::flat(std::move(results)).reinterpret(elementsOf(lists).type()));
}

template <bool kAverage>
TypedAggregate bindMoving(const AggregateCall& call) {
  const DataType& type = call.arguments[0];
  call.require(type.isNumber() || type.isDecimal(), 0, "a number");
  const DataType result = kAverage && !type.isDecimal() ? TypeId::Float64 : bindPlain("sum", {type}).result;
  auto* sums = result.isFloat()     ? movingSums<Float64>
               : result.isDecimal() ? movingSums<Int128, UInt128>
                                    : movingSums<UInt64>;
  const auto finish = [sums, window = call.positiveParameter(0, 0)](const Vector& lists) {
    return sums(lists, window, kAverage);
  };
  return {convertResult(convertArguments(collectValues(result), conversion(type, result)), finish),
          DataType::array(result)};
}

/// Of lists of texts, and perhaps of the delimiters that came with them.
Vector joinTexts(const Vector& columns, std::string_view delimiter) {
  const Vector& lists = columns.children()[0];
  const auto* texts = elementsOf(lists).data<std::string_view>();
  StringBuilder results(lists.size());
  Buffer<char> joined;
  for (const ListRef list : lists.span<ListRef>()) {
    joined.clear();
    for (UInt32 at = list.offset; at < list.offset + list.size; ++at) {
      if (columns.children().size() > 1) delimiter = elementsOf(columns.children()[1]).data<std::string_view>()[at];
      if (at > list.offset) joined.append(std::span(delimiter));
      joined.append(std::span(texts[at]));
      checkStringSize(joined.size());
    }
    results.append({joined.data(), joined.size()});
  }
  return std::move(results).finish();
}

TypedAggregate bindConcat(const AggregateCall& call) {
  if (call.arguments.size() > 1) call.require(call.arguments[1].isString(), 1, "a String as the delimiter");
  const std::string delimiter(call.parameters.empty() ? "" : call.stringParameter(0));
  const std::vector<DataType> strings(call.arguments.size(), TypeId::String);
  const auto print = [to_text = conversion(call.arguments[0], TypeId::String, call.time_zone)](Arguments given) {
    Rewritten rewritten{{given.begin(), given.end()}};
    rewritten.arguments[0] = to_text(given[0]);
    return rewritten;
  };
  AggregatePtr texts = rewriteRows(collectColumns(strings, call.positiveParameter(1, UINT64_MAX)), print);
  return {convertResult(std::move(texts), [delimiter](const Vector& columns) { return joinTexts(columns, delimiter); }),
          TypeId::String};
}
}  // namespace

void registerGroupArrays(AggregateRegistry& registry) {
  const auto add = [&](AggregateDefinition definition) {
    definition.order_sensitive = true;
    registry.add(std::move(definition));
  };
  add({"groupArray", "An array of the values in the order met. groupArray(n)(x) keeps the first n.", bindGroupArray, 1,
       1, 0, 1});
  registry.addAlias("array_agg", "groupArray", true);
  add({.name = "array_concat_agg",
       .help = "The same as groupArrayArray.",
       .bind = bindArrayConcat,
       .case_insensitive = true});
  registry.addDistinct("groupUniqArray", "groupArray", "An array of the different values, in any order.");
  add({"groupArrayLast", "groupArrayLast(n)(x): an array of the last n values met.", bindLast, 1, 1, 1, 1});
  add({"groupArrayInsertAt",
       "groupArrayInsertAt(default, length)(x, position): an array with each value at its position, from 0.",
       bindInsertAt, 2, 2, 0, 2});
  add({"groupArrayMovingSum", "groupArrayMovingSum(n)(x): for each value, the sum of the last n, by default of all.",
       bindMoving<false>, 1, 1, 0, 1});
  add({"groupArrayMovingAvg", "groupArrayMovingSum divided by n, which by default is the number of values.",
       bindMoving<true>, 1, 1, 0, 1});
  add({"groupConcat", "groupConcat(delimiter, limit)(x) or groupConcat(x, delimiter): the values as one text.",
       bindConcat, 1, 2, 0, 2});
  for (const char* alias : {"group_concat", "string_agg"}) registry.addAlias(alias, "groupConcat", true);
  registry.add({"groupArraySorted", "groupArraySorted(n)(x): an array of the n least values, ascending.", bindSorted, 1,
                1, 1, 1});
  registry.add({"groupArraySample", "groupArraySample(n, seed)(x): an array of n values chosen at random.", bindSample,
                1, 1, 1, 2});
  registry.add({"groupArrayIntersect", "An array of the values that are in all of the arrays.", bindIntersect});
}
}  // namespace stoa
