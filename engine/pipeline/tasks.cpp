#include "engine/pipeline/tasks.h"
#include "engine/pipeline/block_source.h"

namespace stoa {
namespace {
class TaskSource final : public Source {
 public:
  TaskSource(std::string name, std::function<Tasks()> list) : name_(std::move(name)), list_(std::move(list)) {}

  std::string name() const override { return name_; }

  size_t start() override {
    tasks_ = list_();
    return tasks_.lanes;
  }

  Next nextMorsel(const Waker& /*wake*/) override {
    if (next_ == tasks_.jobs.size()) return {};
    return {makeMorsel([&job = tasks_.jobs[next_++]] {
      job();
      return Block();
    })};
  }

 private:
  const std::string name_;
  const std::function<Tasks()> list_;
  Tasks tasks_;
  size_t next_ = 0;
};

class NoSink final : public Sink {
 public:
  std::string name() const override { return "Discard"; }
  std::unique_ptr<Lane> openLane() override { return std::make_unique<NoLane>(); }

 private:
  class NoLane final : public Lane {
    Flow consume(Block /*block*/) override { return Flow::More; }
  };
};
}  // namespace

std::shared_ptr<Sink> makeDiscardingSink() { return std::make_shared<NoSink>(); }

Pipeline makeTaskPipeline(std::string name, size_t max_lanes, std::function<Tasks()> list) {
  return {.source = std::make_shared<TaskSource>(std::move(name), std::move(list)),
          .sink = makeDiscardingSink(),
          .max_lanes = max_lanes};
}
}  // namespace stoa
