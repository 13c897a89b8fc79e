// Tells the sort or scan below a LIMIT how many rows are wanted, and applies a small LIMIT before projections.
#include <algorithm>
#include "engine/optimizer/rules.h"

namespace stoa {
namespace {
void tighten(std::optional<UInt64>& limit, UInt64 rows) { limit = std::min(limit.value_or(rows), rows); }

UInt64 saturatingSum(UInt64 left, UInt64 right) { return left + std::min(right, UINT64_MAX - left); }

bool isDeterministic(const ProjectStep& project) {
  return std::ranges::all_of(project.items, [](const auto& item) { return item.expression->deterministic; });
}

/// Only the first `rows` of the node's output are read.
void announce(PlanNode& node, UInt64 rows) {
  if (auto* sort = node.as<SortStep>()) tighten(sort->limit, rows);
  if (auto* scan = node.as<ScanStep>()) tighten(scan->request.limit, rows);
  if (const auto* limit = node.as<LimitStep>()) announce(node.inputs[0], saturatingSum(limit->offset, rows));
  if (node.as<ProjectStep>() == nullptr && node.as<UnionStep>() == nullptr) return;
  for (PlanNode& input : node.inputs) announce(input, rows);
}

/// Not a large one: what follows a LIMIT runs on one worker.
void sinkBelowProjections(PlanNode& node) {
  const auto* project = inputAs<ProjectStep>(node);
  if (project == nullptr || !isDeterministic(*project)) return;
  std::swap(node.step, node.inputs[0].step);
  sinkBelowProjections(node.inputs[0]);
}
}  // namespace

void pushDownLimits(Plan& plan, const Context& /*context*/) {
  forEachNode(plan.root, [](PlanNode& node) {
    const auto* limit = node.as<LimitStep>();
    if (limit == nullptr || !limit->limit) return;
    announce(node.inputs[0], saturatingSum(limit->offset, *limit->limit));
    if (*limit->limit <= kFewRows) sinkBelowProjections(node);
  });
}
}  // namespace stoa
