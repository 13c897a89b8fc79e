#include "engine/operators/sorting/sort_sink.h"
#include "common/vectors/vector_ops.h"
#include "engine/operators/sorting/run_spiller.h"
#include "engine/operators/sorting/top_threshold.h"

namespace stoa {
namespace {
/// Sorting this many rows takes some tens of milliseconds, during which the worker serves no other query.
constexpr size_t kRunRows = size_t{1} << 19;

class SortLane : public Sink::Lane {
 public:
  explicit SortLane(SortedRuns& runs) : runs_(runs), spiller_(runs) { runs.addLane(); }

  Flow consume(Block block) override {
    add(std::move(block));
    if (rows_ >= kRunRows || bytes_ >= runs_.space().bufferBytes()) endRun();
    return Flow::More;
  }

  void finish() override {
    endRun();
    runs_.add(spiller_.take());
  }

 protected:
  void endRun() {
    if (rows_ > 0) runs_.add(takeSorted());
    while (const std::optional<Block> sorted = runs_.takeToSpill()) spiller_.add(*sorted);
    spiller_.mergeFullLevels();
  }

  void add(Block block) {
    rows_ += block.rows;
    bytes_ += flatByteSize(block);
    blocks_.push_back(std::move(block));
  }

  Block takeSorted() {
    const Block all = concatenate(std::exchange(blocks_, {}));
    rows_ = bytes_ = 0;
    return runs_.sort(all);
  }

  SortedRuns& runs() const { return runs_; }
  size_t rows() const { return rows_; }
  size_t bytes() const { return bytes_; }

 private:
  SortedRuns& runs_;
  std::vector<Block> blocks_;
  size_t rows_ = 0;
  size_t bytes_ = 0;
  RunSpiller spiller_;
};

class TopLane final : public SortLane {
 public:
  TopLane(SortedRuns& runs, TopThreshold& threshold)
      : SortLane(runs), threshold_(threshold), limit_(runs.limit().value_or(0)), cut_at_(limit_) {}

  Flow consume(Block block) override {
    if (limit_ == 0) return Flow::Enough;
    if (bytes() >= runs().space().bufferBytes()) endRun();  // So large a top is left to the merge, and may spill.
    const size_t key = runs().keys()[0].position;
    if (threshold_.isSet()) {
      const Selection passing = threshold_.select(block.columns[key]);
      if (passing.empty()) return Flow::More;
      if (passing.size() < block.rows) block = gather(block, passing);
    }
    if (block.rows > limit_) block = runs().sort(block);
    add(detach(block));
    if (rows() >= cut_at_) {
      Block best = detach(takeSorted());
      threshold_.offer(best.columns[key], limit_ - 1);
      add(std::move(best));
      cut_at_ = limit_ + limit_ / 2;
    }
    return Flow::More;
  }

 private:
  TopThreshold& threshold_;
  size_t limit_;
  size_t cut_at_;
};

class SortSink final : public Sink {
 public:
  SortSink(std::shared_ptr<SortedRuns> runs, std::shared_ptr<TopThreshold> threshold)
      : runs_(std::move(runs)), threshold_(std::move(threshold)) {}

  std::string name() const override { return threshold_ ? "TopN" : "Sort"; }

  std::unique_ptr<Lane> openLane() override {
    if (threshold_) return std::make_unique<TopLane>(*runs_, *threshold_);
    return std::make_unique<SortLane>(*runs_);
  }

 private:
  std::shared_ptr<SortedRuns> runs_;
  std::shared_ptr<TopThreshold> threshold_;
};
}  // namespace

std::shared_ptr<Sink> makeSortSink(std::shared_ptr<SortedRuns> runs, std::shared_ptr<TopThreshold> threshold) {
  return std::make_shared<SortSink>(std::move(runs), std::move(threshold));
}
}  // namespace stoa
