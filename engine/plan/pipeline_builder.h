// The pipelines of a plan while they are put together.
#pragma once
#include "engine/pipeline/pipeline.h"
#include "engine/plan/plan.h"

namespace stoa {
class SpillSpace;

/// The pipeline that yields the rows of the step built last stands last, and has no sink yet.
class PipelineBuilder {
 public:
  PipelineBuilder(const Plan& plan, SpillSpace& spill_space) : plan_(plan), spill_space_(spill_space) {}
  virtual ~PipelineBuilder() = default;

  /// Adds the pipelines of a whole subtree, and returns its columns.
  virtual std::vector<ColumnId> buildTree(const PlanNode& node) = 0;

  void begin(std::shared_ptr<Source> source, const PlanNode& node);
  void add(std::shared_ptr<Transform> transform);
  void end(std::shared_ptr<Sink> sink, bool in_order);

  std::vector<Pipeline>& pipelines() { return pipelines_; }
  const Plan& plan() const { return plan_; }
  SpillSpace& spillSpace() const { return spill_space_; }
  std::vector<DataType> typesOf(std::span<const ColumnId> columns) const;

 private:
  const Plan& plan_;
  SpillSpace& spill_space_;
  std::vector<Pipeline> pipelines_;
};

/// Where a column stands in blocks of this layout.
size_t positionOf(ColumnId column, std::span<const ColumnId> layout);
std::vector<size_t> positionsOf(std::span<const ColumnId> columns, std::span<const ColumnId> layout);

// The steps with several inputs, each in a file of its own.
void buildJoin(const JoinStep& step, const PlanNode& node, PipelineBuilder& builder);
void buildUnion(const UnionStep& step, const PlanNode& node, PipelineBuilder& builder);
}  // namespace stoa
