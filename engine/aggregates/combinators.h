// The suffixes that make one aggregate function from another, as in sumArrayIf.
#pragma once
#include <functional>
#include "engine/aggregates/aggregate_registry.h"

namespace stoa {
/// Binds the function that stands before the suffix.
using BindInner = std::function<TypedAggregate(const AggregateCall&)>;

struct Combinator {
  std::string_view suffix;
  /// The call's arguments may be Nullable.
  TypedAggregate (*bind)(AggregateCall call, const BindInner& inner);
};

/// The one that `name` ends with, or null.
const Combinator* lastCombinator(std::string_view name);

/// -Map.
TypedAggregate combineMap(AggregateCall call, const BindInner& inner);
}  // namespace stoa
