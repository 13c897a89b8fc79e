#include "engine/aggregates/combinators.h"
#include <algorithm>
#include <array>
#include <numeric>
#include "common/vectors/vector_ops.h"
#include "engine/aggregates/adapters.h"
#include "engine/aggregates/keyed_states.h"
#include "engine/functions/nested/lists.h"

namespace stoa {
namespace {
/// The rows `kept` of the first `count` arguments.
Rewritten keptRows(Arguments arguments, size_t count, Selection kept) {
  Block block = gather(Block{{arguments.begin(), arguments.begin() + static_cast<ptrdiff_t>(count)}}, kept);
  return {std::move(block.columns), std::move(kept)};
}

void takeElementTypes(AggregateCall& call) {
  call.requireArguments(1, AggregateDefinition::kAny);
  for (size_t index = 0; index < call.arguments.size(); ++index) {
    call.require(call.arguments[index].id() == TypeId::Array, index, "arrays");
    call.arguments[index] = DataType(call.arguments[index].children()[0]);
  }
}

Vector resultOfNothing(const TypedAggregate& typed) { return aggregateRows(*typed.function, 1, {}, {}); }

TypedAggregate combineIf(AggregateCall call, const BindInner& inner) {
  call.takeCondition();
  const TypedAggregate typed = inner(call);
  const auto filter = [](Arguments given) { return keptRows(given, given.size() - 1, selectTrue(given.back())); };
  return {rewriteRows(typed.function, filter), typed.result};
}

TypedAggregate combineDistinct(AggregateCall call, const BindInner& inner) {
  call.requireArguments(1, AggregateDefinition::kAny);
  call.distinct = true;
  const TypedAggregate typed = inner(call);
  const auto finish = [function = typed.function](const Vector& maps) {
    return aggregateRows(*function, maps.size(), rowsOfElements(maps), keysOf(maps).children());
  };
  return {convertResult(packArguments(byKey(DataType::tuple(call.arguments), alwaysNull()).function), finish),
          typed.result};
}

template <bool kNull>
TypedAggregate combineOrFill(AggregateCall call, const BindInner& inner) {  // NOLINT(*-unnecessary-value-param)
  TypedAggregate typed = inner(call);
  if (typed.result.isNullable() || typed.result.isNested()) return typed;
  typed = defaultIfEmpty(typed.function, typed.result.withNullable(kNull));
  if (std::ranges::any_of(call.arguments, &DataType::isNullable)) typed.function = skipNulls(typed.function);
  return typed;
}

TypedAggregate combineArray(AggregateCall call, const BindInner& inner) {
  takeElementTypes(call);
  const TypedAggregate typed = inner(call);
  return {overElements(typed.function), typed.result};
}

TypedAggregate combineForEach(AggregateCall call, const BindInner& inner) {
  takeElementTypes(call);
  const TypedAggregate typed = inner(call);
  const TypedAggregate arrays = byPosition(typed, resultOfNothing(typed));
  const auto add_positions = [](Arguments given) {
    const Vector lists = packLists(given[0]);
    Selection positions;
    for (const ListRef list : lists.span<ListRef>()) chooseRange(positions, 0, list.size);
    Rewritten rewritten{{withElements(lists, Vector::flat(std::move(positions)))}};
    rewritten.arguments.insert(rewritten.arguments.end(), given.begin(), given.end());
    return rewritten;
  };
  return {rewriteRows(overElements(arrays.function), add_positions), arrays.result};
}

/// The keys from `start` up to `end`, cut into ranges of `step`.
struct Buckets {
  Int128 start, end, step;

  /// Moves the last argument, a key, to the front as its bucket's number.
  Rewritten operator()(Arguments given) const {
    const Vector keys = flatten(given.back());
    Selection kept;
    Selection buckets;
    dispatchInteger(keys.type(), [&]<class T> {
      for (UInt32 row = 0; row < keys.size(); ++row) {
        const Int128 key = keys.data<T>()[row];
        if (keys.isNull(row) || key < start || key >= end) continue;
        kept.append(row);
        buckets.append(static_cast<UInt32>((key - start) / step));
      }
    });
    Rewritten rewritten = keptRows(given, given.size() - 1, std::move(kept));
    rewritten.arguments.insert(rewritten.arguments.begin(), Vector::flat(std::move(buckets)));
    return rewritten;
  }
};

TypedAggregate combineResample(AggregateCall call, const BindInner& inner) {
  constexpr Int128 kMaxBuckets = 1 << 20;
  call.requireArguments(1, AggregateDefinition::kAny);
  const DataType& key = call.arguments.back();
  call.require(key.isInteger() || key.isDate() || key.id() == TypeId::DateTime, call.arguments.size() - 1,
               "an integer key last");
  call.arguments.pop_back();
  call.requireParameters(3, AggregateDefinition::kAny);
  const size_t first = call.parameters.size() - 3;
  const Buckets buckets{call.integerParameter(first), call.integerParameter(first + 1),
                        call.integerParameter(first + 2)};
  const Int128 count = buckets.step > 0 ? (buckets.end - buckets.start + buckets.step - 1) / buckets.step : 0;
  if (buckets.step <= 0 || count > kMaxBuckets) {
    throw Error(ErrorCode::ARGUMENT_OUT_OF_BOUND, "The step of {} must be positive, and give at most {} ranges",
                call.name, static_cast<Int64>(kMaxBuckets));
  }
  call.parameters = call.parameters.first(first);
  const TypedAggregate typed = inner(call);
  const TypedAggregate arrays = byPosition(typed, resultOfNothing(typed), std::max<Int128>(count, 0));
  return {rewriteRows(arrays.function, buckets), arrays.result};
}

template <bool kGreatest>
TypedAggregate combineArgExtreme(AggregateCall call, const BindInner& inner) {
  call.requireArguments(1, AggregateDefinition::kAny);
  call.arguments.pop_back();
  const TypedAggregate typed = inner(call);
  std::vector<size_t> key_first(call.arguments.size() + 1, call.arguments.size());
  std::iota(key_first.begin() + 1, key_first.end(), 0);
  const auto pick = [filler = resultOfNothing(typed)](const Vector& maps) {
    Selection picked;
    for (const ListRef map : maps.span<ListRef>()) {
      picked.append(map.size == 0 ? resultsOf(maps).size() : map.offset + (kGreatest ? map.size - 1 : 0));
    }
    return gather(concatenate(std::array{resultsOf(maps), filler}), picked);
  };
  return {pickArguments(skipNulls(convertResult(byKeyBytes(typed.function), pick)), key_first), typed.result};
}

TypedAggregate refuseStates(AggregateCall call, const BindInner& /*inner*/) {  // NOLINT(*-unnecessary-value-param)
  throw Error(ErrorCode::NOT_IMPLEMENTED, "{}: the combinators -State and -Merge are not implemented", call.name);
}

constexpr Combinator kCombinators[] = {
    {"If", combineIf},
    {"Distinct", combineDistinct},
    {"OrNull", combineOrFill<true>},
    {"OrDefault", combineOrFill<false>},
    {"Array", combineArray},
    {"Map", combineMap},
    {"ForEach", combineForEach},
    {"Resample", combineResample},
    {"ArgMin", combineArgExtreme<false>},
    {"ArgMax", combineArgExtreme<true>},
    {"SimpleState", refuseStates},
    {"State", refuseStates},
    {"Merge", refuseStates},
};
}  // namespace

TypedAggregate combineMap(AggregateCall call, const BindInner& inner) {
  call.requireArguments(1, 1);
  call.require(call.arguments[0].id() == TypeId::Map, 0, "a Map");
  const DataType entry = call.arguments[0].children()[0];
  call.arguments = {entry.children()[1]};
  const TypedAggregate maps = byKey(entry.children()[0].withLowCardinality(false), inner(call));
  return {overElements(unpackArgument(maps.function)), maps.result};
}

const Combinator* lastCombinator(std::string_view name) {
  const auto* found = std::ranges::find_if(kCombinators, [&](auto& one) { return name.ends_with(one.suffix); });
  return found == std::end(kCombinators) ? nullptr : found;
}
}  // namespace stoa
