// Makes one projection of two in a row, so that they share subexpressions, and removes one that changes nothing.
#include <algorithm>
#include "engine/optimizer/rules.h"

namespace stoa {
namespace {
void mergeWithInput(PlanNode& node, ProjectStep& outer, const ProjectStep& inner) {
  const Definitions definitions(inner);
  std::vector<ProjectStep::Item> merged;
  merged.reserve(outer.items.size());
  for (const ProjectStep::Item& item : outer.items) {
    merged.push_back({item.id, definitions.substitute(item.expression)});
    if (!merged.back().expression) return;
  }
  outer.items = std::move(merged);
  node.max_threads = std::min(node.max_threads, node.inputs[0].max_threads);
  removeStep(node.inputs[0]);
}

bool changesNothing(const ProjectStep& project, const PlanNode& input) {
  return std::ranges::equal(project.items, input.outputs(), [](const ProjectStep::Item& item, ColumnId id) {
    return item.id == id && item.expression->isColumn() && item.expression->column == id;
  });
}
}  // namespace

void mergeProjections(Plan& plan, const Context& /*context*/) {
  forEachNode(plan.root, [](PlanNode& node) {
    auto* project = node.as<ProjectStep>();
    if (project == nullptr) return;
    if (const auto* inner = inputAs<ProjectStep>(node)) mergeWithInput(node, *project, *inner);
    if (changesNothing(*project, node.inputs[0])) removeStep(node);
  });
}
}  // namespace stoa
