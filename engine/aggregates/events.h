// Rows as events: a time, and which of some conditions hold.
#pragma once
#include <functional>
#include <span>
#include "engine/aggregates/aggregate_registry.h"

namespace stoa {
constexpr size_t kMaxConditions = 32;

struct Event {
  UInt64 time;
  UInt64 conditions;  ///< The first is the lowest bit.

  bool meets(size_t condition) const { return (conditions >> condition & 1) != 0; }
};

/// For a call of a time and conditions: what `measure` makes of each group's events, in the order of their times.
/// Rows that meet no condition are among them only if `keeps_all`. `result` is an unsigned integer.
TypedAggregate overEvents(const AggregateCall& call, bool keeps_all, const DataType& result,
                          std::function<UInt64(std::span<const Event>)> measure);
}  // namespace stoa
