// Drops group keys that are constants or functions of other keys, and computes them once for each group instead.
#include <algorithm>
#include "engine/optimizer/rules.h"

namespace stoa {
namespace {
/// `key` over the `kept` keys' columns, or null if it reads anything else.
ExpressionPtr overKeptKeys(const ExpressionPtr& key, const ComputedColumns& kept, const Plan& plan) {
  if (!key->deterministic) return nullptr;
  bool reads_others = false;
  const ExpressionPtr result = rewrite(key, [&](const ExpressionPtr& part) -> ExpressionPtr {
    if (part->isConstant()) return part;
    if (const auto found = kept.find(part); found != kept.end()) return columnOf(plan, found->second);
    reads_others |= part->isColumn();
    return nullptr;
  });
  return reads_others ? nullptr : result;
}

void dropKeys(PlanNode& node, AggregateStep& aggregate, const ProjectStep& inputs, const Plan& plan) {
  std::vector<ProjectStep::Item> keys;
  for (const ColumnId id : aggregate.keys) keys.push_back({id, definitionOf(inputs, id)});
  // A key can only be made of smaller ones.
  std::ranges::stable_sort(keys, {}, [](const ProjectStep::Item& key) { return key.expression->nodes; });
  ComputedColumns kept;
  ProjectStep dropped;
  for (const ProjectStep::Item& key : keys) {
    if (ExpressionPtr derived = overKeptKeys(key.expression, kept, plan)) {
      dropped.items.push_back({key.id, std::move(derived)});
    } else {
      kept.try_emplace(key.expression, key.id);
    }
  }
  // Without any key, empty input would give a row.
  if (kept.empty()) dropped.items.pop_back();
  if (dropped.items.empty()) return;
  const std::vector<ColumnId> outputs = node.outputs();
  std::erase_if(aggregate.keys, [&](ColumnId id) { return definitionOf(dropped, id) != nullptr; });
  restoreOutputs(node, outputs, dropped, plan);
}
}  // namespace

void dropDependentKeys(Plan& plan, const Context& /*context*/) {
  forEachNode(plan.root, [&](PlanNode& node) {
    auto* aggregate = node.as<AggregateStep>();
    const auto* inputs = inputAs<ProjectStep>(node);
    if (aggregate != nullptr && inputs != nullptr && aggregate->keys.size() > 1)
      dropKeys(node, *aggregate, *inputs, plan);
  });
}
}  // namespace stoa
