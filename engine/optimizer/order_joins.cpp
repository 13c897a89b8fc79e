// Orders inner joins by their estimated sizes, moves semi and anti joins to the table that they filter if that has
// fewer rows there, and has every join put its smaller side in the hash table.
#include <algorithm>
#include <utility>
#include "engine/context/context.h"
#include "engine/optimizer/join_graph.h"
#include "engine/optimizer/rules.h"

namespace stoa {
namespace {
using Kind = JoinStep::Kind;
using Matches = JoinStep::Matches;

bool hasJoin(const PlanNode& node) {
  return node.as<JoinStep>() != nullptr || std::ranges::any_of(node.inputs, hasJoin);
}

bool onlyFiltersLeft(const PlanNode& node) {
  const JoinStep& join = *node.as<JoinStep>();
  const std::vector<ColumnId> left = node.inputs[0].outputs();
  return join.kind == Kind::Left && (join.matches == Matches::Semi || join.matches == Matches::Anti) &&
         std::ranges::all_of(join.columns, [&](ColumnId id) { return std::ranges::count(left, id) > 0; });
}

/// The node below any projections that only leave columns out.
PlanNode& belowSelections(PlanNode& node) {
  const auto* project = node.as<ProjectStep>();
  const auto passes = [](const auto& item) {
    return item.expression->isColumn() && item.expression->column == item.id;
  };
  return project != nullptr && std::ranges::all_of(project->items, passes) ? belowSelections(node.inputs[0]) : node;
}

void swapSides(PlanNode& node) {
  JoinStep& join = *node.as<JoinStep>();
  std::swap(node.inputs[0], node.inputs[1]);
  for (JoinStep::Key& key : join.keys) std::swap(key.left, key.right);
  if (join.kind == Kind::Left || join.kind == Kind::Right)
    join.kind = join.kind == Kind::Left ? Kind::Right : Kind::Left;
}

class JoinOrderer {
 public:
  JoinOrderer(Plan& plan, const Context& context) : plan_(plan), functions_(context.functionContext()) {}

  void order(PlanNode& node) {
    if (isReorderable(node)) {
      return JoinGraph(estimator_, plan_, functions_).reorder(node, [this](PlanNode& input) { order(input); });
    }
    for (PlanNode& input : node.inputs) order(input);
    if (node.as<JoinStep>() != nullptr) place(node);
  }

 private:
  void place(PlanNode& node) {
    const bool only_filters = onlyFiltersLeft(node);
    if (only_filters && sink(node)) return;
    // Any other kind would then pick other rows of the right side.
    if (node.as<JoinStep>()->matches != Matches::All && !only_filters) return;
    if (isBetterSwapped(estimator_.sizeOf(node.inputs[0]), estimator_.sizeOf(node.inputs[1]))) swapSides(node);
  }

  /// Moves a join that only filters into an input of the inner join below it, if that is worth it.
  bool sink(PlanNode& node) {
    PlanNode& inner = belowSelections(node.inputs[0]);
    if (inner.as<JoinStep>() == nullptr || !isPlainJoin(*inner.as<JoinStep>())) return false;
    const double joined_rows = estimator_.sizeOf(inner).rows;
    const auto target = std::ranges::find_if(inner.inputs, [&](const PlanNode& input) {
      return canFilter(node, input) && estimator_.sizeOf(input).rows < joined_rows;
    });
    if (target == inner.inputs.end()) return false;
    JoinStep step = std::move(*node.as<JoinStep>());
    const std::vector<ColumnId> outputs = std::exchange(step.columns, target->outputs());
    addStep(*target, std::move(step));
    target->inputs.push_back(std::move(node.inputs[1]));
    place(*target);
    removeStep(node);
    restoreOutputs(node, outputs, {}, plan_);
    return true;
  }

  static bool canFilter(const PlanNode& node, const PlanNode& input) {
    const JoinStep& join = *node.as<JoinStep>();
    std::vector<ColumnId> columns = input.outputs();
    std::ranges::copy(node.inputs[1].outputs(), std::back_inserter(columns));
    const auto is_there = [&](const JoinStep::Key& key) { return std::ranges::count(columns, key.left) > 0; };
    const ExpressionPtr& condition = join.condition;
    return std::ranges::all_of(join.keys, is_there) &&
           (!condition || (condition->deterministic && !condition->can_throw && readsOnly(*condition, columns)));
  }

  Plan& plan_;
  const FunctionContext functions_;
  SizeEstimator estimator_;
};
}  // namespace

void orderJoins(Plan& plan, const Context& context) {
  if (!hasJoin(plan.root)) return;
  pruneColumns(plan, context);
  JoinOrderer(plan, context).order(plan.root);
}
}  // namespace stoa
