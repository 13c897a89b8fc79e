#include "engine/aggregates/events.h"
#include <algorithm>
#include "common/vectors/vector_ops.h"
#include "engine/aggregates/adapters.h"
#include "engine/aggregates/collections.h"
#include "engine/functions/nested/lists.h"

namespace stoa {
namespace {
void requireConditions(const AggregateCall& call, size_t first) {
  if (call.arguments.size() > first + kMaxConditions) {
    throw Error(ErrorCode::TOO_MANY_ARGUMENTS_FOR_FUNCTION, "{} takes at most {} conditions", call.name,
                kMaxConditions);
  }
  for (size_t index = first; index < call.arguments.size(); ++index) {
    call.require(call.arguments[index].physical() == PhysicalType::UInt8, index, "UInt8 conditions");
  }
}

Buffer<UInt32> toBits(Arguments conditions) {
  Buffer<UInt32> bits(conditions[0].size(), 0);
  for (size_t index = 0; index < conditions.size(); ++index) {
    for (const UInt32 row : selectTrue(conditions[index])) bits[row] |= 1U << index;
  }
  return bits;
}

Rewritten toTimesAndBits(Arguments given, bool keeps_all) {
  Buffer<UInt32> bits = toBits(given.subspan(1));
  Selection kept;
  for (UInt32 row = 0; row < bits.size(); ++row) {
    if (keeps_all || bits[row] != 0) kept.append(row);
  }
  return {{gather(given[0], kept), gather(Vector::flat(std::move(bits)), kept)}, std::move(kept)};
}

TypedAggregate bindRetention(const AggregateCall& call) {
  requireConditions(call, 0);
  const auto finish = [count = static_cast<UInt32>(call.arguments.size())](const Vector& met) {
    Buffer<ListRef> lists;
    Buffer<UInt8> flags;
    for (const UInt32 bits : met.span<UInt32>()) {
      lists.append({static_cast<UInt32>(flags.size()), count});
      for (size_t index = 0; index < count; ++index) flags.append(bits & bits >> index & 1);
    }
    return Vector::list(std::move(lists), Vector::flat(std::move(flags)));
  };
  const auto pack = [](Arguments given) { return Rewritten{{Vector::flat(toBits(given))}}; };
  return {convertResult(rewriteRows(bindPlain("groupBitOr", {TypeId::UInt32}).function, pack), finish),
          DataType::array(TypeId::UInt8)};
}
}  // namespace

TypedAggregate overEvents(const AggregateCall& call, bool keeps_all, const DataType& result,
                          std::function<UInt64(std::span<const Event>)> measure) {
  const DataType& time = call.arguments[0];
  call.require(
      (time.isInteger() && !time.isSignedInteger()) || time.id() == TypeId::Date || time.id() == TypeId::DateTime, 0,
      "an unsigned integer, a Date or a DateTime first");
  requireConditions(call, 1);
  const auto finish = [measure = std::move(measure),
                       widen = conversion(DataType::of(time.physical()), TypeId::UInt64)](const Vector& columns) {
    const Vector times = widen(elementsOf(columns.children()[0]));
    const auto* bits = elementsOf(columns.children()[1]).data<UInt32>();
    Buffer<UInt64> results;
    Buffer<Event> events;
    for (const ListRef list : columns.children()[0].span<ListRef>()) {
      events.clear();
      for (size_t at = list.offset; at < list.offset + list.size; ++at)
        events.append({times.data<UInt64>()[at], bits[at]});
      std::ranges::stable_sort(events, {}, &Event::time);
      results.append(measure(events));
    }
    return Vector::flat(std::move(results));
  };
  AggregatePtr events = rewriteRows(collectColumns(std::vector<DataType>{time, TypeId::UInt32}),
                                    [keeps_all](Arguments given) { return toTimesAndBits(given, keeps_all); });
  return castResult({convertResult(std::move(events), finish), TypeId::UInt64}, result);
}

void registerRetention(AggregateRegistry& registry) {
  registry.add({"retention", "For each condition, whether some row meets it and some row meets the first one.",
                bindRetention, 2, AggregateDefinition::kAny});
}
}  // namespace stoa
