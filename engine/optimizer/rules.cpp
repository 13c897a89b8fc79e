// What the rewrite rules share.
#include "engine/optimizer/rules.h"

namespace stoa {
void forEachNode(PlanNode& root, const std::function<void(PlanNode&)>& visit) {
  for (PlanNode& input : root.inputs) forEachNode(input, visit);
  visit(root);
}

void removeStep(PlanNode& node) {
  PlanNode input = std::move(node.inputs[0]);
  node = std::move(input);
}

const SortStep* smallTopN(PlanNode& node) {
  const SortStep* sort = node.as<LimitStep>() != nullptr ? inputAs<SortStep>(node) : nullptr;
  return sort != nullptr && sort->limit && *sort->limit <= kFewRows ? sort : nullptr;
}

ExpressionPtr definitionOf(const ProjectStep& project, ColumnId id) {
  for (const ProjectStep::Item& item : project.items) {
    if (item.id == id) return item.expression;
  }
  return nullptr;
}

Definitions::Definitions(const ProjectStep& project) {
  for (const ProjectStep::Item& item : project.items) {
    if (item.id >= by_id_.size()) by_id_.resize(item.id + 1);
    by_id_[item.id] = &item.expression;
  }
}

ExpressionPtr Definitions::substitute(const ExpressionPtr& expression) const {
  constexpr size_t kMaxGrownNodes = 200;
  size_t nodes = expression->nodes;
  bool refused = false;
  ExpressionPtr result = rewrite(expression, [&](const ExpressionPtr& part) -> ExpressionPtr {
    if (!part->isColumn()) return nullptr;
    const ExpressionPtr& definition = *by_id_[part->column];
    if (definition->isColumn()) return definition->column == part->column ? part : definition;
    nodes += definition->nodes - 1;
    refused |= !definition->deterministic || (nodes > kMaxGrownNodes && part != expression);
    return refused ? part : definition;
  });
  return refused ? nullptr : result;
}

void restoreOutputs(PlanNode& node, std::span<const ColumnId> outputs, const ProjectStep& computed, const Plan& plan) {
  ProjectStep project;
  project.items.reserve(outputs.size());
  for (const ColumnId id : outputs) {
    const ExpressionPtr definition = definitionOf(computed, id);
    project.items.push_back({id, definition ? definition : columnOf(plan, id)});
  }
  addStep(node, std::move(project));
}

bool isPlain(const AggregateStep::Item& item, std::string_view name) {
  return item.aggregate.name == name && !item.aggregate.distinct && !item.aggregate.filtered;
}
}  // namespace stoa
