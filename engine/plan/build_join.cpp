// Turns a join into pipelines: two that build the right side's table, and then those of the left side, which probe it.
#include <algorithm>
#include "engine/operators/joins/hash_join.h"
#include "engine/operators/sorting/sort_sink.h"
#include "engine/plan/pipeline_builder.h"

namespace stoa {
namespace {
bool contains(std::span<const ColumnId> columns, ColumnId id) { return std::ranges::count(columns, id) > 0; }

JoinColumns keysOf(const JoinStep& step, ColumnId JoinStep::Key::* side, std::span<const ColumnId> layout) {
  JoinColumns columns;
  for (const JoinStep::Key& key : step.keys) {
    columns.keys.push_back(positionOf(key.*side, layout));
    if (!key.nulls_match) columns.never_null.push_back(columns.keys.back());
  }
  if (step.asof) columns.never_null.push_back(positionOf(step.asof->key.*side, layout));
  return columns;
}

/// The right side's columns that are read once rows are paired.
std::vector<ColumnId> keptColumns(const JoinStep& step, std::span<const ColumnId> tested, std::vector<ColumnId> right) {
  std::erase_if(right, [&](ColumnId id) {
    return !contains(step.columns, id) && !contains(tested, id) && !(step.asof && step.asof->key.right == id);
  });
  return right;
}

SortOrder asofOrder(const JoinStep::Asof& asof) { return {.descending = asof.left_is_greater}; }

void sortBy(SortedRuns::Key key, const PlanNode& node, PipelineBuilder& builder) {
  const auto runs = std::make_shared<SortedRuns>(std::vector{key}, std::nullopt, builder.spillSpace());
  builder.end(makeSortSink(runs, nullptr), false);
  builder.begin(makeSortedSource(runs), node);
}

std::shared_ptr<RightSide> collectRight(const JoinStep& step, const PlanNode& node, std::span<const ColumnId> kept,
                                        PipelineBuilder& builder) {
  const std::vector<ColumnId> right = builder.buildTree(node.inputs[1]);
  if (step.asof) sortBy({positionOf(step.asof->key.right, right), asofOrder(*step.asof)}, node, builder);
  JoinTable::Options options{.columns = keysOf(step, &JoinStep::Key::right, right),
                             .kept = positionsOf(kept, right),
                             .kept_types = builder.typesOf(kept)};
  for (const JoinStep::Key& key : step.keys) {
    options.key_types.push_back(builder.plan().columns[key.right].type.withNullable(key.nulls_match));
    options.filters.push_back(key.filter);
  }
  auto side = std::make_shared<RightSide>(std::move(options), &builder.spillSpace());
  builder.end(makeRightSideSink(side), step.asof.has_value());
  builder.pipelines().push_back(
      makeTaskPipeline("IndexRightSide", node.max_threads, [side] { return side->table->indexTasks(); }));
  return side;
}
}  // namespace

void buildJoin(const JoinStep& step, const PlanNode& node, PipelineBuilder& builder) {
  const std::vector<ColumnId> tested = step.condition ? columnsOf(*step.condition) : std::vector<ColumnId>();
  const std::vector<ColumnId> kept = keptColumns(step, tested, node.inputs[1].outputs());
  const std::shared_ptr<RightSide> right = collectRight(step, node, kept, builder);
  const std::vector<ColumnId> left = builder.buildTree(node.inputs[0]);

  const auto locate = [&](ColumnId id) -> HashJoin::Column {
    using Side = HashJoin::Column::Side;
    const DataType& type = builder.plan().columns[id].type;
    if (id == step.mark) return {Side::Mark, 0, type};
    if (contains(kept, id)) return {Side::Right, positionOf(id, kept), type};
    return {Side::Left, positionOf(id, left), type};
  };
  HashJoin join{step.kind, step.matches, keysOf(step, &JoinStep::Key::left, left)};
  if (const auto& asof = step.asof) {
    join.asof = {positionOf(asof->key.left, left), positionOf(asof->key.right, kept), asofOrder(*asof), asof->or_equal};
  }
  if (step.condition) join.condition.emplace(std::span(&step.condition, 1), tested);
  std::ranges::transform(tested, std::back_inserter(join.condition_columns), locate);
  std::ranges::transform(step.columns, std::back_inserter(join.outputs), locate);
  probeJoin(builder.pipelines().back(), std::move(join), right);
}
}  // namespace stoa
