#include "engine/pipeline/wrapped_morsels.h"

namespace stoa {
namespace {
class Changed final : public Morsel {
 public:
  Changed(std::unique_ptr<Morsel> morsel, std::function<void(Block&)> change)
      : morsel_(std::move(morsel)), change_(std::move(change)) {}

  bool next(Block& block) override {
    if (!morsel_->next(block)) return false;
    if (block.rows > 0) change_(block);
    return true;
  }

 private:
  const std::unique_ptr<Morsel> morsel_;
  const std::function<void(Block&)> change_;
};

class Counted final : public Morsel {
 public:
  Counted(std::unique_ptr<Morsel> morsel, std::atomic<size_t>& running, Waker wake)
      : morsel_(std::move(morsel)), running_(running), wake_(std::move(wake)) {
    ++running_;
  }
  Counted(const Counted&) = delete;
  Counted& operator=(const Counted&) = delete;
  ~Counted() override {
    morsel_.reset();
    if (--running_ == 0) wake_();
  }

  bool next(Block& block) override { return morsel_->next(block); }

 private:
  std::unique_ptr<Morsel> morsel_;
  std::atomic<size_t>& running_;
  const Waker wake_;
};
}  // namespace

std::unique_ptr<Morsel> changeBlocks(std::unique_ptr<Morsel> morsel, std::function<void(Block&)> change) {
  return std::make_unique<Changed>(std::move(morsel), std::move(change));
}

std::unique_ptr<Morsel> RunningMorsels::add(std::unique_ptr<Morsel> morsel, Waker wake) {
  return std::make_unique<Counted>(std::move(morsel), count_, std::move(wake));
}
}  // namespace stoa
