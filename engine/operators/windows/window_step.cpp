// A sink keeps the sorted blocks. A source then cuts them between partitions, and each morsel computes its own.
#include "engine/operators/windows/window_step.h"
#include <algorithm>
#include <numeric>
#include "common/bisect.h"
#include "common/scheduler/task_group.h"
#include "common/vectors/vector_ops.h"
#include "engine/operators/spilling/block_queue.h"
#include "engine/plan/pipeline_builder.h"
#include "engine/plan/step_operator.h"

namespace stoa {
namespace {
/// So that three states for each row can be numbered in 32 bits.
constexpr size_t kMaxPartitionRows = size_t{1} << 30;

/// What the sink and the source share.
struct WindowWork {
  const Window window;
  const std::vector<ColumnId> input;
  BlockQueue blocks;
};

class KeepBlocks final : public Sink {
 public:
  explicit KeepBlocks(std::shared_ptr<WindowWork> work) : work_(std::move(work)) {}

  std::string name() const override { return "KeepForWindow"; }
  std::unique_ptr<Lane> openLane() override { return std::make_unique<OnlyLane>(work_->blocks); }

 private:
  class OnlyLane final : public Lane {
   public:
    explicit OnlyLane(BlockQueue& blocks) : blocks_(blocks) {}
    Flow consume(Block block) override {
      blocks_.push(std::move(block));
      return Flow::More;
    }

   private:
    BlockQueue& blocks_;
  };

  std::shared_ptr<WindowWork> work_;
};

class PartitionsMorsel final : public Morsel {
 public:
  PartitionsMorsel(const WindowWork& work, std::vector<Block> pieces) : work_(work), pieces_(std::move(pieces)) {}

  bool next(Block& block) override {
    if (next_piece_ == pieces_.size()) return false;
    if (next_piece_ == 0) compute();
    block = std::move(pieces_[next_piece_++]);
    for (const Vector& result : results_) block.columns.push_back(result.slice(next_row_, block.rows));
    next_row_ += block.rows;
    return true;
  }

 private:
  void compute() {
    size_t count = 0;
    for (const Block& piece : pieces_) count += piece.rows;
    if (count > kMaxPartitionRows) {
      throw Error(ErrorCode::TOO_MANY_ROWS, "A window's partition has more than {} rows", kMaxPartitionRows);
    }
    std::vector<SortColumn> order_by;
    for (const SortStep::Key& key : work_.window.order_by) order_by.push_back({whole(key.column), key.order});
    const WindowRows rows(count, whole(work_.window.partition_by), order_by);
    for (const Window::Item& item : work_.window.items) {
      checkCancelled();
      results_.push_back(item.function.compute(rows, item.frame, whole(item.arguments)));
    }
  }

  Vector whole(ColumnId column) const {
    const size_t position = positionOf(column, work_.input);
    std::vector<Vector> parts;
    parts.reserve(pieces_.size());
    for (const Block& piece : pieces_) parts.push_back(piece.columns[position]);
    return concatenate(parts);
  }

  std::vector<Vector> whole(std::span<const ColumnId> columns) const {
    std::vector<Vector> vectors;
    for (const ColumnId column : columns) vectors.push_back(whole(column));
    return vectors;
  }

  const WindowWork& work_;
  std::vector<Block> pieces_;
  std::vector<Vector> results_;
  size_t next_piece_ = 0;
  size_t next_row_ = 0;
};

class WindowSource final : public Source {
 public:
  explicit WindowSource(std::shared_ptr<WindowWork> work)
      : work_(std::move(work)), keys_(positionsOf(work_->window.partition_by, work_->input)) {}

  std::string name() const override { return "Window"; }
  size_t start() override { return std::max<size_t>(work_->blocks.size(), 1); }

  /// One block, and the rest of its last partition.
  Next nextMorsel(const Waker& /*wake*/) override {
    BlockQueue& blocks = work_->blocks;
    std::vector<Block> pieces;
    while (blocks.size() > 0) {
      Block& block = blocks.front();
      const size_t taken = pieces.empty() ? block.rows : rowsContinuing(pieces.back(), block);
      if (taken > 0) pieces.push_back(slice(block, 0, taken));
      if (taken < block.rows) {
        block = slice(block, taken, block.rows - taken);
        break;
      }
      blocks.pop();
    }
    if (pieces.empty()) return {};
    return {std::make_unique<PartitionsMorsel>(*work_, std::move(pieces))};
  }

 private:
  /// How many rows of `block` are in the last partition of `before`.
  size_t rowsContinuing(const Block& before, const Block& block) const {
    return firstFailing(0, block.rows, [&](size_t row) {
      return std::ranges::all_of(keys_, [&](size_t key) {
        return compareRows(before.columns[key], before.rows - 1, block.columns[key], row) == 0;
      });
    });
  }

  std::shared_ptr<WindowWork> work_;
  std::vector<size_t> keys_;
};

/// row_number() OVER (), which need keep no rows.
class NumberRows final : public Transform {
 public:
  std::string name() const override { return "NumberRows"; }
  Flow apply(Block& block) override {
    Buffer<UInt64> numbers(block.rows);
    std::iota(numbers.begin(), numbers.end(), next_);
    next_ += block.rows;
    block.columns.push_back(Vector::flat(std::move(numbers)));
    return Flow::More;
  }

 private:
  UInt64 next_ = 1;
};

class WindowOperator final : public StepOperator {
 public:
  explicit WindowOperator(Window window) : window_(std::move(window)) {}

  std::string describe(ColumnNames& names) const override {
    std::string text = "Window:";
    for (const Window::Item& item : window_.items) {
      text += &item == window_.items.data() ? " " : ", ";
      text += names.define(item.id, item.name + '(' + names.namesOf(item.arguments) + ')');
    }
    return window_.partition_by.empty() ? text : text + " for each " + names.namesOf(window_.partition_by);
  }

  std::vector<ColumnId> reads() const override {
    std::vector<ColumnId> ids = window_.partition_by;
    for (const SortStep::Key& key : window_.order_by) ids.push_back(key.column);
    for (const Window::Item& item : window_.items) ids.insert(ids.end(), item.arguments.begin(), item.arguments.end());
    return ids;
  }

  std::vector<ColumnId> adds() const override {
    std::vector<ColumnId> ids;
    ids.reserve(window_.items.size());
    for (const Window::Item& item : window_.items) ids.push_back(item.id);
    return ids;
  }

  bool passesConditionOn(std::span<const ColumnId> columns) const override {
    return std::ranges::all_of(columns, [&](ColumnId id) { return std::ranges::count(window_.partition_by, id) > 0; });
  }

  bool needsOrder() const override { return true; }

  void build(PipelineBuilder& builder, const PlanNode& node, std::span<const ColumnId> input) const override {
    if (window_.partition_by.empty() && window_.items.size() == 1 && window_.items[0].name == "row_number") {
      builder.pipelines().back().keepOrder();
      return builder.add(std::make_shared<NumberRows>());
    }
    const auto work = std::make_shared<WindowWork>(
        WindowWork{window_, {input.begin(), input.end()}, BlockQueue(builder.spillSpace())});
    builder.end(std::make_shared<KeepBlocks>(work), true);
    builder.begin(std::make_shared<WindowSource>(work), node);
  }

 private:
  const Window window_;
};
}  // namespace

OperatorStep windowStep(Window window) { return {std::make_shared<WindowOperator>(std::move(window))}; }
}  // namespace stoa
