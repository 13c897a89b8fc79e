#include "engine/operators/transforms.h"
#include <algorithm>
#include "common/vectors/vector_ops.h"

namespace stoa {
namespace {
class Filter final : public Transform {
 public:
  explicit Filter(Evaluator condition) : condition_(std::move(condition)) {}
  std::string name() const override { return "Filter"; }

  Flow apply(Block& block) override {
    const Selection rows = condition_.select(block);
    if (rows.size() < block.rows) block = gather(block, rows);
    return Flow::More;
  }

 private:
  Evaluator condition_;
};

class Project final : public Transform {
 public:
  explicit Project(Evaluator expressions) : expressions_(std::move(expressions)) {}
  std::string name() const override { return "Project"; }

  Flow apply(Block& block) override {
    block = expressions_.evaluate(block);
    return Flow::More;
  }

 private:
  Evaluator expressions_;
};

class Limit final : public Transform {
 public:
  Limit(UInt64 offset, UInt64 limit) : to_skip_(offset), to_keep_(limit) {}
  std::string name() const override { return "Limit"; }

  Flow apply(Block& block) override {
    const size_t skipped = std::min<UInt64>(to_skip_, block.rows);
    const size_t kept = std::min<UInt64>(to_keep_, block.rows - skipped);
    to_skip_ -= skipped;
    to_keep_ -= kept;
    block = slice(block, skipped, kept);
    return to_keep_ == 0 ? Flow::Enough : Flow::More;
  }

 private:
  UInt64 to_skip_;
  UInt64 to_keep_;
};
}  // namespace

std::shared_ptr<Transform> makeFilter(Evaluator condition) { return std::make_shared<Filter>(std::move(condition)); }

std::shared_ptr<Transform> makeProject(Evaluator expressions) {
  return std::make_shared<Project>(std::move(expressions));
}

std::shared_ptr<Transform> makeLimit(UInt64 offset, std::optional<UInt64> limit) {
  return std::make_shared<Limit>(offset, limit.value_or(UINT64_MAX));
}
}  // namespace stoa
