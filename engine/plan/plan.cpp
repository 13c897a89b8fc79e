#include "engine/plan/plan.h"
#include <algorithm>
#include "engine/plan/step_operator.h"

namespace stoa {
std::vector<ColumnId> PlanNode::outputs() const {
  std::vector<ColumnId> ids;
  const auto add_all = [&](const auto& items) {
    for (const auto& item : items) ids.push_back(item.id);
  };
  if (const auto* scan = as<ScanStep>()) {
    add_all(std::span(scan->request.columns).first(scan->request.output_count));
  } else if (const auto* project = as<ProjectStep>()) {
    add_all(project->items);
  } else if (const auto* aggregate = as<AggregateStep>()) {
    ids = aggregate->keys;
    add_all(aggregate->items);
  } else if (const auto* united = as<UnionStep>()) {
    ids = united->columns;
  } else if (const auto* join = as<JoinStep>()) {
    ids = join->columns;
  } else {
    ids = inputs[0].outputs();
  }
  if (const auto* fetch = as<FetchStep>()) {
    ids.pop_back();
    add_all(fetch->columns);
  }
  if (const auto* other = as<OperatorStep>()) std::ranges::copy(other->op->adds(), std::back_inserter(ids));
  return ids;
}

ColumnId Plan::addColumn(std::string name, DataType type) {
  columns.push_back({std::move(name), std::move(type)});
  return static_cast<ColumnId>(columns.size() - 1);
}
}  // namespace stoa
