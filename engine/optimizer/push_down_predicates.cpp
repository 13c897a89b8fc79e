// Moves each part of a condition as far towards the scan as it can go, and into the scan if the table takes filters.
#include <algorithm>
#include "engine/context/context.h"
#include "engine/optimizer/join_predicates.h"
#include "engine/optimizer/rules.h"

namespace stoa {
namespace {
/// The condition as it reads below the node's step, or null if it must stay above.
std::function<ExpressionPtr(const ExpressionPtr&)> passage(const PlanNode& node) {
  if (const auto* project = node.as<ProjectStep>()) {
    return [definitions = Definitions(*project)](const ExpressionPtr& condition) {
      return definitions.substitute(condition);
    };
  }
  return [&node](const ExpressionPtr& condition) {
    bool passes = node.as<UnionStep>() != nullptr;
    if (const auto* scan = node.as<ScanStep>()) passes = scan->table->supportsPushdown();
    if (const auto* sort = node.as<SortStep>()) passes = !sort->limit;
    if (const auto* distinct = node.as<DistinctStep>()) passes = readsOnly(*condition, distinct->keys);
    if (const auto* groups = node.as<AggregateStep>())
      passes = !groups->keys.empty() && readsOnly(*condition, groups->keys);
    if (const auto* other = node.as<OperatorStep>()) passes = other->op->passesConditionOn(columnsOf(*condition));
    return passes ? condition : nullptr;
  };
}

/// A condition that can throw never overtakes another, which may be there to keep bad rows from it.
Conditions takePassing(const PlanNode& node, Conditions& conditions) {
  if (conditions.empty()) return {};
  const auto pass = passage(node);
  Conditions passing;
  Conditions staying;
  for (ExpressionPtr& condition : conditions) {
    const bool may_move =
        condition->deterministic && !condition->isConstant() && (staying.empty() || !condition->can_throw);
    const ExpressionPtr moved = may_move ? pass(condition) : nullptr;
    if (!moved || (moved->can_throw && !staying.empty())) {
      staying.push_back(std::move(condition));
      continue;
    }
    for (ExpressionPtr& part : splitConjuncts(moved)) passing.push_back(std::move(part));
  }
  conditions = std::move(staying);
  return passing;
}

/// Conditions on a union's columns, as they read for one of its inputs.
Conditions forInput(const UnionStep& united, const PlanNode& input, Conditions conditions, const Plan& plan) {
  const std::vector<ColumnId> own = input.outputs();
  for (ExpressionPtr& condition : conditions) {
    condition = rewrite(condition, [&](const ExpressionPtr& part) -> ExpressionPtr {
      if (!part->isColumn()) return nullptr;
      return columnOf(plan, own[std::ranges::find(united.columns, part->column) - united.columns.begin()]);
    });
  }
  return conditions;
}

/// `conditions` are to hold for the node's output, and are tested in this order.
void push(PlanNode& node, Conditions conditions, Plan& plan, const Context& context) {
  while (const auto* filter = node.as<FilterStep>()) {
    const Conditions own = splitConjuncts(filter->condition);
    conditions.insert(conditions.begin(), own.begin(), own.end());
    removeStep(node);
  }
  const auto is_true = [](const ExpressionPtr& condition) {
    return condition->isConstant() && !condition->value.isNull() && condition->value != Value(0);
  };
  std::erase_if(conditions, is_true);
  const bool never_holds = std::ranges::any_of(conditions, &Expression::isConstant);
  if (never_holds) conditions.clear();

  Conditions passing = takePassing(node, conditions);
  if (auto* scan = node.as<ScanStep>()) {
    scan->request.filters.insert(scan->request.filters.end(), passing.begin(), passing.end());
  } else if (node.as<JoinStep>() != nullptr) {
    const auto push_on = [&](PlanNode& input, Conditions more) { push(input, std::move(more), plan, context); };
    pushIntoJoin(node, conditions, push_on, plan, context.functionContext());
  } else {
    const auto* united = node.as<UnionStep>();
    for (PlanNode& input : node.inputs) {
      push(input, united != nullptr ? forInput(*united, input, passing, plan) : passing, plan, context);
    }
  }
  if (never_holds) addStep(node, LimitStep{.limit = 0});
  if (!conditions.empty()) addStep(node, FilterStep{allOf(std::move(conditions), context.functionContext())});
}
}  // namespace

void pushDownPredicates(Plan& plan, const Context& context) { push(plan.root, {}, plan, context); }
}  // namespace stoa
