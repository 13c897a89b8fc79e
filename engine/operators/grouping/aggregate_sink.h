// The sink that feeds blocks to one or more aggregations.
#pragma once
#include <optional>
#include "engine/operators/grouping/aggregation.h"
#include "engine/pipeline/pipeline.h"

namespace stoa {
class SpillSpace;

/// Which of a block's columns go into an aggregation, by position.
struct AggregationFeed {
  struct Update {
    size_t function;
    std::vector<size_t> arguments;
    std::optional<size_t> filter;
  };
  std::shared_ptr<Aggregation> target;
  std::vector<size_t> keys;
  std::optional<size_t> filter;  ///< Other rows do not even make a group.
  std::vector<Update> updates;
  KeyBound bound;
  SortedKeys sorted;
};

/// When memory is short, the groups made so far stay and later rows go to disk as they are. So no state has to.
std::shared_ptr<Sink> makeAggregateSink(std::vector<AggregationFeed> feeds, SpillSpace& space);
}  // namespace stoa
