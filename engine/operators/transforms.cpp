#include "engine/operators/transforms.h"
#include <algorithm>
#include "common/vectors/vector_ops.h"
#include "engine/operators/grouping/grouper.h"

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

class Distinct final : public Transform {
 public:
  Distinct(std::vector<size_t> positions, std::vector<DataType> types)
      : positions_(std::move(positions)), layout_(std::move(types)), grouper_(layout_, layout_.keyWords(), memory_) {}
  std::string name() const override { return "Distinct"; }

  Flow apply(Block& block) override {
    std::vector<Vector> keys;
    keys.reserve(positions_.size());
    for (const size_t position : positions_) keys.push_back(block.columns[position]);
    const size_t old_groups = grouper_.table().size();
    const Selection groups = grouper_.assign(keys, block.rows);
    Buffer<UInt8> seen(grouper_.table().size() - old_groups, 0);
    Selection firsts;
    for (UInt32 row = 0; firsts.size() < seen.size(); ++row) {
      if (groups[row] >= old_groups && !std::exchange(seen[groups[row] - old_groups], 1)) firsts.append(row);
    }
    block = gather(block, firsts);
    return Flow::More;
  }

 private:
  std::vector<size_t> positions_;
  KeyLayout layout_;
  KeyMemory memory_;
  Grouper grouper_;
};
}  // namespace

std::shared_ptr<Transform> makeFilter(Evaluator condition) { return std::make_shared<Filter>(std::move(condition)); }

std::shared_ptr<Transform> makeProject(Evaluator expressions) {
  return std::make_shared<Project>(std::move(expressions));
}

std::shared_ptr<Transform> makeLimit(UInt64 offset, std::optional<UInt64> limit) {
  return std::make_shared<Limit>(offset, limit.value_or(UINT64_MAX));
}

std::shared_ptr<Transform> makeDistinct(std::vector<size_t> positions, std::vector<DataType> types) {
  return std::make_shared<Distinct>(std::move(positions), std::move(types));
}
}  // namespace stoa
