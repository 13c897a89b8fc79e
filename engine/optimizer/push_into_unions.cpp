// Copies the conditions and the top-N above a UNION into each of its branches, from where other rules take them on.
#include <algorithm>
#include "engine/optimizer/rules.h"
#include "engine/plan/pipeline_builder.h"

namespace stoa {
namespace {
/// The branch's column that becomes this one of the union.
ColumnId inBranch(ColumnId column, const UnionStep& united, const PlanNode& branch) {
  return branch.outputs()[positionOf(column, united.columns)];
}

bool moveFilter(PlanNode& node, const Plan& plan) {
  const auto* filter = node.as<FilterStep>();
  const auto* united = inputAs<UnionStep>(node);
  if (filter == nullptr || united == nullptr || !filter->condition->deterministic) return false;
  for (PlanNode& branch : node.inputs[0].inputs) {
    const auto rename = [&](const ExpressionPtr& part) {
      return part->isColumn() ? columnOf(plan, inBranch(part->column, *united, branch)) : nullptr;
    };
    addStep(branch, FilterStep{rewrite(filter->condition, rename)});
  }
  removeStep(node);
  return true;
}

void copyTopN(const SortStep& sort, PlanNode& node) {
  for (PlanNode& branch : node.inputs) {
    SortStep own = sort;
    for (SortStep::Key& key : own.keys) key.column = inBranch(key.column, *node.as<UnionStep>(), branch);
    addStep(branch, std::move(own));
    addStep(branch, LimitStep{.limit = sort.limit});
  }
}

bool endsInSort(const PlanNode& node) {
  return node.as<SortStep>() != nullptr || (node.as<ProjectStep>() != nullptr && endsInSort(node.inputs[0]));
}

/// A LIMIT stops the other branches soon enough.
void limitSortedBranches(const LimitStep& limit, PlanNode& node) {
  if (!limit.limit || *limit.limit > kFewRows || limit.offset > kFewRows) return;
  for (PlanNode& branch : node.inputs) {
    if (endsInSort(branch)) addStep(branch, LimitStep{.limit = limit.offset + *limit.limit});
  }
}
}  // namespace

void pushConditionsIntoUnions(Plan& plan, const Context& context) {
  // Each round takes a condition through one more of several nested unions.
  while (true) {
    bool moved = false;
    forEachNode(plan.root, [&](PlanNode& node) { moved |= moveFilter(node, plan); });
    if (!moved) return;
    pushDownPredicates(plan, context);
  }
}

void pushLimitsIntoUnions(Plan& plan, const Context& context) {
  bool found = false;
  forEachNode(plan.root, [&](PlanNode& node) {
    if (inputAs<UnionStep>(node) == nullptr) return;
    found = true;
    const auto* sort = node.as<SortStep>();
    if (sort != nullptr && sort->limit && *sort->limit <= kFewRows) copyTopN(*sort, node.inputs[0]);
    if (const auto* limit = node.as<LimitStep>()) limitSortedBranches(*limit, node.inputs[0]);
  });
  if (found) pushDownLimits(plan, context);
}
}  // namespace stoa
