#include "engine/binder/step_builder.h"
#include "engine/binder/correlated_subqueries.h"
#include "engine/functions/function.h"
#include "engine/operators/array_join.h"

namespace stoa {
namespace {
void collectRandomCalls(const ExpressionPtr& expression, std::vector<ExpressionPtr>& calls) {
  if (expression->deterministic) return;
  if (!expression->function->deterministic) {
    calls.push_back(expression);
    return;
  }
  for (const ExpressionPtr& argument : expression->arguments) collectRandomCalls(argument, calls);
}

/// One whose argument holds no other, or null.
ExpressionPtr findArrayJoin(const ExpressionPtr& expression) {
  if (expression->deterministic) return nullptr;
  for (const ExpressionPtr& argument : expression->arguments) {
    if (ExpressionPtr found = findArrayJoin(argument)) return found;
  }
  return expression->isCall("arrayJoin") ? expression : nullptr;
}
}  // namespace

void StepBuilder::filter(const ExpressionPtr& condition) {
  if (subqueries_ == nullptr || subqueries_->empty()) return filterBy(condition);
  for (const ExpressionPtr& stage : subqueries_->stagesOf(condition)) filterBy(stage);
}

void StepBuilder::filterBy(const ExpressionPtr& condition) {
  joinArrays(condition);
  std::vector<ExpressionPtr> random_calls;
  collectRandomCalls(resolve(condition), random_calls);
  if (!random_calls.empty()) {
    Projection projection = Projection::passing(node_, plan_);
    ComputedColumns pinned;
    for (const ExpressionPtr& call : random_calls) pinned.try_emplace(call, projection.share(call));
    add(projection.finish());
    noteComputed(std::move(pinned));
  }
  add(FilterStep{resolve(condition)});
}

void StepBuilder::joinArrays(const ExpressionPtr& expression) {
  constexpr size_t kMaxArrayJoins = 16;
  if (subqueries_ != nullptr && !subqueries_->empty()) subqueries_->join(*overComputed(expression), *this);
  if (expression->deterministic) return;
  while (const ExpressionPtr call = findArrayJoin(resolve(expression))) {
    if (++array_joins_ > kMaxArrayJoins) {
      throw Error(ErrorCode::TOO_BIG_AST, "A SELECT has more than {} different calls of arrayJoin", kMaxArrayJoins);
    }
    Projection projection = Projection::passing(node_, plan_);
    const ColumnId array = projection.share(call->arguments[0]);
    const ColumnId element = plan_.addColumn({}, call->type);
    add(projection.finish());
    add(arrayJoinStep(array, element));
    noteComputed({{call, element}});
  }
}

ExpressionPtr StepBuilder::overComputed(ExpressionPtr expression) const {
  for (const ComputedColumns& stage : stages_) expression = readComputed(expression, stage, plan_);
  return expression;
}

ExpressionPtr StepBuilder::resolve(ExpressionPtr expression) const {
  expression = overComputed(std::move(expression));
  if (!available_.empty()) requireAvailable(*expression);
  return expression;
}

void StepBuilder::noteComputed(ComputedColumns computed) {
  stages_.push_back(std::move(computed));
  if (!available_.empty()) noteAvailable();
}

void StepBuilder::noteGrouped(ComputedColumns keys) {
  stages_.push_back(std::move(keys));
  noteAvailable();
}

void StepBuilder::requireAvailable(const Expression& expression) const {
  if (expression.isColumn() && (expression.column >= available_.size() || !available_[expression.column])) {
    throw Error(ErrorCode::NOT_AN_AGGREGATE, "Column `{}` is neither under an aggregate function nor in GROUP BY",
                expression.name);
  }
  for (const ExpressionPtr& argument : expression.arguments) requireAvailable(*argument);
}

void StepBuilder::noteAvailable() {
  available_.assign(plan_.columns.size() + 1, false);
  for (const ColumnId id : node_.outputs()) available_[id] = true;
}
}  // namespace stoa
