#include "engine/operators/array_join.h"
#include <algorithm>
#include "common/vectors/vector_ops.h"
#include "engine/pipeline/expansion.h"
#include "engine/plan/pipeline_builder.h"
#include "engine/plan/step_operator.h"

namespace stoa {
namespace {
/// The options as they apply to blocks.
struct Unfolding {
  std::vector<size_t> positions;
  std::vector<DataType> element_types;
  bool keeps_empty;
  bool pads;
};

ListRef listAt(const Vector& arrays, size_t row) { return arrays.base().data<ListRef>()[arrays.baseRow(row)]; }

/// The element number indexes[i] of the array in rows[i], or the default where that is too short.
Vector elementsAt(const Vector& arrays, Rows rows, Rows indexes, const DataType& type) {
  Selection elements(rows.size());
  Selection places(rows.size());
  UInt32 present = 0;
  for (size_t i = 0; i < rows.size(); ++i) {
    const ListRef list = listAt(arrays, rows[i]);
    elements[present] = list.offset + indexes[i];
    places[i] = indexes[i] < list.size ? ++present : 0;
  }
  Vector found = gather(arrays.base().children()[0], Rows(elements.data(), present));
  if (present == rows.size()) return found;
  const Vector pieces[] = {Vector::constant(type, type.defaultValue(), 1), found};
  return gather(concatenate(pieces), places);
}

class ElementRows final : public Morsel {
 public:
  ElementRows(Block input, std::shared_ptr<const Unfolding> unfolding)
      : input_(std::move(input)), unfolding_(std::move(unfolding)) {}

  bool next(Block& block) override {
    if (row_ == input_.rows) return false;
    Selection rows;
    Selection indexes;
    while (row_ < input_.rows && rows.size() < kMaxBlockRows) {
      const UInt32 count = rowsFor(row_);
      for (; index_ < count && rows.size() < kMaxBlockRows; ++index_) {
        rows.append(row_);
        indexes.append(index_);
      }
      if (index_ < count) break;
      index_ = 0;
      ++row_;
    }
    block = gather(input_, rows);
    for (size_t i = 0; i < unfolding_->positions.size(); ++i) {
      const Vector& arrays = input_.columns[unfolding_->positions[i]];
      block.columns.push_back(elementsAt(arrays, rows, indexes, unfolding_->element_types[i]));
    }
    return true;
  }

 private:
  UInt32 rowsFor(UInt32 row) const {
    UInt32 longest = listAt(input_.columns[unfolding_->positions[0]], row).size;
    for (const size_t position : std::span(unfolding_->positions).subspan(1)) {
      const UInt32 size = listAt(input_.columns[position], row).size;
      if (size != longest && !unfolding_->pads) {
        throw Error(ErrorCode::SIZES_OF_ARRAYS_DONT_MATCH,
                    "ARRAY JOIN met arrays of {} and {} elements in one row. Set enable_unaligned_array_join = 1 to "
                    "pad the shorter",
                    longest, size);
      }
      longest = std::max(longest, size);
    }
    return std::max<UInt32>(longest, unfolding_->keeps_empty ? 1 : 0);
  }

  const Block input_;
  const std::shared_ptr<const Unfolding> unfolding_;
  UInt32 row_ = 0;
  UInt32 index_ = 0;
};

class ArrayJoin final : public StepOperator {
 public:
  explicit ArrayJoin(const ArrayJoinOptions& options) : keeps_empty_(options.keeps_empty), pads_(options.pads) {
    for (const auto& [array, element] : options.arrays) {
      arrays_.push_back(array);
      elements_.push_back(element);
    }
  }

  std::string describe(ColumnNames& names) const override {
    std::string text = keeps_empty_ ? "Expand, keeping empty: " : "Expand: ";
    for (size_t i = 0; i < arrays_.size(); ++i) {
      text += (i == 0 ? "" : ", ") + names.define(elements_[i], "arrayJoin(" + names.namesOf({&arrays_[i], 1}) + ')');
    }
    return text;
  }
  std::vector<ColumnId> reads() const override { return arrays_; }
  std::vector<ColumnId> adds() const override { return elements_; }
  bool passesConditionOn(std::span<const ColumnId> columns) const override {
    return std::ranges::find_first_of(columns, elements_) == columns.end();
  }

  void build(PipelineBuilder& builder, const PlanNode& /*node*/, std::span<const ColumnId> input) const override {
    const auto unfolding = std::make_shared<const Unfolding>(
        Unfolding{positionsOf(arrays_, input), builder.typesOf(elements_), keeps_empty_, pads_});
    expandBlocks(builder.pipelines().back(), "ArrayJoin",
                 [unfolding](Block block) { return std::make_unique<ElementRows>(std::move(block), unfolding); });
  }

 private:
  std::vector<ColumnId> arrays_;
  std::vector<ColumnId> elements_;
  const bool keeps_empty_;
  const bool pads_;
};
}  // namespace

OperatorStep arrayJoinStep(const ArrayJoinOptions& options) { return {std::make_shared<ArrayJoin>(options)}; }
}  // namespace stoa
