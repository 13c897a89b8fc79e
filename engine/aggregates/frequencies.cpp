// Functions of how often each value occurs. They count exactly, also where ClickHouse estimates.
#include <algorithm>
#include <array>
#include <cmath>
#include "common/types/value.h"
#include "common/vectors/vector_ops.h"
#include "engine/aggregates/adapters.h"
#include "engine/aggregates/keyed_states.h"
#include "engine/aggregates/value_bytes.h"
#include "engine/functions/nested/lists.h"

namespace stoa {
namespace {
TypedAggregate counter() { return bindPlain("count", {}); }

/// Lists of the `length` entries with the greatest counts; of equal ones, those with the least keys.
Vector mostFrequent(const Vector& maps, UInt64 length) {
  const auto* counts = resultsOf(maps).data<UInt64>();
  const auto before = [counts](UInt32 a, UInt32 b) { return std::pair(counts[b], a) < std::pair(counts[a], b); };
  return chooseElements(elementsOf(maps), maps.size(), [&](size_t row, Selection& chosen) {
    const ListRef map = maps.data<ListRef>()[row];
    const size_t first = chosen.size();
    const size_t end = first + std::min<UInt64>(length, map.size);
    chooseRange(chosen, map.offset, map.size);
    std::partial_sort(chosen.begin() + first, chosen.begin() + end, chosen.end(), before);
    chosen.resize(end);
  });
}

/// The second parameter is the size of ClickHouse's sketch, which exact counts do not need.
template <bool kWithCounts>
TypedAggregate bindTopK(const AggregateCall& call) {
  const DataType& type = call.arguments[0];
  const bool weighted = call.arguments.size() == 2;
  if (weighted) call.require(call.arguments[1].isInteger(), 1, "an integer weight");
  call.positiveParameter(1, 0);
  if (call.parameters.size() == 3 && call.stringParameter(2) != "counts") {
    throw Error(ErrorCode::BAD_ARGUMENTS, "The third parameter of {} must be 'counts'", call.name);
  }
  const bool with_counts = kWithCounts || call.parameters.size() == 3;
  const auto finish = [=, length = call.positiveParameter(0, 10)](const Vector& maps) {
    const Vector top = mostFrequent(maps, length);
    const Vector items = fromValueBytes(keysOf(top), type);
    if (!with_counts) return withElements(top, items);
    const Vector errors = Vector::flat(Buffer<UInt64>(items.size(), 0));
    return withElements(top,
                        Vector::structure({items, resultsOf(top).reinterpret(errors.type()), errors}, items.size()));
  };
  return {
      convertResult(byKeyBytes((weighted ? bindPlain("sum", {call.arguments[1]}) : counter()).function), finish),
      DataType::array(with_counts ? DataType::tuple({type, TypeId::UInt64, TypeId::UInt64}, {"item", "count", "error"})
                                  : type)};
}

TypedAggregate bindAnyHeavy(const AggregateCall& call) {
  const auto finish = [type = call.arguments[0]](const Vector& maps) {
    const Vector top = mostFrequent(maps, 1);
    Selection firsts;
    for (const ListRef list : top.span<ListRef>()) firsts.append(list.size > 0 ? list.offset : kNoElement);
    return gatherOrDefault(fromValueBytes(keysOf(top), type), std::move(firsts), type);
  };
  return {convertResult(byKeyBytes(counter().function), finish), call.arguments[0]};
}

Vector entropies(const Vector& maps) {
  Buffer<Float64> bits;
  for (const ListRef map : maps.span<ListRef>()) {
    const auto counts = resultsOf(maps).span<UInt64>().subspan(map.offset, map.size);
    Float64 rows = 0;
    for (const UInt64 count : counts) rows += static_cast<Float64>(count);
    bits.append(0);
    for (const UInt64 count : counts) {
      const Float64 share = static_cast<Float64>(count) / rows;
      bits.back() -= share * std::log2(share);
    }
  }
  return Vector::flat(std::move(bits));
}

TypedAggregate bindEntropy(const AggregateCall& /*call*/) {
  return {packArguments(convertResult(byKeyBytes(counter().function), entropies)), TypeId::Float64};
}

TypedAggregate bindUpTo(const AggregateCall& call) {
  constexpr Int128 kMaxLimit = 100;
  const Int128 limit = call.parameters.empty() ? 5 : call.integerParameter(0);
  if (limit < 0 || limit > kMaxLimit) {
    throw Error(ErrorCode::ARGUMENT_OUT_OF_BOUND, "The parameter of {} must be from 0 to 100", call.name);
  }
  const auto cap = [most = static_cast<UInt64>(limit + 1)](const Vector& counts) {
    Buffer<UInt64> capped;
    for (const UInt64 count : counts.span<UInt64>()) capped.append(std::min(count, most));
    return Vector::flat(std::move(capped));
  };
  return {convertResult(counter().function, cap), TypeId::UInt64};
}

/// The parameter is the precision of ClickHouse's sketch.
TypedAggregate bindCombinedCount(const AggregateCall& call) {
  if (const UInt64 precision = call.positiveParameter(0, 17); precision < 12 || precision > 20) {
    throw Error(ErrorCode::ARGUMENT_OUT_OF_BOUND, "The parameter of {} must be from 12 to 20", call.name);
  }
  return counter();
}

TypedAggregate bindSingleValue(const AggregateCall& call) {
  call.require(!call.arguments[0].isNested(), 0, "a value that can be NULL");
  const auto finish = [](const Vector& pairs) {
    Buffer<UInt8> nulls;
    for (const UInt64 count : pairs.children()[0].span<UInt64>()) nulls.append(count != 1);
    return pairs.children()[1].withNulls(Vector::flat(std::move(nulls)));
  };
  return {convertResult(sideBySide(std::array{counter(), bindPlain("any", call.arguments)}).function, finish),
          call.arguments[0].withNullable()};
}
}  // namespace

void registerFrequencies(AggregateRegistry& registry) {
  constexpr size_t kAny = AggregateDefinition::kAny;
  const auto add_top = [&](const char* name, const char* help, auto* bind, size_t arguments) {
    registry.add({name, help, bind, arguments, arguments, 0, 3});
  };
  add_top("topK", "topK(n)(x): an array of the n most frequent values, by default 10, the most frequent first.",
          bindTopK<false>, 1);
  add_top("topKWeighted", "topK where each row counts as often as the second argument says.", bindTopK<false>, 2);
  add_top("approx_top_k", "topK as tuples of item, count and error. The error is always 0.", bindTopK<true>, 1);
  add_top("approx_top_sum", "topKWeighted as tuples of item, count and error.", bindTopK<true>, 2);
  registry.addAlias("approx_top_count", "approx_top_k", true);
  registry.add({"anyHeavy", "The most frequent value.", bindAnyHeavy});
  registry.add({"entropy", "The Shannon entropy of the values, in bits.", bindEntropy, 1, kAny});

  registry.addDistinct("uniqExact", "count",
                       "The number of different values, or of different tuples of the arguments.");
  const char* const estimate = "The same as uniqExact: ClickHouse estimates it, Stoa counts.";
  for (const char* name : {"uniq", "uniqHLL12", "uniqTheta"}) registry.addDistinct(name, "count", estimate);
  const auto add_count = [&](const char* name, const char* help, auto* bind) {
    registry.add({.name = name,
                  .help = help,
                  .bind = bind,
                  .max_arguments = kAny,
                  .max_parameters = 1,
                  .never_null = true,
                  .distinct = true});
  };
  for (const char* name : {"uniqCombined", "uniqCombined64"}) add_count(name, estimate, bindCombinedCount);
  add_count("uniqUpTo",
            "uniqUpTo(n)(x): the number of different values, or n + 1 if there are more. n is 5 by default.", bindUpTo);
  registry.add({.name = "singleValueOrNull",
                .help = "The value if there is exactly one different value, else NULL.",
                .bind = bindSingleValue,
                .distinct = true});
}
}  // namespace stoa
