// Has the scans of a join's left side test their keys against those of the right side, which is read first.
#include <algorithm>
#include "engine/operators/joins/key_filter.h"
#include "engine/optimizer/rules.h"

namespace stoa {
namespace {
using Kind = JoinStep::Kind;
using Matches = JoinStep::Matches;

bool dropsUnmatchedLeft(const JoinStep& join) {
  return join.kind == Kind::Inner || join.kind == Kind::Right || join.matches == Matches::Semi;
}

/// Finds the scans whose rows cannot reach the top with another value than their own in a column.
class FilterPlacer {
 public:
  explicit FilterPlacer(const Plan& plan) : plan_(plan) {}

  /// Null if no scan took it.
  std::shared_ptr<KeyFilter> filter() const { return filter_; }

  void place(PlanNode& node, ColumnId column) {
    if (auto* scan = node.as<ScanStep>()) return placeInScan(*scan, column);
    if (const auto* join = node.as<JoinStep>()) return placeInJoin(node, *join, column);
    if (const auto* project = node.as<ProjectStep>()) {
      const ExpressionPtr definition = definitionOf(*project, column);
      const bool numbers_rows =
          std::ranges::any_of(project->items, [](const auto& item) { return !item.expression->deterministic; });
      if (definition->isColumn() && !numbers_rows) place(node.inputs[0], definition->column);
      return;
    }
    const auto* groups = node.as<AggregateStep>();
    const auto* filter = node.as<FilterStep>();
    if ((filter && filter->condition->deterministic) || (groups && std::ranges::count(groups->keys, column) > 0)) {
      place(node.inputs[0], column);
    }
  }

 private:
  void placeInScan(ScanStep& scan, ColumnId column) {
    if (!scan.table->supportsPushdown() || scan.request.limit) return;
    if (!filter_) filter_ = std::make_shared<KeyFilter>();
    scan.request.filters.push_back(makeKeyTest(filter_, columnOf(plan_, column)));
  }

  void placeInJoin(PlanNode& node, const JoinStep& join, ColumnId column) {
    if (join.kind == Kind::Full || column == join.mark) return;
    const bool is_left = std::ranges::count(node.inputs[0].outputs(), column) > 0;
    // Removing rows of the other side would change which one is picked, or leave defaults in their place.
    if (!isPlainJoin(join) && join.kind != (is_left ? Kind::Left : Kind::Right)) return;
    place(node.inputs[is_left ? 0 : 1], column);
    for (const JoinStep::Key& key : join.keys) {
      if (column == (is_left ? key.left : key.right))
        place(node.inputs[is_left ? 1 : 0], is_left ? key.right : key.left);
    }
  }

  const Plan& plan_;
  std::shared_ptr<KeyFilter> filter_;
};
}  // namespace

void filterByJoinKeys(Plan& plan, const Context& /*context*/) {
  forEachNode(plan.root, [&](PlanNode& node) {
    auto* join = node.as<JoinStep>();
    if (join == nullptr || !dropsUnmatchedLeft(*join)) return;
    for (JoinStep::Key& key : join->keys) {
      if (key.nulls_match || !isInteger(plan.columns[key.left].type.physical())) continue;
      FilterPlacer placer(plan);
      placer.place(node.inputs[0], key.left);
      key.filter = placer.filter();
    }
  });
}
}  // namespace stoa
