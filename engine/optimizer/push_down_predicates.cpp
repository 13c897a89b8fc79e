// Moves each part of a condition as far towards the scan as it can go, and into the scan if the table takes filters.
#include <algorithm>
#include "engine/context/context.h"
#include "engine/optimizer/rules.h"

namespace stoa {
namespace {
using Conditions = std::vector<ExpressionPtr>;

bool readsOnly(const Expression& condition, std::span<const ColumnId> keys) {
  return std::ranges::all_of(columnsOf(condition), [&](ColumnId id) { return std::ranges::count(keys, id) > 0; });
}

/// The condition as it reads below the node's step, or null if it must stay above.
std::function<ExpressionPtr(const ExpressionPtr&)> passage(const PlanNode& node) {
  if (const auto* project = node.as<ProjectStep>()) {
    return [definitions = Definitions(*project)](const ExpressionPtr& condition) {
      return definitions.substitute(condition);
    };
  }
  return [&node](const ExpressionPtr& condition) {
    bool passes = false;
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

/// `conditions` are to hold for the node's output, and are tested in this order.
void push(PlanNode& node, Conditions conditions, const Context& context) {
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
  } else {
    for (PlanNode& input : node.inputs) push(input, passing, context);
  }
  if (never_holds) addStep(node, LimitStep{.limit = 0});
  if (conditions.size() > 1) conditions = {makeCall("and", std::move(conditions), context.functionContext())};
  if (!conditions.empty()) addStep(node, FilterStep{conditions[0]});
}
}  // namespace

void pushDownPredicates(Plan& plan, const Context& context) { push(plan.root, {}, context); }
}  // namespace stoa
