#include "engine/operators/array_join.h"
#include <algorithm>
#include "common/vectors/vector_ops.h"
#include "engine/pipeline/expansion.h"
#include "engine/plan/pipeline_builder.h"
#include "engine/plan/step_operator.h"

namespace stoa {
namespace {
class ElementRows final : public Morsel {
 public:
  ElementRows(Block input, size_t position) : input_(std::move(input)), arrays_(input_.columns[position]) {}

  bool next(Block& block) override {
    if (row_ == input_.rows) return false;
    Selection rows;
    Selection elements;
    while (row_ < input_.rows && rows.size() < kMaxBlockRows) {
      const ListRef list = arrays_.base().data<ListRef>()[arrays_.baseRow(row_)];
      for (; element_ < list.size && rows.size() < kMaxBlockRows; ++element_) {
        rows.append(row_);
        elements.append(list.offset + element_);
      }
      if (element_ < list.size) break;
      element_ = 0;
      ++row_;
    }
    block = gather(input_, rows);
    block.columns.push_back(gather(arrays_.base().children()[0], elements));
    return true;
  }

 private:
  const Block input_;
  const Vector arrays_;
  UInt32 row_ = 0;
  UInt32 element_ = 0;
};

class ArrayJoin final : public StepOperator {
 public:
  ArrayJoin(ColumnId array, ColumnId element) : array_(array), element_(element) {}

  std::string describe(ColumnNames& names) const override {
    return "Expand: " + names.define(element_, "arrayJoin(" + names.namesOf(reads()) + ')');
  }
  std::vector<ColumnId> reads() const override { return {array_}; }
  std::vector<ColumnId> adds() const override { return {element_}; }
  bool passesConditionOn(std::span<const ColumnId> columns) const override {
    return std::ranges::count(columns, element_) == 0;
  }

  void build(PipelineBuilder& builder, const PlanNode& /*node*/, std::span<const ColumnId> input) const override {
    expandBlocks(builder.pipelines().back(), "ArrayJoin", [position = positionOf(array_, input)](Block block) {
      return std::make_unique<ElementRows>(std::move(block), position);
    });
  }

 private:
  const ColumnId array_;
  const ColumnId element_;
};
}  // namespace

OperatorStep arrayJoinStep(ColumnId array, ColumnId element) { return {std::make_shared<ArrayJoin>(array, element)}; }
}  // namespace stoa
