// SELECT.
#include "common/vectors/vector_ops.h"
#include "engine/access/user.h"
#include "engine/binder/result_plan.h"
#include "engine/context/context.h"
#include "engine/formats/output/output_formats.h"
#include "engine/pipeline/row_buffer.h"
#include "engine/plan/planner.h"
#include "engine/plan/row_counter.h"
#include "engine/plan/totals.h"
#include "engine/statements/statement_registry.h"

namespace stoa {
namespace {
/// max_result_rows and max_result_bytes. Stands behind the gate.
class ResultLimit final : public Transform {
 public:
  ResultLimit(const Settings& settings, const User& user)
      : max_rows_(settings.max_result_rows == 0 ? UINT64_MAX : settings.max_result_rows),
        max_bytes_(settings.max_result_bytes == 0 ? UINT64_MAX : settings.max_result_bytes),
        breaks_(settings.result_overflow_mode == "break"),
        cuts_block_(breaks_ && user.constraints.find("max_result_rows")) {}
  std::string name() const override { return "ResultLimit"; }

  Flow apply(Block& block) override {
    if (cuts_block_ && block.rows > max_rows_ - rows_) block = slice(block, 0, max_rows_ - rows_);
    rows_ += block.rows;
    bytes_ += byteSize(block);
    if (breaks_) return rows_ >= max_rows_ || bytes_ >= max_bytes_ ? Flow::Enough : Flow::More;
    if (rows_ > max_rows_) fail(max_rows_, "rows");
    if (bytes_ > max_bytes_) fail(max_bytes_, "bytes");
    return Flow::More;
  }

 private:
  [[noreturn]] static void fail(UInt64 most, std::string_view unit) {
    throw Error(ErrorCode::TOO_MANY_ROWS_OR_BYTES, "The result has more than {0} {1} (max_result_{1})", most, unit);
  }

  const UInt64 max_rows_;
  const UInt64 max_bytes_;
  const bool breaks_;
  /// Else `break` would be a way round the user's bound, by a whole block.
  const bool cuts_block_;
  UInt64 rows_ = 0;
  UInt64 bytes_ = 0;
};

/// Puts their pipelines first.
std::shared_ptr<RowBuffer> addTotals(const Plan& totals, const Context& context, std::vector<Pipeline>& pipelines) {
  const auto row = std::make_shared<RowBuffer>(RowBuffer::Bounds{.first = 1});
  std::vector<Pipeline> own = buildPipelines(totals, context);
  own.back().keepOrder();
  own.back().sink = row;
  pipelines.insert(pipelines.begin(), own.begin(), own.end());
  return row;
}
}  // namespace

PreparedStatement prepare(const ast::Select& statement, StatementInput& input) {
  Plan plan = planResult(statement, input.context, input.counts_rows_before_limit);
  std::vector<Pipeline> pipelines = buildPipelines(plan, input.context);
  if (const auto settings = input.context.settings(); settings->max_result_rows > 0 || settings->max_result_bytes > 0) {
    pipelines.back().keepOrder();
    pipelines.back().transforms.push_back(std::make_shared<ResultLimit>(*settings, *input.context.user()));
  }
  const std::shared_ptr<RowBuffer> totals =
      plan.totals ? addTotals(plan.totals->plan, input.context, pipelines) : nullptr;
  const auto summarize = [totals, counter = plan.rows_before_limit](ResultSummary& summary) {
    if (totals && totals->rows() > 0) summary.totals = totals->take(0, 1)[0];
    if (counter) summary.rows_before_limit = counter->rows;
  };
  return {.pipelines = std::move(pipelines), .result = std::move(plan.header), .summarize = summarize};
}
}  // namespace stoa
