// Removes the columns that no later step reads, down to those that a scan would fetch.
#include <algorithm>
#include "engine/optimizer/rules.h"

namespace stoa {
namespace {
/// Visits the steps from the top. Each turns the set of its outputs that are read into the set that it reads.
class Pruner {
 public:
  explicit Pruner(Plan& plan) : plan_(plan), needed_(plan.columns.size()) { need(plan.root.outputs()); }

  void operator()(ScanStep& scan) {
    std::vector<ScanColumn>& columns = scan.request.columns;
    const auto is_needed = [this](const ScanColumn& column) { return needed_[column.id]; };
    const auto outputs_end = std::stable_partition(columns.begin(), columns.end(), is_needed);
    scan.request.output_count = outputs_end - columns.begin();
    for (const ExpressionPtr& filter : scan.request.filters) need(*filter);
    std::erase_if(columns, std::not_fn(is_needed));
  }

  void operator()(ProjectStep& project) {
    std::erase_if(project.items, [this](const ProjectStep::Item& item) { return !needed_[item.id]; });
    needed_.assign(needed_.size(), false);
    for (const ProjectStep::Item& item : project.items) need(*item.expression);
  }

  void operator()(AggregateStep& aggregate) {
    std::erase_if(aggregate.items, [this](const AggregateStep::Item& item) { return !needed_[item.id]; });
    if (aggregate.keys.empty() && aggregate.items.empty()) {  // Its one row is still wanted.
      aggregate.items.push_back({plan_.addColumn({}, TypeId::UInt64), bindAggregate("count", {}, {})});
    }
    needed_.assign(plan_.columns.size(), false);
    need(aggregate.keys);
    for (const AggregateStep::Item& item : aggregate.items) need(item.arguments);
  }

  void operator()(JoinStep& join) {
    std::erase_if(join.columns, [this](ColumnId id) { return !needed_[id]; });
    for (const JoinStep::Key& key : join.keys) need(key);
    if (join.asof) need(join.asof->key);
    if (join.condition) need(*join.condition);
  }

  void operator()(const UnionStep& /*united*/) { STOA_CHECK(!"pruneUnion() takes these"); }
  void operator()(const FilterStep& filter) { need(*filter.condition); }
  void operator()(const DistinctStep& distinct) { need(distinct.keys); }
  void operator()(const OperatorStep& step) { need(step.op->reads()); }
  void operator()(const LimitStep& /*limit*/) {}
  void operator()(const FetchStep& /*fetch*/) { STOA_CHECK(!"columns are pruned before any is fetched late"); }
  void operator()(const SortStep& sort) {
    for (const SortStep::Key& key : sort.keys) needed_[key.column] = true;
  }

  /// Puts a projection on each input, so that they still match the union's columns one for one.
  void pruneUnion(PlanNode& node) {
    std::vector<ColumnId>& columns = node.as<UnionStep>()->columns;
    std::vector<bool> needed_below(needed_.size());
    for (PlanNode& input : node.inputs) {
      const std::vector<ColumnId> ids = input.outputs();
      ProjectStep kept;
      for (size_t i = 0; i < ids.size(); ++i) {
        if (!needed_[columns[i]]) continue;
        kept.items.push_back({ids[i], columnOf(plan_, ids[i])});
        needed_below[ids[i]] = true;
      }
      addStep(input, std::move(kept));
    }
    std::erase_if(columns, [this](ColumnId id) { return !needed_[id]; });
    needed_ = std::move(needed_below);
  }

 private:
  void need(const JoinStep::Key& key) { needed_[key.left] = needed_[key.right] = true; }

  void need(std::span<const ColumnId> ids) {
    for (const ColumnId id : ids) needed_[id] = true;
  }

  void need(const Expression& expression) {
    if (expression.isColumn()) needed_[expression.column] = true;
    for (const ExpressionPtr& argument : expression.arguments) need(*argument);
  }

  Plan& plan_;
  std::vector<bool> needed_;
};

void prune(PlanNode& node, Pruner pruner) {
  if (node.as<UnionStep>() != nullptr) {
    pruner.pruneUnion(node);
  } else {
    std::visit(pruner, node.step);
  }
  for (PlanNode& input : node.inputs) prune(input, pruner);
}
}  // namespace

void pruneColumns(Plan& plan, const Context& /*context*/) { prune(plan.root, Pruner(plan)); }
}  // namespace stoa
