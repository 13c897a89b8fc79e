#include "engine/plan/planner.h"
#include <algorithm>
#include <numeric>
#include "engine/context/context.h"
#include "engine/context/context_shared_part.h"
#include "engine/operators/first_rows.h"
#include "engine/operators/grouping/aggregate_sink.h"
#include "engine/operators/grouping/aggregation.h"
#include "engine/operators/grouping/group_source.h"
#include "engine/operators/sorting/sort_sink.h"
#include "engine/operators/sorting/top_threshold.h"
#include "engine/operators/transforms.h"
#include "engine/pipeline/block_source.h"
#include "engine/plan/grouping_hints.h"
#include "engine/plan/pipeline_builder.h"
#include "engine/plan/plan_profile.h"
#include "engine/plan/step_operator.h"

namespace stoa {
namespace {
/// A top-N above a step, which the step may use to leave rows out early.
struct TopHint {
  std::shared_ptr<const TopThreshold> threshold;
  ColumnId column = 0;
  /// How many rows the top-N keeps, if it sees all of the step's; else 0.
  UInt64 rows = 0;
};

std::vector<size_t> positionsFrom(size_t first, size_t count) {
  std::vector<size_t> positions(count);
  std::iota(positions.begin(), positions.end(), first);
  return positions;
}

KeyBound boundKey(const AggregateStep& step, const TopHint& top) {
  const bool sorts_by_key = std::find(step.keys.begin(), step.keys.end(), top.column) != step.keys.end();
  // A threshold also lets the scan change the order of the rows.
  if (!top.threshold || top.rows == 0 || !sorts_by_key || step.in_order) return {};
  return {std::make_shared<TopThreshold>(top.threshold->order(), true), positionOf(top.column, step.keys), top.rows};
}

SortedKeys sortedKeys(std::span<const ColumnId> keys, const GroupingHints& hints) {
  SortedKeys sorted{hints.order};
  for (const ColumnId column : hints.sorted_columns) {
    if (std::ranges::count(keys, column) == 0) break;
    sorted.keys.push_back(positionOf(column, keys));
  }
  return sorted;
}

class Planner final : public PipelineBuilder {
 public:
  Planner(const Plan& plan, SpillSpace& spill_space, PlanProfile* profile)
      : PipelineBuilder(plan, spill_space), profile_(profile) {}

  std::vector<ColumnId> buildTree(const PlanNode& node) override {
    build(node, {});
    return node.outputs();
  }

 private:
  void build(const PlanNode& node, const TopHint& top) {
    if (profile_) profile_->enter(node, pipelines());
    std::visit([&](const auto& step) { build(step, node, top); }, node.step);
    if (profile_) profile_->leave(pipelines());
  }

  void build(const ScanStep& step, const PlanNode& node, const TopHint& top) {
    if (!top.threshold || !step.table->supportsPushdown()) return begin(step.table->scan(step.request), node);
    ScanRequest request = step.request;
    request.threshold = top.threshold;
    request.threshold_column = positionOf(top.column, node.outputs());
    begin(step.table->scan(request), node);
  }

  void build(const FilterStep& step, const PlanNode& node, const TopHint& top) {
    add(makeFilter({{&step.condition, 1}, buildInput(node, {top.threshold, top.column})}));
  }

  void build(const ProjectStep& step, const PlanNode& node, const TopHint& top) {
    std::vector<ExpressionPtr> expressions;
    TopHint below;
    for (const ProjectStep::Item& item : step.items) {
      expressions.push_back(item.expression);
      if (item.id == top.column && item.expression->isColumn())
        below = {top.threshold, item.expression->column, top.rows};
    }
    add(makeProject({expressions, buildInput(node, below)}));
  }

  /// A DISTINCT aggregate first collects its distinct (keys, arguments) in an aggregation of their own, and a later
  /// pipeline feeds those to its function in the main one.
  void build(const AggregateStep& step, const PlanNode& node, const TopHint& top) {
    const GroupingHints hints = step.hints ? *step.hints : GroupingHints();
    const KeyBound bound = boundKey(step, top);
    const std::vector<ColumnId> input = buildInput(node, {bound.threshold, top.column});
    std::vector<std::shared_ptr<const AggregateFunction>> functions;
    for (const AggregateStep::Item& item : step.items) functions.push_back(item.aggregate.function);
    const auto main = std::make_shared<Aggregation>(layoutOf(step.keys, hints), std::move(functions));
    if (hints.partitions_inputs) allowInputRows(step, *main);

    AggregationFeed direct{.target = main, .keys = positionsOf(step.keys, input), .bound = bound};
    std::vector<AggregationFeed> feeds;
    std::vector<AggregationFeed> later_feeds;
    bool groups_come_later = false;
    for (size_t function = 0; function < step.items.size(); ++function) {
      const BoundAggregate& aggregate = step.items[function].aggregate;
      std::span<const ColumnId> arguments = step.items[function].arguments;
      std::optional<size_t> filter;
      if (aggregate.filtered) {
        filter = positionOf(arguments.back(), input);
        arguments = arguments.first(arguments.size() - 1);
      }
      if (!aggregate.distinct) {
        if (isBareCount(aggregate) && arguments.empty() && !filter) main->setCountsRows(function);
        direct.updates.push_back({function, positionsOf(arguments, input), filter});
        continue;
      }
      std::vector<ColumnId> pair = step.keys;
      pair.insert(pair.end(), arguments.begin(), arguments.end());
      feeds.push_back({.target = std::make_shared<Aggregation>(layoutOf(pair, hints)),
                       .keys = positionsOf(pair, input),
                       .filter = filter,
                       .sorted = sortedKeys(pair, hints)});
      later_feeds.push_back({main,
                             positionsFrom(0, step.keys.size()),
                             {},
                             {{function, positionsFrom(step.keys.size(), arguments.size())}}});
      groups_come_later |= !filter;
    }
    if (later_feeds.empty() && !bound.threshold) direct.sorted = sortedKeys(step.keys, hints);
    if (!direct.updates.empty() || !groups_come_later || bound.threshold) feeds.push_back(std::move(direct));

    end(makeAggregateSink(feeds, spillSpace()), step.in_order);
    for (size_t i = 0; i < later_feeds.size(); ++i) {
      begin(makeGroupSource(feeds[i].target), node);
      end(makeAggregateSink({later_feeds[i]}, spillSpace()), step.in_order);
    }
    if (!top.threshold) return begin(makeGroupSource(main), node);
    const GroupTop group_top{top.threshold, positionOf(top.column, node.outputs()), hints.top_count == top.column};
    begin(makeGroupSource(main, group_top), node);
  }

  void allowInputRows(const AggregateStep& step, Aggregation& aggregation) const {
    std::vector<ColumnId> values;
    std::vector<std::vector<size_t>> arguments;
    for (const AggregateStep::Item& item : step.items) {
      for (const ColumnId id : item.arguments) {
        if (std::ranges::count(values, id) == 0) values.push_back(id);
      }
      arguments.push_back(positionsOf(item.arguments, values));
    }
    aggregation.allowInputRows(typesOf(values), std::move(arguments));
  }

  KeyLayout layoutOf(std::span<const ColumnId> keys, const GroupingHints& hints) const {
    std::vector<std::optional<Extremes>> ranges(keys.size());
    for (size_t key = 0; key < keys.size(); ++key) {
      if (const auto range = hints.ranges.find(keys[key]); range != hints.ranges.end()) ranges[key] = range->second;
    }
    return KeyLayout(typesOf(keys), ranges);
  }

  void build(const DistinctStep& step, const PlanNode& node, const TopHint& /*top*/) {
    const std::vector<ColumnId> input = buildInput(node, {});
    keepFirstRows(pipelines().back(), {"Distinct", input.size(), positionsOf(step.keys, input), typesOf(step.keys)},
                  spillSpace());
  }

  void build(const SortStep& step, const PlanNode& node, const TopHint& /*top*/) {
    if (step.keys.empty()) return void(buildInput(node, {}));
    const SortStep::Key& first = step.keys[0];
    const auto threshold = step.limit ? std::make_shared<TopThreshold>(first.order, step.keys.size() > 1) : nullptr;
    const std::vector<ColumnId> input = buildInput(node, {threshold, first.column, step.limit.value_or(0)});
    std::vector<SortedRuns::Key> keys;
    keys.reserve(step.keys.size());
    for (const SortStep::Key& key : step.keys) keys.push_back({positionOf(key.column, input), key.order});
    const auto runs = std::make_shared<SortedRuns>(std::move(keys), step.limit, spillSpace());
    end(makeSortSink(runs, threshold), false);
    begin(makeSortedSource(runs), node);
  }

  void build(const LimitStep& step, const PlanNode& node, const TopHint& /*top*/) {
    // Drivers learn a query's columns by wrapping it in LIMIT 0 or WHERE 1 = 0, which must not run it.
    if (step.limit == 0 && !plan().totals && !plan().rows_before_limit) {
      return begin(makeBlockSource("NoRows", [] { return std::vector<Block>(); }), node);
    }
    buildInput(node, {});
    pipelines().back().keepOrder();
    pipelines().back().start_alone |= step.limit && *step.limit <= kMaxBlockRows;
    add(makeLimit(step.offset, step.limit));
  }

  void build(const FetchStep& step, const PlanNode& node, const TopHint& /*top*/) {
    buildInput(node, {});
    add(step.table->fetch(step.columns));
  }

  void build(const OperatorStep& step, const PlanNode& node, const TopHint& /*top*/) {
    step.op->build(*this, node, buildInput(node, {}));
  }

  void build(const JoinStep& step, const PlanNode& node, const TopHint& /*top*/) { buildJoin(step, node, *this); }

  void build(const UnionStep& step, const PlanNode& node, const TopHint& /*top*/) { buildUnion(step, node, *this); }

  /// Returns the input's columns.
  std::vector<ColumnId> buildInput(const PlanNode& node, const TopHint& top) {
    build(node.inputs[0], top);
    return node.inputs[0].outputs();
  }

  PlanProfile* const profile_;
};
}  // namespace

std::vector<Pipeline> buildPipelines(const Plan& plan, const Context& context, PlanProfile* profile) {
  Planner planner(plan, context.shared().spillSpace(), profile);
  planner.buildTree(plan.root);
  return std::move(planner.pipelines());
}
}  // namespace stoa
