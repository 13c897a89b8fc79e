#include "engine/pipeline/block_source.h"
#include <algorithm>
#include <utility>
#include "common/vectors/vector_ops.h"

namespace stoa {
namespace {
class OneBlockMorsel final : public Morsel {
 public:
  explicit OneBlockMorsel(std::function<Block()> make) : make_(std::move(make)) {}

  bool next(Block& block) override {
    if (!make_) return false;
    block = std::exchange(make_, nullptr)();
    return true;
  }

 private:
  std::function<Block()> make_;
};

class BlockSource final : public Source {
 public:
  BlockSource(std::string name, std::function<std::vector<Block>()> produce)
      : name_(std::move(name)), produce_(std::move(produce)) {}

  std::string name() const override { return name_; }

  size_t start() override {
    size_t rows = 0;
    for (const Block& block : produce_()) {
      for (size_t offset = 0; offset < block.rows; offset += kMaxBlockRows) {
        blocks_.push_back(slice(block, offset, std::min(kMaxBlockRows, block.rows - offset)));
      }
      rows += block.rows;
    }
    return 1 + rows / kMaxBlockRows;
  }

  Next nextMorsel(const Waker& /*wake*/) override {
    if (next_ == blocks_.size()) return {};
    return {makeMorsel([&block = blocks_[next_++]] { return std::move(block); })};
  }

 private:
  std::string name_;
  std::function<std::vector<Block>()> produce_;
  std::vector<Block> blocks_;
  size_t next_ = 0;
};

class OneMorselSource final : public Source {
 public:
  OneMorselSource(std::string name, std::function<std::unique_ptr<Morsel>()> make)
      : name_(std::move(name)), make_(std::move(make)) {}

  std::string name() const override { return name_; }
  size_t start() override { return 1; }
  Next nextMorsel(const Waker& /*wake*/) override { return make_ ? Next{std::exchange(make_, nullptr)()} : Next(); }

 private:
  std::string name_;
  std::function<std::unique_ptr<Morsel>()> make_;
};
}  // namespace

std::shared_ptr<Source> makeMorselSource(std::string name, std::function<std::unique_ptr<Morsel>()> make) {
  return std::make_shared<OneMorselSource>(std::move(name), std::move(make));
}

std::unique_ptr<Morsel> makeMorsel(std::function<Block()> make) {
  return std::make_unique<OneBlockMorsel>(std::move(make));
}

std::shared_ptr<Source> makeBlockSource(std::string name, std::function<std::vector<Block>()> produce) {
  return std::make_shared<BlockSource>(std::move(name), std::move(produce));
}
}  // namespace stoa
