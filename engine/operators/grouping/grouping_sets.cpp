#include "engine/operators/grouping/grouping_sets.h"
#include <atomic>
#include "engine/pipeline/block_source.h"
#include "engine/pipeline/concatenation.h"
#include "engine/pipeline/expansion.h"
#include "engine/plan/pipeline_builder.h"
#include "engine/plan/step_operator.h"

namespace stoa {
namespace {
/// For each set and each column that it adds: the position to copy, or a vector of one row to repeat.
using Recipes = std::vector<std::vector<std::variant<size_t, Vector>>>;

class Repetitions final : public Morsel {
 public:
  Repetitions(Block input, const Recipes& recipes) : input_(std::move(input)), recipes_(recipes) {}

  bool next(Block& block) override {
    if (set_ == recipes_.size()) return false;
    block = input_;
    for (const auto& content : recipes_[set_++]) {
      const auto* position = std::get_if<size_t>(&content);
      block.columns.push_back(position != nullptr ? input_.columns[*position]
                                                  : Vector::constant(std::get<Vector>(content), input_.rows));
    }
    return true;
  }

 private:
  const Block input_;
  const Recipes& recipes_;
  size_t set_ = 0;
};

class RepeatForSets final : public StepOperator {
 public:
  explicit RepeatForSets(GroupingSets sets) : sets_(std::move(sets)) {}

  std::string describe(ColumnNames& names) const override {
    std::string text;
    for (size_t set = 0; set < sets_.count; ++set) text += (set == 0 ? "(" : ", (") + names.namesOf(keysOf(set)) + ')';
    for (const GroupingSets::Column& column : sets_.columns) {
      for (const auto& content : column.contents) {
        if (const auto* key = std::get_if<ColumnId>(&content)) names.define(column.id, names.namesOf({key, 1}));
      }
    }
    return "Repeat for grouping sets: " + text;
  }

  std::vector<ColumnId> reads() const override {
    std::vector<ColumnId> ids;
    for (size_t set = 0; set < sets_.count; ++set) std::ranges::copy(keysOf(set), std::back_inserter(ids));
    return ids;
  }

  std::vector<ColumnId> adds() const override {
    std::vector<ColumnId> ids;
    for (const GroupingSets::Column& column : sets_.columns) ids.push_back(column.id);
    return ids;
  }

  void build(PipelineBuilder& builder, const PlanNode& /*node*/, std::span<const ColumnId> input) const override {
    Recipes recipes(sets_.count);
    for (const GroupingSets::Column& column : sets_.columns) {
      const DataType& type = builder.plan().columns[column.id].type;
      for (size_t set = 0; set < sets_.count; ++set) {
        if (const auto* key = std::get_if<ColumnId>(&column.contents[set])) {
          recipes[set].emplace_back(positionOf(*key, input));
        } else {
          recipes[set].emplace_back(Vector::constant(type, std::get<Value>(column.contents[set]), 1));
        }
      }
    }
    expandBlocks(builder.pipelines().back(), "RepeatForSets", [recipes = std::move(recipes)](Block block) {
      return std::make_unique<Repetitions>(std::move(block), recipes);
    });
  }

 private:
  std::vector<ColumnId> keysOf(size_t set) const {
    std::vector<ColumnId> keys;
    for (const GroupingSets::Column& column : sets_.columns) {
      if (const auto* key = std::get_if<ColumnId>(&column.contents[set])) keys.push_back(*key);
    }
    return keys;
  }

  const GroupingSets sets_;
};

class NoteRows final : public Transform {
 public:
  std::string name() const override { return "NoteRows"; }
  Flow apply(Block& /*block*/) override {
    seen = true;
    return Flow::More;
  }

  std::atomic<bool> seen = false;
};

class RowsIfEmpty final : public StepOperator {
 public:
  RowsIfEmpty(std::vector<ColumnId> columns, std::vector<Value::List> rows)
      : columns_(std::move(columns)), rows_(std::move(rows)) {}

  std::string describe(ColumnNames& /*names*/) const override { return "Add the empty sets if there are no groups"; }
  std::vector<ColumnId> reads() const override { return {}; }

  void build(PipelineBuilder& builder, const PlanNode& /*node*/, std::span<const ColumnId> input) const override {
    Block block{.rows = rows_.size()};
    for (const ColumnId id : input) {
      Value::List values;
      for (const Value::List& row : rows_) values.push_back(row[positionOf(id, columns_)]);
      block.columns.push_back(Vector::fromValues(builder.plan().columns[id].type, values));
    }
    const auto note = std::make_shared<NoteRows>();
    builder.add(note);
    appendMorsel(builder.pipelines().back(), "RowsIfEmpty",
                 [note, block] { return makeMorsel([rows = note->seen ? Block() : block] { return rows; }); });
  }

 private:
  const std::vector<ColumnId> columns_;
  const std::vector<Value::List> rows_;
};
}  // namespace

OperatorStep repeatForSetsStep(GroupingSets sets) { return {std::make_shared<RepeatForSets>(std::move(sets))}; }

OperatorStep rowsIfEmptyStep(std::vector<ColumnId> columns, std::vector<Value::List> rows) {
  return {std::make_shared<RowsIfEmpty>(std::move(columns), std::move(rows))};
}
}  // namespace stoa
