#include "engine/operators/limits.h"
#include <algorithm>
#include <cmath>
#include "common/vectors/columns_at.h"
#include "common/vectors/vector_ops.h"
#include "engine/operators/first_rows.h"
#include "engine/pipeline/block_source.h"
#include "engine/pipeline/row_buffer.h"
#include "engine/plan/pipeline_builder.h"
#include "engine/plan/step_operator.h"

namespace stoa {
namespace {
class LimitWithTies final : public Transform {
 public:
  LimitWithTies(std::vector<size_t> positions, LimitStep limit)
      : positions_(std::move(positions)), to_skip_(limit.offset), to_keep_(*limit.limit) {}
  std::string name() const override { return "LimitWithTies"; }

  Flow apply(Block& block) override {
    const Block keys{columnsAt(block, positions_), block.rows};
    const size_t begin = std::min<UInt64>(to_skip_, block.rows);
    size_t end = begin + std::min<UInt64>(to_keep_, block.rows - begin);
    to_skip_ -= begin;
    to_keep_ -= end - begin;
    if (end > begin) last_ = slice(keys, end - 1, 1);
    while (end < block.rows && tiesWithLast(keys, end)) ++end;
    block = slice(block, begin, end - begin);
    return end < keys.rows ? Flow::Enough : Flow::More;
  }

 private:
  bool tiesWithLast(const Block& keys, size_t row) const {
    for (size_t i = 0; i < last_.columns.size(); ++i) {
      if (compareRows(last_.columns[i], 0, keys.columns[i], row) != 0) return false;
    }
    return last_.rows > 0;
  }

  const std::vector<size_t> positions_;
  UInt64 to_skip_;
  UInt64 to_keep_;
  Block last_;  ///< The keys of the last row that counted.
};

class KeyedLimit final : public StepOperator {
 public:
  enum class Kind : UInt8 { By, WithTies };
  KeyedLimit(Kind kind, std::vector<ColumnId> keys, LimitStep limit)
      : kind_(kind), keys_(std::move(keys)), limit_(limit) {}

  std::string describe(ColumnNames& names) const override {
    return fmt::format("Limit {}{} {} {}", *limit_.limit,
                       limit_.offset > 0 ? fmt::format(" offset {}", limit_.offset) : "",
                       kind_ == Kind::By ? "by" : "with ties in", names.namesOf(keys_));
  }
  std::vector<ColumnId> reads() const override { return keys_; }
  bool needsOrder() const override { return true; }
  bool passesConditionOn(std::span<const ColumnId> columns) const override {
    const auto is_key = [this](ColumnId id) { return std::ranges::count(keys_, id) > 0; };
    return kind_ == Kind::By && std::ranges::all_of(columns, is_key);
  }

  void build(PipelineBuilder& builder, const PlanNode& /*node*/, std::span<const ColumnId> input) const override {
    Pipeline& pipeline = builder.pipelines().back();
    if (kind_ == Kind::By) {
      keepFirstRows(
          pipeline,
          {"LimitBy", input.size(), positionsOf(keys_, input), builder.typesOf(keys_), limit_.offset, *limit_.limit},
          builder.spillSpace());
    } else {
      pipeline.keepOrder();
      builder.add(std::make_shared<LimitWithTies>(positionsOf(keys_, input), limit_));
    }
  }

 private:
  const Kind kind_;
  const std::vector<ColumnId> keys_;
  const LimitStep limit_;
};

UInt64 rowsOf(const RowCount& count, UInt64 total) {
  return count.fraction == 0 ? count.rows : static_cast<UInt64>(std::ceil(count.fraction * static_cast<double>(total)));
}

std::string textOf(const RowCount& count) {
  return count.fraction == 0 ? fmt::format("{}{}", count.from_end ? "-" : "", count.rows)
                             : fmt::format("{}", count.fraction);
}

class RelativeLimit final : public StepOperator {
 public:
  RelativeLimit(RowCount offset, std::optional<RowCount> limit) : offset_(offset), limit_(limit) {}

  std::string describe(ColumnNames& /*names*/) const override {
    return "Limit" + (limit_ ? ' ' + textOf(*limit_) : "") + " offset " + textOf(offset_);
  }
  std::vector<ColumnId> reads() const override { return {}; }
  bool needsOrder() const override { return true; }

  void build(PipelineBuilder& builder, const PlanNode& node, std::span<const ColumnId> /*input*/) const override {
    const auto buffer = std::make_shared<RowBuffer>(bounds());
    builder.end(buffer, true);
    builder.begin(makeBlockSource("RelativeLimit", [*this, buffer] { return take(*buffer); }), node);
  }

 private:
  RowBuffer::Bounds bounds() const {
    if (!limit_ || limit_->fraction != 0 || offset_.fraction != 0) return {};
    const UInt64 rows = limit_->rows + std::min(offset_.from_end ? offset_.rows : 0, UINT64_MAX - limit_->rows);
    return limit_->from_end ? RowBuffer::Bounds{.last = rows} : RowBuffer::Bounds{.first = rows};
  }

  std::vector<Block> take(RowBuffer& buffer) const {
    const UInt64 total = buffer.rows();
    const UInt64 left = total - std::min(total, rowsOf(offset_, total));
    const UInt64 kept = limit_ ? std::min(left, rowsOf(*limit_, total)) : left;
    const UInt64 begin = (offset_.from_end ? 0 : total - left) + (limit_ && limit_->from_end ? left - kept : 0);
    return buffer.take(begin, begin + kept);
  }

  RowCount offset_;
  std::optional<RowCount> limit_;
};
}  // namespace

OperatorStep limitByStep(std::vector<ColumnId> keys, LimitStep limit) {
  return {std::make_shared<KeyedLimit>(KeyedLimit::Kind::By, std::move(keys), limit)};
}

OperatorStep limitWithTiesStep(std::vector<ColumnId> keys, LimitStep limit) {
  return {std::make_shared<KeyedLimit>(KeyedLimit::Kind::WithTies, std::move(keys), limit)};
}

OperatorStep relativeLimitStep(RowCount offset, std::optional<RowCount> limit) {
  return {std::make_shared<RelativeLimit>(offset, limit)};
}
}  // namespace stoa
