// GROUP BY with a LIMIT and no order may give any groups, so it is made to give those with the least key: that is a
// top-N, whose threshold lets the scan skip the rows of all the others.
#include <algorithm>
#include "engine/optimizer/rules.h"

namespace stoa {
void limitGroups(Plan& plan, const Context& /*context*/) {
  forEachNode(plan.root, [&](PlanNode& node) {
    const auto* limit = node.as<LimitStep>();
    const auto* aggregate = inputAs<AggregateStep>(node);
    if (!limit || !limit->limit || !aggregate || aggregate->keys.empty() || aggregate->in_order) return;
    if (limit->offset > kFewRows || *limit->limit > kFewRows) return;
    // The widest key is likely to have the most values, and so the fewest ties.
    const auto width = [&](ColumnId key) {
      const PhysicalType type = plan.columns[key].type.physical();
      return isNumber(type) ? widthOf(type) : sizeof(UInt32);
    };
    const ColumnId key = *std::ranges::max_element(aggregate->keys, {}, width);
    PlanNode sort{SortStep{{{key}}, limit->offset + *limit->limit}, std::move(node.inputs), node.max_threads};
    node.inputs.clear();
    node.inputs.push_back(std::move(sort));
  });
}
}  // namespace stoa
