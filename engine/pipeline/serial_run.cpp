#include "engine/pipeline/serial_run.h"
#include <utility>

namespace stoa {
namespace {
class SerialRun final : public Morsel {
 public:
  explicit SerialRun(std::vector<Pipeline> pipelines) : pipelines_(std::move(pipelines)) {}

  bool next(Block& block) override {
    block = {};
    if (current_ == pipelines_.size()) return false;
    Pipeline& pipeline = pipelines_[current_];
    if (!std::exchange(started_, true)) start(pipeline);
    if (enough_ || !step(pipeline, block)) finish(pipeline);
    return true;
  }

 private:
  void start(const Pipeline& pipeline) {
    pipeline.source->start();
    if (pipeline.sink) lane_ = pipeline.sink->openLane();
    sequence_ = 0;
  }

  /// Returns false at the source's end. What is blocked is simply asked again.
  bool step(const Pipeline& pipeline, Block& block) {
    const Waker ignore = [] {};
    if (!morsel_) {
      Source::Next next = pipeline.source->nextMorsel(ignore);
      morsel_ = std::move(next.morsel);
      if (!morsel_) return next.blocked;
    }
    if (lane_ && !pipeline.sink->isReady(ignore)) return true;
    if (!morsel_->next(block)) {
      morsel_.reset();
      if (lane_ && !pipeline.gate) lane_->endMorsel(sequence_++);
      block = {};
    }
    for (const auto& transform : pipeline.transforms)
      enough_ |= block.rows > 0 && transform->apply(block) == Flow::Enough;
    if (lane_ && block.rows > 0) enough_ |= lane_->consume(std::exchange(block, {})) == Flow::Enough;
    return true;
  }

  void finish(Pipeline& pipeline) {
    morsel_.reset();
    if (lane_) {
      std::exchange(lane_, nullptr)->finish();
      pipeline.sink->finish();
    }
    pipeline = {};
    ++current_;
    started_ = enough_ = false;
  }

  std::vector<Pipeline> pipelines_;
  size_t current_ = 0;
  bool started_ = false;
  bool enough_ = false;
  UInt64 sequence_ = 0;
  std::unique_ptr<Sink::Lane> lane_;
  std::unique_ptr<Morsel> morsel_;
};
}  // namespace

std::unique_ptr<Morsel> runSerially(std::vector<Pipeline> pipelines) {
  return std::make_unique<SerialRun>(std::move(pipelines));
}
}  // namespace stoa
