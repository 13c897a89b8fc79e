// Below a top-N, computes only the sort keys; the other columns are computed afterwards, for the winners.
#include <algorithm>
#include "engine/optimizer/rules.h"

namespace stoa {
namespace {
void defer(PlanNode& node, const SortStep& sort, ProjectStep& project, const Plan& plan) {
  std::vector<ProjectStep::Item> early;
  ProjectStep late;
  for (const ProjectStep::Item& item : project.items) {
    const bool is_key = std::ranges::count(sort.keys, item.id, &SortStep::Key::column) > 0;
    const bool waits = !is_key && !item.expression->isColumn() && item.expression->deterministic;
    (waits ? late.items : early).push_back(item);
  }
  if (late.items.empty()) return;
  const std::vector<ColumnId> outputs = node.outputs();
  for (const ProjectStep::Item& item : late.items) {
    for (const ColumnId id : columnsOf(*item.expression)) {
      if (std::ranges::count(early, id, &ProjectStep::Item::id) == 0) early.push_back({id, columnOf(plan, id)});
    }
  }
  project.items = std::move(early);
  restoreOutputs(node, outputs, late, plan);
}
}  // namespace

void deferProjections(Plan& plan, const Context& /*context*/) {
  forEachNode(plan.root, [&](PlanNode& node) {
    if (const SortStep* sort = smallTopN(node)) {
      if (auto* project = inputAs<ProjectStep>(node.inputs[0])) defer(node, *sort, *project, plan);
    }
  });
}
}  // namespace stoa
