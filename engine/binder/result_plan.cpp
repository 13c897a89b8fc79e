#include "engine/binder/result_plan.h"
#include "engine/binder/binder.h"
#include "engine/context/context.h"
#include "engine/optimizer/optimizer.h"
#include "engine/plan/projection.h"
#include "engine/plan/row_counter.h"
#include "engine/plan/totals.h"
#include "sql/parser.h"

namespace stoa {
namespace {
void filterResult(Plan& plan, const std::string& text, const Context& context) {
  const ExpressionPtr condition = bindRowExpressions({parseExpression(text)}, plan.header, context)[0];
  const std::vector<ColumnId> ids = plan.root.outputs();
  const auto by_id = [&](const ExpressionPtr& part) {
    return part->isColumn() ? columnOf(plan, ids[part->column]) : nullptr;
  };
  addStep(plan.root, FilterStep{rewrite(requireCondition(condition), by_id)});
}
}  // namespace

Plan planResult(const ast::Select& select, const Context& context, bool counts_rows) {
  const std::shared_ptr<const Settings> settings = context.settings();
  Plan plan = bindSelect(select, context);
  addSettingsLimit(plan.root, settings->offset, settings->limit);
  if (!settings->additional_result_filter.empty()) filterResult(plan, settings->additional_result_filter, context);
  separateTotals(plan);
  if (plan.totals) optimize(plan.totals->plan, context);

  counts_rows = counts_rows && hasLimit(plan.root);
  if (counts_rows && settings->exact_rows_before_limit) countAllRowsBeforeLimit(plan);
  optimize(plan, context);
  if (counts_rows && !settings->exact_rows_before_limit) countRowsBeforeLimit(plan);
  return plan;
}

void addSettingsLimit(PlanNode& node, UInt64 offset, UInt64 limit) {
  if (offset > 0 || limit > 0) addStep(node, LimitStep{offset, limit > 0 ? std::optional(limit) : std::nullopt});
}
}  // namespace stoa
