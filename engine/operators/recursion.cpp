#include "engine/operators/recursion.h"
#include <utility>
#include "common/vectors/vector_ops.h"
#include "engine/optimizer/optimizer.h"
#include "engine/pipeline/block_source.h"
#include "engine/pipeline/serial_run.h"
#include "engine/plan/planner.h"

namespace stoa {
namespace {
Block requestedColumns(const Block& block, std::span<const ScanColumn> columns) {
  Block requested{.rows = block.rows};
  for (const ScanColumn& column : columns) requested.columns.push_back(block.columns[column.index]);
  return requested;
}

class RecursiveRows final : public Morsel {
 public:
  RecursiveRows(std::shared_ptr<const Recursion> recursion, std::vector<ScanColumn> columns, const Context& context)
      : recursion_(std::move(recursion)), columns_(std::move(columns)), context_(context) {
    run(recursion_->first);
  }

  bool next(Block& block) override {
    Block whole;
    const bool is_running = running_->next(whole);
    block = whole.rows > 0 ? requestedColumns(whole, columns_) : Block();
    if (whole.rows > 0) latest_.push_back(detach(whole));
    if (is_running || latest_.empty()) return is_running;
    if (++steps_ > recursion_->max_steps) {
      throw Error(ErrorCode::TOO_DEEP_RECURSION, "{} takes more than {} steps (max_recursive_cte_evaluation_depth)",
                  recursion_->working->name(), recursion_->max_steps);
    }
    recursion_->working->setRows(std::exchange(latest_, {}));
    run(recursion_->step);
    return true;
  }

 private:
  /// Rewritten anew each time, because rules leave state for one run in a plan, such as the filters of join keys.
  void run(const Plan& plain) {
    running_.reset();
    plan_ = plain;
    optimize(plan_, context_);
    running_ = runSerially(buildPipelines(plan_, context_));
  }

  const std::shared_ptr<const Recursion> recursion_;
  const std::vector<ScanColumn> columns_;
  const Context& context_;
  Plan plan_;
  std::unique_ptr<Morsel> running_;
  std::vector<Block> latest_;
  UInt64 steps_ = 0;
};

class RecursiveReader final : public TableReader {
 public:
  RecursiveReader(Recursion recursion, const Context& context)
      : recursion_(std::make_shared<const Recursion>(std::move(recursion))), context_(context) {}

  std::string name() const override { return "recursive " + recursion_->working->name(); }
  const Schema& schema() const override { return recursion_->working->schema(); }
  std::shared_ptr<Source> scan(const ScanRequest& request) const override {
    return makeMorselSource(name(), [recursion = recursion_, columns = request.columns, &context = context_] {
      return std::make_unique<RecursiveRows>(recursion, columns, context);
    });
  }

 private:
  const std::shared_ptr<const Recursion> recursion_;
  const Context& context_;
};
}  // namespace

std::shared_ptr<Source> WorkingTable::scan(const ScanRequest& request) const {
  if (!rows_) {
    throw Error(
        ErrorCode::NOT_IMPLEMENTED,
        "Reading {} in a subquery within an expression of its own recursive step is not implemented: use a JOIN",
        name_);
  }
  std::vector<Block> blocks;
  for (const Block& block : *rows_) blocks.push_back(requestedColumns(block, request.columns));
  return makeBlockSource(name_, [blocks] { return blocks; });
}

std::shared_ptr<TableReader> makeRecursiveReader(Recursion recursion, const Context& context) {
  return std::make_shared<RecursiveReader>(std::move(recursion), context);
}
}  // namespace stoa
