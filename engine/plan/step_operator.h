// A kind of step that the optimizer and the planner know only by this description, so that a new one changes neither.
#pragma once
#include "engine/expressions/expression.h"

namespace stoa {
class PipelineBuilder;
struct PlanNode;

/// How EXPLAIN calls columns.
class ColumnNames {
 public:
  virtual ~ColumnNames() = default;
  /// With commas between them.
  virtual std::string namesOf(std::span<const ColumnId> columns) const = 0;
  /// Calls a new column by how it is computed, and returns the text to show for that.
  virtual std::string define(ColumnId column, const std::string& text) = 0;
};

/// Has one input, all of whose columns it passes on. Immutable.
class StepOperator {
 public:
  virtual ~StepOperator() = default;
  /// Its line in EXPLAIN.
  virtual std::string describe(ColumnNames& names) const = 0;
  virtual std::vector<ColumnId> reads() const = 0;
  /// The columns that it outputs after its input's.
  virtual std::vector<ColumnId> adds() const { return {}; }
  /// Whether a condition on just these columns gives the same rows if it is tested before the step.
  virtual bool passesConditionOn(std::span<const ColumnId> /*columns*/) const { return false; }
  /// Whether the order of its input decides which rows it outputs, or their values.
  virtual bool needsOrder() const { return false; }
  /// Continues the builder's last pipeline, which yields `input`, the columns of the node's input.
  virtual void build(PipelineBuilder& builder, const PlanNode& node, std::span<const ColumnId> input) const = 0;
};
}  // namespace stoa
