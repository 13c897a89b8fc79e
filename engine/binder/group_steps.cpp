// The steps of GROUP BY and HAVING, with grouping sets and totals.
#include <algorithm>
#include "engine/binder/select_clauses.h"
#include "engine/binder/step_builder.h"
#include "engine/operators/grouping/grouping_sets.h"
#include "engine/plan/totals.h"

namespace stoa {
namespace {
using KeySet = SelectClauses::KeySet;

/// Computes the keys and the aggregates' arguments. Returns the step that would group those, and fills `keys`.
AggregateStep prepareInputs(StepBuilder& steps, const SelectClauses& clauses, std::vector<ExpressionPtr>& keys) {
  for (const ExpressionPtr& key : clauses.keys) steps.joinArrays(key);
  for (const SelectClauses::Aggregate& aggregate : clauses.aggregates) {
    for (const ExpressionPtr& argument : aggregate.arguments) steps.joinArrays(argument);
  }
  Projection inputs(steps.plan());
  AggregateStep step;
  for (const ExpressionPtr& key : clauses.keys) {
    keys.push_back(steps.resolve(key));
    step.keys.push_back(inputs.append(keys.back()));
  }
  for (const SelectClauses::Aggregate& aggregate : clauses.aggregates) {
    AggregateStep::Item item{aggregate.result->column, aggregate.function};
    for (const ExpressionPtr& argument : aggregate.arguments) {
      item.arguments.push_back(inputs.share(steps.resolve(argument)));
    }
    step.in_order |= aggregate.function.order_sensitive && isSorted(steps.node());
    step.items.push_back(std::move(item));
  }
  steps.add(inputs.finish());
  return step;
}

/// A bit for each argument, the first the highest: 1 if the set lacks that key.
Value groupingOf(const SelectClauses::Grouping& call, const KeySet& set, std::span<const ExpressionPtr> keys) {
  UInt64 bits = 0;
  for (const ExpressionPtr& argument : call.keys) {
    const auto found = std::ranges::find_if(keys, [&](const auto& key) { return sameExpression(*key, *argument); });
    if (found == keys.end()) {
      throw Error(ErrorCode::BAD_ARGUMENTS, "{} in grouping() is no key of GROUP BY", toString(*argument));
    }
    bits = bits << 1 | (std::ranges::count(set, found - keys.begin()) == 0 ? 1 : 0);
  }
  return Value(bits);
}

/// Its columns are the keys, the results of grouping(), and the set's number, which keeps the sets' groups apart.
GroupingSets describeSets(const SelectClauses& clauses, std::span<const ColumnId> key_inputs, Plan& plan) {
  GroupingSets sets{clauses.sets.size()};
  for (size_t key = 0; key < key_inputs.size(); ++key) {
    GroupingSets::Column& column = sets.columns.emplace_back(clauses.set_keys[key]);
    column.contents.assign(sets.count, plan.columns[column.id].type.defaultValue());
  }
  for (size_t set = 0; set < sets.count; ++set) {
    for (const size_t key : clauses.sets[set]) sets.columns[key].contents[set] = key_inputs[key];
  }
  for (const SelectClauses::Grouping& call : clauses.groupings) {
    GroupingSets::Column& column = sets.columns.emplace_back(call.result->column);
    for (const KeySet& set : clauses.sets) column.contents.emplace_back(groupingOf(call, set, clauses.keys));
  }
  GroupingSets::Column& numbers = sets.columns.emplace_back(plan.addColumn("set", TypeId::UInt16));
  for (size_t set = 0; set < sets.count; ++set) numbers.contents.emplace_back(Value(set));
  return sets;
}

Value resultOfNoRows(const AggregateFunction& function) {
  Buffer<UInt64> state(function.stateBytes() / sizeof(UInt64) + 1, 0);
  const UInt32 group = 0;
  return function.finish({reinterpret_cast<char*>(state.data()), function.stateBytes()}, {&group, 1}).valueAt(0);
}

/// Like a query without GROUP BY, the set `()` gives a row even of no input.
void addEmptySets(StepBuilder& steps, const SelectClauses& clauses, const GroupingSets& sets) {
  std::vector<Value::List> rows;
  for (size_t set = 0; set < sets.count; ++set) {
    if (!clauses.sets[set].empty()) continue;
    Value::List& row = rows.emplace_back();
    for (const GroupingSets::Column& column : sets.columns) row.push_back(std::get<Value>(column.contents[set]));
    for (const auto& aggregate : clauses.aggregates) row.push_back(resultOfNoRows(*aggregate.function.function));
  }
  if (!rows.empty()) steps.add(rowsIfEmptyStep(steps.node().outputs(), std::move(rows)));
}

void groupBySets(StepBuilder& steps, const SelectClauses& clauses, AggregateStep step) {
  const GroupingSets sets = describeSets(clauses, step.keys, steps.plan());
  step.keys.clear();
  for (const GroupingSets::Column& column : sets.columns) step.keys.push_back(column.id);
  steps.add(repeatForSetsStep(sets));
  steps.add(std::move(step));
  if (clauses.empty_sets_give_rows) addEmptySets(steps, clauses, sets);
}

/// Leaves those of the aggregation's input `rows` that belong to one of `groups`.
void keepRowsOfGroups(PlanNode& rows, std::span<const ColumnId> row_keys, PlanNode groups,
                      std::span<const ColumnId> group_keys, Plan& plan) {
  JoinStep join{.kind = JoinStep::Kind::Left, .matches = JoinStep::Matches::Semi, .columns = rows.outputs()};
  ProjectStep renamed;
  for (size_t key = 0; key < row_keys.size(); ++key) {
    const ExpressionPtr column = columnOf(plan, group_keys[key]);
    renamed.items.push_back({plan.addColumn({}, column->type), column});
    join.keys.push_back({row_keys[key], renamed.items.back().id, true});
  }
  addStep(groups, std::move(renamed));
  addStep(rows, std::move(join));
  rows.inputs.push_back(std::move(groups));
}

/// The totals are the same aggregates over `rows`, without keys.
void markTotals(StepBuilder& steps, PlanNode rows, AggregateStep step) {
  step.keys.clear();
  if (step.items.empty()) {
    step.items.push_back({steps.plan().addColumn({}, TypeId::UInt64), bindAggregate("count", {}, {})});
  }
  addStep(rows, std::move(step));
  padWithDefaults(rows, steps.node().outputs(), steps.plan());
  steps.add(totalsMarkStep(std::move(rows)));
}
}  // namespace

void addGroupSteps(StepBuilder& steps, const SelectClauses& clauses) {
  std::vector<ExpressionPtr> keys;
  const AggregateStep step = prepareInputs(steps, clauses, keys);
  std::optional<PlanNode> rows;
  if (clauses.totals != SelectClauses::Totals::None) rows = steps.node();
  if (clauses.sets.empty()) {
    steps.add(step);
  } else {
    groupBySets(steps, clauses, step);
  }
  const std::vector<ColumnId>& grouped = clauses.sets.empty() ? step.keys : clauses.set_keys;
  ComputedColumns computed;
  for (size_t key = 0; key < keys.size(); ++key) {
    // The binder has already put in the column of a key that became Nullable.
    if (steps.plan().columns[grouped[key]].type == keys[key]->type) computed.try_emplace(keys[key], grouped[key]);
  }
  steps.noteGrouped(std::move(computed));
  if (clauses.having) steps.filter(clauses.having);
  if (clauses.totals == SelectClauses::Totals::AfterHaving) {
    keepRowsOfGroups(*rows, step.keys, steps.node(), grouped, steps.plan());
  }
  if (rows) markTotals(steps, *std::move(rows), step);
}
}  // namespace stoa
