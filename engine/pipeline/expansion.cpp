#include "engine/pipeline/expansion.h"
#include <atomic>
#include "engine/pipeline/block_source.h"

namespace stoa {
namespace {
class ExpandingSource final : public Source {
 public:
  ExpandingSource(Pipeline input, std::string name, Expander expander)
      : input_(std::move(input)), name_(std::move(name)), expander_(std::move(expander)) {}

  std::string name() const override {
    std::string text = input_.source->name();
    for (const auto& transform : input_.transforms) text += ", " + transform->name();
    return text + ", " + name_;
  }

  size_t start() override { return input_.source->start(); }

  Next nextMorsel(const Waker& wake) override {
    Next next = enough_ ? Next() : input_.source->nextMorsel(wake);
    if (next.morsel) next.morsel = std::make_unique<Expansion>(*this, std::move(next.morsel));
    return next;
  }

 private:
  class Expansion final : public Morsel {
   public:
    Expansion(ExpandingSource& source, std::unique_ptr<Morsel> input) : source_(source), input_(std::move(input)) {}

    bool next(Block& block) override {
      if (current_ && current_->next(block)) return true;
      current_.reset();
      block = {};
      Block taken;
      if (source_.enough_ || !input_->next(taken)) return false;
      for (const auto& transform : source_.input_.transforms) {
        if (taken.rows > 0 && transform->apply(taken) == Flow::Enough) source_.enough_ = true;
      }
      if (taken.rows > 0) current_ = source_.expander_(std::move(taken));
      return true;
    }

   private:
    ExpandingSource& source_;
    const std::unique_ptr<Morsel> input_;
    std::unique_ptr<Morsel> current_;
  };

  const Pipeline input_;
  const std::string name_;
  const Expander expander_;
  std::atomic<bool> enough_ = false;
};
}  // namespace

void expandBlocks(Pipeline& pipeline, std::string name, Expander expander) {
  // Transforms behind a gate need their blocks one at a time and in order, which one lane gives them too.
  Pipeline expanded{.max_lanes = pipeline.gate ? 1 : pipeline.max_lanes};
  expanded.source = std::make_shared<ExpandingSource>(std::move(pipeline), std::move(name), std::move(expander));
  pipeline = std::move(expanded);
}

void foldTransforms(Pipeline& pipeline) {
  if (pipeline.transforms.empty()) return;
  expandBlocks(pipeline, "Pass", [](Block block) { return makeMorsel([rows = std::move(block)] { return rows; }); });
}
}  // namespace stoa
