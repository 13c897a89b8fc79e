#include "engine/operators/grouping/aggregate_sink.h"
#include <deque>
#include "common/vectors/vector_ops.h"
#include "engine/operators/grouping/aggregation.h"

namespace stoa {
namespace {
std::vector<Vector> pickColumns(const Block& block, std::span<const size_t> positions) {
  std::vector<Vector> columns;
  columns.reserve(positions.size());
  for (const size_t position : positions) columns.push_back(block.columns[position]);
  return columns;
}

class AggregateLane final : public Sink::Lane {
 public:
  explicit AggregateLane(std::span<const AggregationFeed> feeds) : feeds_(feeds) {
    for (const AggregationFeed& feed : feeds) aggregators_.emplace_back(*feed.target, feed.bound);
  }

  Flow consume(Block block) override {
    for (size_t i = 0; i < feeds_.size(); ++i) {
      const AggregationFeed& feed = feeds_[i];
      add(aggregators_[i], feed, feed.filter ? gather(block, selectTrue(block.columns[*feed.filter])) : block);
    }
    return Flow::More;
  }

  void finish() override {
    for (Aggregator& aggregator : aggregators_) aggregator.finish();
  }

 private:
  static void add(Aggregator& aggregator, const AggregationFeed& feed, const Block& block) {
    if (block.rows == 0) return;
    std::vector<Aggregator::Input> inputs;
    inputs.reserve(feed.updates.size());
    for (const AggregationFeed::Update& update : feed.updates) {
      inputs.push_back({update.function, pickColumns(block, update.arguments),
                        update.filter ? block.columns[*update.filter] : Vector()});
    }
    aggregator.add(pickColumns(block, feed.keys), block.rows, inputs);
  }

  std::span<const AggregationFeed> feeds_;
  std::deque<Aggregator> aggregators_;
};

class AggregateSink final : public Sink {
 public:
  explicit AggregateSink(std::vector<AggregationFeed> feeds) : feeds_(std::move(feeds)) {}

  std::string name() const override { return "Aggregate"; }
  std::unique_ptr<Lane> openLane() override { return std::make_unique<AggregateLane>(feeds_); }

 private:
  std::vector<AggregationFeed> feeds_;
};
}  // namespace

std::shared_ptr<Sink> makeAggregateSink(std::vector<AggregationFeed> feeds) {
  return std::make_shared<AggregateSink>(std::move(feeds));
}
}  // namespace stoa
