#include "engine/plan/pipeline_builder.h"
#include <algorithm>

namespace stoa {
void PipelineBuilder::begin(std::shared_ptr<Source> source, const PlanNode& node) {
  pipelines_.push_back({.source = std::move(source), .max_lanes = node.max_threads});
}

void PipelineBuilder::add(std::shared_ptr<Transform> transform) {
  pipelines_.back().transforms.push_back(std::move(transform));
}

void PipelineBuilder::end(std::shared_ptr<Sink> sink, bool in_order) {
  if (in_order) pipelines_.back().keepOrder();
  pipelines_.back().sink = std::move(sink);
}

std::vector<DataType> PipelineBuilder::typesOf(std::span<const ColumnId> columns) const {
  std::vector<DataType> types;
  types.reserve(columns.size());
  for (const ColumnId column : columns) types.push_back(plan_.columns[column].type);
  return types;
}

size_t positionOf(ColumnId column, std::span<const ColumnId> layout) {
  const auto found = std::find(layout.begin(), layout.end(), column);
  STOA_CHECK(found != layout.end());
  return found - layout.begin();
}

std::vector<size_t> positionsOf(std::span<const ColumnId> columns, std::span<const ColumnId> layout) {
  std::vector<size_t> positions;
  positions.reserve(columns.size());
  for (const ColumnId column : columns) positions.push_back(positionOf(column, layout));
  return positions;
}
}  // namespace stoa
