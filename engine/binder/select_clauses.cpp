#include "engine/binder/select_clauses.h"
#include <algorithm>
#include "engine/binder/step_builder.h"
#include "engine/operators/filling/fill.h"
#include "engine/operators/limits.h"

namespace stoa {
namespace {
/// The columns that the steps from DISTINCT on work with.
struct Output {
  std::vector<ColumnId> columns;
  SortStep sort;
  std::vector<ColumnId> limit_by;
  Filling filling;
};

Output computeOutput(StepBuilder& steps, const SelectClauses& clauses) {
  const std::vector<ExpressionPtr> limit_by = clauses.limit_by ? clauses.limit_by->keys : std::vector<ExpressionPtr>();
  for (const ExpressionPtr& column : clauses.columns) steps.joinArrays(column);
  for (const SelectClauses::SortKey& key : clauses.sort_keys) steps.joinArrays(key.expression);
  for (const ExpressionPtr& key : limit_by) steps.joinArrays(key);

  Projection projection(steps.plan());
  Output output;
  const bool fills = clauses.fills();  // A key that is selected twice must then be filled in both places.
  for (const ExpressionPtr& column : clauses.columns) {
    const ExpressionPtr resolved = steps.resolve(column);
    output.columns.push_back(fills ? projection.share(resolved) : projection.append(resolved));
  }
  for (const SelectClauses::SortKey& key : clauses.sort_keys) {
    if (key.expression->isConstant() && !fills) continue;
    const ColumnId id = projection.share(steps.resolve(key.expression));
    output.sort.keys.push_back({id, key.order});
    if (key.fill) {
      output.filling.keys.push_back(*key.fill);
      output.filling.key_columns.push_back(id);
    } else if (output.filling.keys.empty() && clauses.fills_by_prefix) {
      output.filling.prefix.push_back(id);
    }
  }
  for (const ExpressionPtr& key : limit_by) output.limit_by.push_back(projection.share(steps.resolve(key)));
  steps.add(projection.finish());
  return output;
}

void addFill(StepBuilder& steps, const SelectClauses& clauses, Output& output) {
  for (const ColumnId key : output.filling.key_columns) {
    if (std::ranges::count(output.filling.prefix, key) == 0) continue;
    throw Error(ErrorCode::INVALID_WITH_FILL_EXPRESSION, "A key WITH FILL also stands earlier in ORDER BY");
  }
  const auto by_id = [&](const ExpressionPtr& part) {
    return part->isColumn() ? columnOf(steps.plan(), output.columns[part->column]) : nullptr;
  };
  for (const auto& [position, expression] : clauses.interpolations) {
    output.filling.interpolations.push_back({output.columns[position], rewrite(expression, by_id)});
  }
  steps.add(fillStep(std::move(output.filling)));
}

void addLimit(StepBuilder& steps, const SelectClauses& clauses, const SortStep& sort) {
  if (clauses.relative_limit) {
    steps.add(*clauses.relative_limit);
  } else if (clauses.with_ties) {
    std::vector<ColumnId> keys;
    for (const SortStep::Key& key : sort.keys) keys.push_back(key.column);
    steps.add(limitWithTiesStep(std::move(keys), clauses.limit));
  } else if (clauses.limit.limit || clauses.limit.offset > 0) {
    steps.add(clauses.limit);
  }
}

void addOutputSteps(StepBuilder& steps, const SelectClauses& clauses) {
  Output output = computeOutput(steps, clauses);
  if (clauses.distinct) steps.add(DistinctStep{output.columns});
  if (!output.sort.keys.empty()) steps.add(output.sort);
  if (clauses.limit_by) steps.add(limitByStep(output.limit_by, clauses.limit_by->limit));
  if (clauses.fills()) addFill(steps, clauses, output);
  addLimit(steps, clauses, output.sort);
  if (steps.node().outputs() == output.columns) return;
  Projection visible(steps.plan());
  for (const ColumnId id : output.columns) visible.append(columnOf(steps.plan(), id));
  steps.add(visible.finish());
}
}  // namespace

bool SelectClauses::fills() const {
  return std::ranges::any_of(sort_keys, [](const SortKey& key) { return key.fill.has_value(); });
}

void addClauseSteps(const SelectClauses& clauses, PlanNode& node, Plan& plan) {
  StepBuilder steps(node, plan, &clauses.subqueries);
  for (const ExpressionPtr& condition : clauses.filters) steps.filter(condition);
  if (clauses.groups()) {
    addGroupSteps(steps, clauses);
  } else if (clauses.having) {
    steps.filter(clauses.having);
  }
  clauses.windows.addSteps(steps);
  if (clauses.qualify) steps.filter(clauses.qualify);
  addOutputSteps(steps, clauses);
}

bool isSorted(const PlanNode& node) {
  if (node.as<SortStep>() != nullptr) return true;
  return node.as<AggregateStep>() == nullptr && node.inputs.size() == 1 && isSorted(node.inputs[0]);
}
}  // namespace stoa
