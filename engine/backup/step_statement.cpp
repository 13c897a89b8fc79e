// A statement that works through a table's parts one by one, giving its worker back between them.
#include "engine/backup/step_statement.h"
#include "engine/pipeline/block_source.h"

namespace stoa {
namespace {
class StepSource final : public Source {
 public:
  StepSource(Schema result, size_t steps, std::function<Value::List(size_t)> step)
      : result_(std::move(result)), steps_(steps), step_(std::move(step)) {}

  std::string name() const override { return "Steps"; }
  size_t start() override { return 1; }

  Next nextMorsel(const Waker& /*wake*/) override {
    if (next_ == steps_) return {};
    return {makeMorsel([this, index = next_++] { return toBlock(step_(index)); })};
  }

 private:
  Block toBlock(const Value::List& row) const {
    Block block{.rows = row.empty() ? 0U : 1U};
    for (size_t column = 0; column < row.size(); ++column) {
      block.columns.push_back(Vector::constant(result_[column].type, row[column], 1));
    }
    return block;
  }

  const Schema result_;
  const size_t steps_;
  const std::function<Value::List(size_t)> step_;
  size_t next_ = 0;
};
}  // namespace

PreparedStatement prepareSteps(Schema result, size_t steps, std::function<Value::List(size_t)> step) {
  return {.pipelines = {Pipeline{.source = std::make_shared<StepSource>(result, steps, std::move(step))}},
          .result = result};
}
}  // namespace stoa
