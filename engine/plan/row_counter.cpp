#include "engine/plan/row_counter.h"
#include <algorithm>
#include "engine/operators/transforms.h"
#include "engine/plan/pipeline_builder.h"
#include "engine/plan/projection.h"
#include "engine/plan/step_operator.h"

namespace stoa {
namespace {
class CountRows final : public Transform {
 public:
  CountRows(std::shared_ptr<RowCounter> counter, std::shared_ptr<Transform> limit)
      : counter_(std::move(counter)), limit_(std::move(limit)) {}
  std::string name() const override { return "CountRows"; }

  Flow apply(Block& block) override {
    counter_->rows += block.rows;
    if (limit_) limit_->apply(block);
    return Flow::More;
  }

 private:
  const std::shared_ptr<RowCounter> counter_;
  const std::shared_ptr<Transform> limit_;
};

class Count final : public StepOperator {
 public:
  /// It also applies the `limit`, without stopping its source.
  explicit Count(std::shared_ptr<RowCounter> counter, std::optional<LimitStep> limit = {})
      : counter_(std::move(counter)), limit_(limit) {}

  std::string describe(ColumnNames& /*names*/) const override { return "Count rows before the limit"; }
  std::vector<ColumnId> reads() const override { return {}; }
  bool needsOrder() const override { return limit_.has_value(); }

  void build(PipelineBuilder& builder, const PlanNode& /*node*/, std::span<const ColumnId> /*input*/) const override {
    if (limit_) builder.pipelines().back().keepOrder();
    builder.add(std::make_shared<CountRows>(counter_, limit_ ? makeLimit(limit_->offset, limit_->limit) : nullptr));
  }

 private:
  const std::shared_ptr<RowCounter> counter_;
  const std::optional<LimitStep> limit_;
};

bool isLimit(const PlanNode& node) { return node.as<LimitStep>() != nullptr && node.as<LimitStep>()->limit; }

void forOutermostLimits(PlanNode& node, const std::function<void(PlanNode&)>& visit) {
  if (isLimit(node)) return visit(node);
  for (PlanNode& input : node.inputs) forOutermostLimits(input, visit);
}

PlanNode& belowProjections(PlanNode& node) {
  return node.as<ProjectStep>() != nullptr ? belowProjections(node.inputs[0]) : node;
}

/// Counting below a top-N keeps it from skipping rows in the scan, which is worth more than the count if they are many.
bool scansManyRows(PlanNode& node) {
  constexpr UInt64 kManyRows = 1'000'000;
  const auto* scan = belowProjections(node).as<ScanStep>();
  return scan != nullptr && scan->table->supportsPushdown() && scan->table->rowCount().value_or(0) > kManyRows;
}
}  // namespace

bool hasLimit(const PlanNode& node) { return isLimit(node) || std::ranges::any_of(node.inputs, hasLimit); }

void countRowsBeforeLimit(Plan& plan) {
  plan.rows_before_limit = std::make_shared<RowCounter>();
  forOutermostLimits(plan.root, [&](PlanNode& limit) {
    PlanNode& below = belowProjections(limit.inputs[0]);
    const bool counts_sort = below.as<SortStep>() != nullptr && !scansManyRows(below.inputs[0]);
    addStep((counts_sort ? below : limit).inputs[0], OperatorStep{std::make_shared<Count>(plan.rows_before_limit)});
  });
}

void countAllRowsBeforeLimit(Plan& plan) {
  plan.rows_before_limit = std::make_shared<RowCounter>();
  forOutermostLimits(plan.root, [&](PlanNode& limit) {
    PlanNode& below = belowProjections(limit.inputs[0]);
    if (below.as<SortStep>() != nullptr) {
      addStep(below.inputs[0], OperatorStep{std::make_shared<Count>(plan.rows_before_limit)});
    } else {
      limit.step = OperatorStep{std::make_shared<Count>(plan.rows_before_limit, *limit.as<LimitStep>())};
    }
  });
}
}  // namespace stoa
