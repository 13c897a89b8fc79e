// What the optimizer knows about an AggregateStep that saves it work. None of it changes an answer.
#pragma once
#include <map>
#include <memory>
#include <optional>
#include <vector>
#include "common/simd/extremes.h"
#include "engine/aggregates/aggregate_function.h"
#include "engine/expressions/expression.h"

namespace stoa {
class KeyOrder;

/// Whether the function is a count whose state is its number and nothing else.
inline bool isBareCount(const BoundAggregate& aggregate) {
  return aggregate.name == "count" && aggregate.function->stateBytes() == sizeof(UInt64) &&
         !aggregate.result.isNullable();
}

struct GroupingHints {
  /// A count of which a top-N wants only the greatest values.
  std::optional<ColumnId> top_count;
  /// Of the integer keys that fit into fewer bytes than their types have.
  std::map<ColumnId, Extremes> ranges;
  /// Each block of the input is from one part of a table, and so sorted by `sorted_columns`; or null.
  std::shared_ptr<const KeyOrder> order;
  std::vector<ColumnId> sorted_columns;
  /// Rows that have a group to themselves may be partitioned with their arguments, which are smaller than the states.
  bool partitions_inputs = false;
};
}  // namespace stoa
