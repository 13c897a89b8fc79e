#include "engine/binder/select_clauses.h"
#include "engine/binder/step_builder.h"

namespace stoa {
namespace {
void aggregate(StepBuilder& steps, const SelectClauses& clauses) {
  for (const ExpressionPtr& key : clauses.keys) steps.joinArrays(key);
  for (const SelectClauses::Aggregate& aggregate : clauses.aggregates) {
    for (const ExpressionPtr& argument : aggregate.arguments) steps.joinArrays(argument);
  }
  Projection inputs(steps.plan());
  AggregateStep step;
  ComputedColumns keys;
  for (const ExpressionPtr& key : clauses.keys) {
    const ExpressionPtr resolved = steps.resolve(key);
    const auto [entry, is_new] = keys.try_emplace(resolved, inputs.share(resolved));
    if (is_new) step.keys.push_back(entry->second);
  }
  for (const SelectClauses::Aggregate& aggregate : clauses.aggregates) {
    AggregateStep::Item item{aggregate.result->column, aggregate.function};
    for (const ExpressionPtr& argument : aggregate.arguments)
      item.arguments.push_back(inputs.share(steps.resolve(argument)));
    step.in_order |= aggregate.function.order_sensitive && isSorted(steps.node());
    step.items.push_back(std::move(item));
  }
  steps.add(inputs.finish());
  steps.add(std::move(step));
  steps.noteGrouped(std::move(keys));
}

void output(StepBuilder& steps, const SelectClauses& clauses) {
  for (const ExpressionPtr& column : clauses.columns) steps.joinArrays(column);
  for (const SelectClauses::SortKey& key : clauses.sort_keys) steps.joinArrays(key.expression);
  Projection projection(steps.plan());
  std::vector<ColumnId> columns;
  columns.reserve(clauses.columns.size());
  for (const ExpressionPtr& column : clauses.columns) columns.push_back(projection.append(steps.resolve(column)));
  SortStep sort;
  for (const auto& [expression, order] : clauses.sort_keys) {
    if (!expression->isConstant()) sort.keys.push_back({projection.share(steps.resolve(expression)), order});
  }
  ProjectStep computed = projection.finish();
  const bool has_hidden_keys = computed.items.size() > columns.size();
  steps.add(std::move(computed));
  if (clauses.distinct) steps.add(DistinctStep{columns});
  if (!sort.keys.empty()) steps.add(std::move(sort));
  if (clauses.limit.limit || clauses.limit.offset > 0) steps.add(clauses.limit);
  if (!has_hidden_keys) return;
  ProjectStep visible;
  for (const ColumnId id : columns) visible.items.push_back({id, columnOf(steps.plan(), id)});
  steps.add(std::move(visible));
}
}  // namespace

void addClauseSteps(const SelectClauses& clauses, PlanNode& node, Plan& plan) {
  StepBuilder steps(node, plan, &clauses.subqueries);
  for (const ExpressionPtr& condition : clauses.filters) steps.filter(condition);
  if (!clauses.keys.empty() || !clauses.aggregates.empty()) aggregate(steps, clauses);
  if (clauses.having) steps.filter(clauses.having);
  clauses.windows.addSteps(steps);
  if (clauses.qualify) steps.filter(clauses.qualify);
  output(steps, clauses);
}

bool isSorted(const PlanNode& node) {
  if (node.as<SortStep>() != nullptr) return true;
  return node.as<AggregateStep>() == nullptr && node.inputs.size() == 1 && isSorted(node.inputs[0]);
}
}  // namespace stoa
