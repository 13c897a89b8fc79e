// Counts rows instead of values that are never NULL, so that they need not be read, and counts them only once.
#include <algorithm>
#include "engine/optimizer/rules.h"

namespace stoa {
namespace {
bool countsEveryRow(const AggregateStep::Item& item, const Plan& plan) {
  const auto is_nullable = [&](ColumnId argument) { return plan.columns[argument].type.isNullable(); };
  return isPlain(item, "count") && std::ranges::none_of(item.arguments, is_nullable);
}
}  // namespace

void simplifyCounts(Plan& plan, const Context& /*context*/) {
  forEachNode(plan.root, [&](PlanNode& node) {
    auto* aggregate = node.as<AggregateStep>();
    if (aggregate == nullptr) return;
    std::optional<ColumnId> first;
    ProjectStep copies;
    for (AggregateStep::Item& item : aggregate->items) {
      if (!countsEveryRow(item, plan)) continue;
      if (first) {
        copies.items.push_back({item.id, columnOf(plan, *first)});
        continue;
      }
      first = item.id;
      if (!item.arguments.empty()) item = {item.id, bindAggregate("count", {}, {})};
    }
    if (!copies.items.empty()) restoreOutputs(node, node.outputs(), copies, plan);
  });
}
}  // namespace stoa
