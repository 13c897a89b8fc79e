#include "engine/plan/totals.h"
#include <algorithm>
#include "engine/plan/projection.h"
#include "engine/plan/step_operator.h"

namespace stoa {
namespace {
class TotalsMark final : public StepOperator {
 public:
  explicit TotalsMark(PlanNode node) : totals(std::move(node)) {}

  std::string describe(ColumnNames& /*names*/) const override { return "Totals, which nothing reads"; }
  std::vector<ColumnId> reads() const override { return {}; }
  bool passesConditionOn(std::span<const ColumnId> /*columns*/) const override { return true; }
  void build(PipelineBuilder& /*builder*/, const PlanNode& /*node*/,
             std::span<const ColumnId> /*input*/) const override {}

  const PlanNode totals;
};

const TotalsMark* markOf(const PlanNode& node) {
  const auto* step = node.as<OperatorStep>();
  return step != nullptr ? dynamic_cast<const TotalsMark*>(step->op.get()) : nullptr;
}

/// Makes the totals of `input`, one of the node's, into those of the node.
void passThrough(const PlanNode& node, const PlanNode& input, PlanNode& totals, const Plan& plan) {
  const auto* other = node.as<OperatorStep>();
  if (node.as<ProjectStep>() != nullptr || (other != nullptr && !other->op->adds().empty())) {
    addStep(totals, node.step);
  } else if (const auto* join = node.as<JoinStep>()) {
    padWithDefaults(totals, join->columns, plan);
  } else if (const auto* united = node.as<UnionStep>()) {
    ProjectStep renamed;
    for (const ColumnId id : input.outputs()) {
      renamed.items.push_back({united->columns[renamed.items.size()], columnOf(plan, id)});
    }
    addStep(totals, std::move(renamed));
  }
}

std::optional<PlanNode> totalsOf(const PlanNode& node, const Plan& plan) {
  if (const TotalsMark* mark = markOf(node)) return mark->totals;
  if (node.as<AggregateStep>() != nullptr) return std::nullopt;
  for (const PlanNode& input : node.inputs) {
    std::optional<PlanNode> totals = totalsOf(input, plan);
    if (!totals) continue;
    passThrough(node, input, *totals, plan);
    return totals;
  }
  return std::nullopt;
}

void removeMarks(PlanNode& node) {
  if (markOf(node) != nullptr) {
    PlanNode input = std::move(node.inputs[0]);
    node = std::move(input);
  }
  for (PlanNode& input : node.inputs) removeMarks(input);
}
}  // namespace

OperatorStep totalsMarkStep(PlanNode totals) { return {std::make_shared<TotalsMark>(std::move(totals))}; }

void separateTotals(Plan& plan) {
  if (std::optional<PlanNode> totals = totalsOf(plan.root, plan)) {
    removeMarks(*totals);
    plan.totals = std::make_shared<Totals>(Plan{std::move(*totals), plan.columns, plan.header});
  }
  removeMarks(plan.root);
}

void padWithDefaults(PlanNode& node, std::span<const ColumnId> columns, const Plan& plan) {
  const std::vector<ColumnId> own = node.outputs();
  ProjectStep padded;
  for (const ColumnId id : columns) {
    const DataType& type = plan.columns[id].type;
    const bool is_own = std::ranges::count(own, id) > 0;
    padded.items.push_back({id, is_own ? columnOf(plan, id) : makeConstant(type.defaultValue(), type)});
  }
  addStep(node, std::move(padded));
}
}  // namespace stoa
