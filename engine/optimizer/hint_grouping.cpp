// Tells each aggregation what the top-N above it and the table below it allow it to spare.
#include <algorithm>
#include "engine/operators/grouping/key_layout.h"
#include "engine/optimizer/column_origin.h"
#include "engine/optimizer/rules.h"
#include "engine/plan/grouping_hints.h"
#include "engine/scan/key_order.h"

namespace stoa {
namespace {
GroupingHints hintsOf(const AggregateStep& step) { return step.hints ? *step.hints : GroupingHints(); }

void boundByCount(PlanNode& node, const SortStep& sort) {
  if (!sort.limit || sort.keys.empty() || !sort.keys[0].order.descending) return;
  auto* aggregate = belowRowSteps(node.inputs[0]).as<AggregateStep>();
  const std::optional<ColumnId> column = originOf(sort.keys[0].column, node.inputs[0]);
  if (aggregate == nullptr || aggregate->keys.empty() || !column) return;
  const auto item = std::ranges::find(aggregate->items, *column, &AggregateStep::Item::id);
  if (item == aggregate->items.end() || !isBareCount(item->aggregate)) return;
  GroupingHints hints = hintsOf(*aggregate);
  hints.top_count = column;
  aggregate->hints = std::make_shared<GroupingHints>(std::move(hints));
}

/// All that is put into a hash table's keys, the arguments of DISTINCT aggregates included.
std::vector<ColumnId> hashedColumns(const AggregateStep& step) {
  std::vector<ColumnId> columns = step.keys;
  for (const AggregateStep::Item& item : step.items) {
    if (!item.aggregate.distinct) continue;
    for (const ColumnId id : std::span(item.arguments).first(item.arguments.size() - item.aggregate.filtered)) {
      if (std::ranges::count(columns, id) == 0) columns.push_back(id);
    }
  }
  return columns;
}

/// Otherwise it is likely to take less time than reading the footers of all the table's parts.
bool readsMuch(const ScanStep& scan) {
  const auto picks_few = [](const ExpressionPtr& filter) { return filter->name == "equals" || filter->name == "in"; };
  return scan.table->rowCount().value_or(0) > kMaxBlockRows && std::ranges::none_of(scan.request.filters, picks_few);
}

void narrowKeys(std::span<const ColumnId> columns, PlanNode& input, const TableReader& table, const Plan& plan,
                GroupingHints& hints) {
  std::vector<DataType> types;
  for (const ColumnId id : columns) types.push_back(plan.columns[id].type);
  const size_t words = KeyLayout(types).fixedWords();
  if (words == 1) return;
  std::vector<std::optional<Extremes>> ranges(columns.size());
  for (size_t i = 0; i < columns.size(); ++i) {
    const PhysicalType type = types[i].physical();
    const std::optional<size_t> index = storedIndexOf(columns[i], input);
    const auto extremes = index && isInteger(type) ? table.extremes(*index) : std::nullopt;
    if (!extremes || !extremes->first.isNumber()) continue;
    const Extremes range{extremes->first.as<UInt64>(), extremes->second.as<UInt64>()};
    if (KeyLayout::bytesFor(range) < widthOf(type)) ranges[i] = hints.ranges[columns[i]] = range;
  }
  if (KeyLayout(types, ranges).fixedWords() == words) hints.ranges.clear();
}

void findKeyOrder(std::span<const ColumnId> columns, PlanNode& input, const TableReader& table, GroupingHints& hints) {
  std::vector<size_t> indexes;
  for (const ColumnId id : columns) indexes.push_back(storedIndexOf(id, input).value_or(SIZE_MAX));
  const std::shared_ptr<const KeyOrder> order = table.keyOrder(indexes);
  if (!order || !order->hasLonePart()) return;
  hints.order = order;
  for (const size_t index : order->columns())
    hints.sorted_columns.push_back(columns[std::ranges::find(indexes, index) - indexes.begin()]);
}

bool mayPartitionInputs(const AggregateStep& step, const Plan& plan) {
  const auto is_number = [&](ColumnId id) { return isNumber(plan.columns[id].type.physical()); };
  const auto is_plain = [&](const AggregateStep::Item& item) {
    const BoundAggregate& call = item.aggregate;
    return !call.distinct && !call.filtered && !call.order_sensitive && std::ranges::all_of(item.arguments, is_number);
  };
  return !step.in_order && !step.items.empty() && std::ranges::all_of(step.keys, is_number) &&
         std::ranges::all_of(step.items, is_plain);
}

void useTable(AggregateStep& step, PlanNode& input, const Plan& plan) {
  const auto* scan = belowRowSteps(input).as<ScanStep>();
  const std::vector<ColumnId> columns = hashedColumns(step);
  if (scan == nullptr || columns.empty() || !readsMuch(*scan)) return;
  GroupingHints hints = hintsOf(step);
  narrowKeys(columns, input, *scan->table, plan, hints);
  findKeyOrder(columns, input, *scan->table, hints);
  hints.partitions_inputs = mayPartitionInputs(step, plan);
  step.hints = std::make_shared<GroupingHints>(std::move(hints));
}
}  // namespace

void hintGrouping(Plan& plan, const Context& /*context*/) {
  forEachNode(plan.root, [&](PlanNode& node) {
    if (auto* aggregate = node.as<AggregateStep>()) useTable(*aggregate, node.inputs[0], plan);
    if (const auto* sort = node.as<SortStep>()) boundByCount(node, *sort);
  });
}
}  // namespace stoa
