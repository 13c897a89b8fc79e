// Stops keeping an order that nothing observes: drops such sorts, and runs DISTINCT as a parallel aggregation.
#include <algorithm>
#include "engine/optimizer/rules.h"

namespace stoa {
namespace {
/// What the steps above a node make of its rows.
struct Demand {
  bool order = true;
  bool early_end = false;  ///< A LIMIT may be met before the input is exhausted.
};

/// A stored table's rows come in no order that a query may rely on, unlike those of numbers() or values().
bool hasOrder(const PlanNode& node) {
  if (const auto* scan = node.as<ScanStep>()) return !scan->table->supportsPushdown();
  return node.as<AggregateStep>() == nullptr && node.inputs.size() == 1 &&
         (node.as<SortStep>() != nullptr || hasOrder(node.inputs[0]));
}

void distinctToAggregate(PlanNode& node, const Plan& plan) {
  const std::vector<ColumnId> outputs = node.outputs();
  std::vector<ColumnId> keys = node.as<DistinctStep>()->keys;
  if (keys.size() != outputs.size()) return;  // It also carries sort keys, from the first row of each group.
  node.step = AggregateStep{.keys = std::move(keys)};
  restoreOutputs(node, outputs, {}, plan);
}

Demand demandOnInput(const PlanNode& node, Demand demand) {
  if (const auto* aggregate = node.as<AggregateStep>()) return {.order = aggregate->in_order};
  if (const auto* limit = node.as<LimitStep>()) return {.early_end = limit->limit.has_value()};
  if (node.as<SortStep>() != nullptr) return {.order = false};
  if (const auto* join = node.as<JoinStep>()) {  // ANY and its like take the first match.
    demand.order |= join->matches != JoinStep::Matches::All && join->matches != JoinStep::Matches::Mark;
  }
  if (const auto* other = node.as<OperatorStep>()) demand.order |= other->op->needsOrder();
  if (const auto* distinct = node.as<DistinctStep>()) demand.order |= distinct->keys.size() != node.outputs().size();
  if (const auto* filter = node.as<FilterStep>()) demand.order |= !filter->condition->deterministic;
  if (const auto* project = node.as<ProjectStep>()) {  // Such a function may number the rows.
    demand.order |=
        std::ranges::any_of(project->items, [](const auto& item) { return !item.expression->deterministic; });
  }
  return demand;
}

void relax(PlanNode& node, Demand demand, const Plan& plan) {
  while (node.as<SortStep>() != nullptr && !demand.order) removeStep(node);
  if (node.as<DistinctStep>() != nullptr && !demand.early_end && (!demand.order || !hasOrder(node))) {
    distinctToAggregate(node, plan);
  }
  for (PlanNode& input : node.inputs) relax(input, demandOnInput(node, demand), plan);
}
}  // namespace

void relaxOrder(Plan& plan, const Context& /*context*/) { relax(plan.root, {}, plan); }
}  // namespace stoa
