// Merges an aggregation's partitions in parallel, and yields its groups.
#pragma once
#include "engine/pipeline/pipeline.h"

namespace stoa {
class Aggregation;
class TopThreshold;

/// A top-N over the groups. The other columns are computed only for groups that can reach it.
struct GroupTop {
  std::shared_ptr<const TopThreshold> threshold;  ///< Null if there is none.
  size_t column = 0;
  bool is_greatest_count = false;  ///< Then most other groups are not even merged.
};

/// Blocks hold the keys, then the functions' results.
std::shared_ptr<Source> makeGroupSource(std::shared_ptr<Aggregation> aggregation, GroupTop top = {});
}  // namespace stoa
