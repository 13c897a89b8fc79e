#include "engine/optimizer/column_origin.h"
#include <algorithm>
#include "engine/optimizer/rules.h"

namespace stoa {
PlanNode& belowRowSteps(PlanNode& node) {
  return node.as<ProjectStep>() != nullptr || node.as<FilterStep>() != nullptr ? belowRowSteps(node.inputs[0]) : node;
}

std::optional<ColumnId> originOf(ColumnId column, const PlanNode& node) {
  if (node.as<FilterStep>() != nullptr) return originOf(column, node.inputs[0]);
  const auto* project = node.as<ProjectStep>();
  if (project == nullptr) return column;
  const ExpressionPtr definition = definitionOf(*project, column);
  return definition->isColumn() ? originOf(definition->column, node.inputs[0]) : std::nullopt;
}

std::optional<size_t> storedIndexOf(ColumnId column, PlanNode& node) {
  const auto* scan = belowRowSteps(node).as<ScanStep>();
  const std::optional<ColumnId> origin = originOf(column, node);
  if (scan == nullptr || !origin) return std::nullopt;
  const ScanColumn& read = *std::ranges::find(scan->request.columns, *origin, &ScanColumn::id);
  return read.content == ScanColumn::Content::Values ? std::optional(read.index) : std::nullopt;
}
}  // namespace stoa
