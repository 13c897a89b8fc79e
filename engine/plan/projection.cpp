// Builds the steps that compute columns.
#include "engine/plan/projection.h"

namespace stoa {
ExpressionPtr columnOf(const Plan& plan, ColumnId id) {
  return makeColumn(id, plan.columns[id].name, plan.columns[id].type);
}

ExpressionPtr readComputed(const ExpressionPtr& expression, const ComputedColumns& computed, const Plan& plan) {
  if (computed.empty()) return expression;
  return rewrite(expression, [&](const ExpressionPtr& part) -> ExpressionPtr {
    // A constant must stay one, since functions are bound to their constant arguments.
    if (part->isConstant()) return part;
    const auto found = computed.find(part);
    if (found == computed.end()) return nullptr;
    return part->isColumn() && part->column == found->second ? part : columnOf(plan, found->second);
  });
}

void addStep(PlanNode& node, decltype(PlanNode::step) step) {
  PlanNode top{.step = std::move(step), .max_threads = node.max_threads};
  top.inputs.push_back(std::move(node));
  node = std::move(top);
}

Projection Projection::passing(const PlanNode& node, Plan& plan) {
  Projection projection(plan);
  for (const ColumnId id : node.outputs()) projection.append(columnOf(plan, id));
  return projection;
}

ColumnId Projection::share(const ExpressionPtr& expression) {
  if (expression->isColumn()) {
    return expression->column < passed_.size() && passed_[expression->column] ? expression->column : append(expression);
  }
  const auto found = computed_.find(expression);
  return found == computed_.end() ? append(expression) : found->second;
}

ColumnId Projection::append(const ExpressionPtr& expression) {
  passed_.resize(plan_.columns.size());
  const bool passes = expression->isColumn() && !passed_[expression->column];
  const ColumnId id = passes ? expression->column : plan_.addColumn({}, expression->type);
  if (passes) passed_[id] = true;
  if (!expression->isColumn()) computed_.try_emplace(expression, id);
  items_.push_back({id, expression});
  return id;
}
}  // namespace stoa
