// The clauses of one SELECT once they are bound, and the steps that they become.
#include "engine/binder/select_clauses.h"
#include "engine/functions/function.h"
#include "engine/operators/array_join.h"
#include "engine/plan/projection.h"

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

class StepBuilder {
 public:
  StepBuilder(PlanNode& node, Plan& plan) : node_(node), plan_(plan) {}

  /// Random calls in the condition are computed first, so that later clauses see the values that it tested.
  void filter(const ExpressionPtr& condition) {
    joinArrays(condition);
    std::vector<ExpressionPtr> random_calls;
    collectRandomCalls(resolve(condition), random_calls);
    if (!random_calls.empty()) {
      Projection projection = Projection::passing(node_, plan_);
      ComputedColumns& pinned = stages_.emplace_back();
      for (const ExpressionPtr& call : random_calls) pinned.try_emplace(call, projection.share(call));
      addStep(node_, projection.finish());
      if (!available_.empty()) noteAvailable();
    }
    addStep(node_, FilterStep{resolve(condition)});
  }

  void aggregate(const SelectClauses& clauses) {
    for (const ExpressionPtr& key : clauses.keys) joinArrays(key);
    for (const SelectClauses::Aggregate& aggregate : clauses.aggregates) {
      for (const ExpressionPtr& argument : aggregate.arguments) joinArrays(argument);
    }
    Projection inputs(plan_);
    AggregateStep step;
    ComputedColumns keys;
    for (const ExpressionPtr& key : clauses.keys) {
      const ExpressionPtr resolved = resolve(key);
      const auto [entry, is_new] = keys.try_emplace(resolved, inputs.share(resolved));
      if (is_new) step.keys.push_back(entry->second);
    }
    for (const SelectClauses::Aggregate& aggregate : clauses.aggregates) {
      AggregateStep::Item item{aggregate.result->column, aggregate.function};
      for (const ExpressionPtr& argument : aggregate.arguments)
        item.arguments.push_back(inputs.share(resolve(argument)));
      step.in_order |= aggregate.function.order_sensitive && isSorted(node_);
      step.items.push_back(std::move(item));
    }
    addStep(node_, inputs.finish());
    addStep(node_, std::move(step));
    stages_.push_back(std::move(keys));
    noteAvailable();
  }

  void output(const SelectClauses& clauses) {
    for (const ExpressionPtr& column : clauses.columns) joinArrays(column);
    for (const SelectClauses::SortKey& key : clauses.sort_keys) joinArrays(key.expression);
    Projection projection(plan_);
    std::vector<ColumnId> columns;
    columns.reserve(clauses.columns.size());
    for (const ExpressionPtr& column : clauses.columns) columns.push_back(projection.append(resolve(column)));
    SortStep sort;
    for (const auto& [expression, order] : clauses.sort_keys) {
      if (!expression->isConstant()) sort.keys.push_back({projection.share(resolve(expression)), order});
    }
    ProjectStep computed = projection.finish();
    const bool has_hidden_keys = computed.items.size() > columns.size();
    addStep(node_, std::move(computed));
    if (clauses.distinct) addStep(node_, DistinctStep{columns});
    if (!sort.keys.empty()) addStep(node_, std::move(sort));
    if (clauses.limit.limit || clauses.limit.offset > 0) addStep(node_, clauses.limit);
    if (!has_hidden_keys) return;
    ProjectStep visible;
    for (const ColumnId id : columns) visible.items.push_back({id, columnOf(plan_, id)});
    addStep(node_, std::move(visible));
  }

 private:
  /// Multiplies the rows for each arrayJoin in `expression` that no earlier step has done.
  void joinArrays(const ExpressionPtr& expression) {
    constexpr size_t kMaxArrayJoins = 16;
    if (expression->deterministic) return;
    while (const ExpressionPtr call = findArrayJoin(resolve(expression))) {
      if (++array_joins_ > kMaxArrayJoins) {
        throw Error(ErrorCode::TOO_BIG_AST, "A SELECT has more than {} different calls of arrayJoin", kMaxArrayJoins);
      }
      Projection projection = Projection::passing(node_, plan_);
      const ColumnId array = projection.share(call->arguments[0]);
      const ColumnId element = plan_.addColumn({}, call->type);
      addStep(node_, projection.finish());
      addStep(node_, arrayJoinStep(array, element));
      stages_.push_back({{call, element}});
      if (!available_.empty()) noteAvailable();
    }
  }

  /// `expression` over the columns that the node has now.
  ExpressionPtr resolve(ExpressionPtr expression) const {
    for (const ComputedColumns& stage : stages_) expression = readComputed(expression, stage, plan_);
    if (!available_.empty()) requireAvailable(*expression);
    return expression;
  }

  void requireAvailable(const Expression& expression) const {
    if (expression.isColumn() && !available_[expression.column]) {
      throw Error(ErrorCode::NOT_AN_AGGREGATE, "Column `{}` is neither under an aggregate function nor in GROUP BY",
                  expression.name);
    }
    for (const ExpressionPtr& argument : expression.arguments) requireAvailable(*argument);
  }

  void noteAvailable() {
    available_.assign(plan_.columns.size() + 1, false);
    for (const ColumnId id : node_.outputs()) available_[id] = true;
  }

  PlanNode& node_;
  Plan& plan_;
  /// What each step so far has computed, over the columns before it.
  std::vector<ComputedColumns> stages_;
  /// By ColumnId. Empty until the aggregation, before which every column is.
  std::vector<bool> available_;
  size_t array_joins_ = 0;
};
}  // namespace

void addClauseSteps(const SelectClauses& clauses, PlanNode& node, Plan& plan) {
  StepBuilder builder(node, plan);
  for (const ExpressionPtr& condition : clauses.filters) builder.filter(condition);
  if (!clauses.keys.empty() || !clauses.aggregates.empty()) builder.aggregate(clauses);
  if (clauses.having) builder.filter(clauses.having);
  builder.output(clauses);
}

bool isSorted(const PlanNode& node) {
  if (node.as<SortStep>() != nullptr) return true;
  return node.as<AggregateStep>() == nullptr && node.inputs.size() == 1 && isSorted(node.inputs[0]);
}
}  // namespace stoa
