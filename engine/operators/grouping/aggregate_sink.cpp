#include "engine/operators/grouping/aggregate_sink.h"
#include <utility>
#include "common/vectors/columns_at.h"
#include "common/vectors/vector_ops.h"
#include "engine/operators/spilling/partitioned_spill.h"

namespace stoa {
namespace {
static_assert(HashBits().count == Aggregation::kPartitionBits);

void aggregate(const AggregationFeed& feed, const Block& block, Aggregator& aggregator) {
  std::vector<Aggregator::Input> inputs;
  inputs.reserve(feed.updates.size());
  for (const AggregationFeed::Update& update : feed.updates) {
    inputs.push_back({update.function, columnsAt(block, update.arguments),
                      update.filter ? block.columns[*update.filter] : Vector()});
  }
  aggregator.add(columnsAt(block, feed.keys), block.rows, inputs);
}

std::shared_ptr<PartitionedSpill> makeSpill(const AggregationFeed& feed, SpillSpace& space) {
  std::vector<size_t> columns;
  for (const AggregationFeed::Update& update : feed.updates) {
    columns.insert(columns.end(), update.arguments.begin(), update.arguments.end());
    if (update.filter) columns.push_back(*update.filter);
  }
  return std::make_shared<PartitionedSpill>(space, feed.target->layout(), feed.keys, columns);
}

/// The lanes' own tables may yet double, and are copied when they are handed over.
bool shouldSpill(const SpillSpace& space, Aggregation& groups) {
  const size_t bytes = groups.totals().bytes;
  const size_t table_bytes = space.lanes() * kMaxBlockRows * groups.rowWords() * sizeof(UInt64);
  return space.shouldSpill(bytes + groups.totals().pinned_bytes, 2 * std::min(bytes, table_bytes));
}

class AggregateSink final : public Sink {
 public:
  AggregateSink(std::vector<AggregationFeed> feeds, SpillSpace& space) : feeds_(std::move(feeds)), space_(space) {
    for (const AggregationFeed& feed : feeds_) spills_.push_back(feed.keys.empty() ? nullptr : makeSpill(feed, space));
  }

  std::string name() const override { return "Aggregate"; }
  std::unique_ptr<Lane> openLane() override { return std::make_unique<AggregateLane>(*this); }

  void finish() override {
    for (size_t i = 0; i < feeds_.size(); ++i) {
      if (!spills_[i] || spills_[i]->empty()) continue;
      const AggregationFeed feed{.keys = feeds_[i].keys, .updates = feeds_[i].updates};
      feeds_[i].target->addSpilled({spills_[i], std::bind_front(aggregate, feed)});
    }
  }

 private:
  class AggregateLane final : public Lane {
   public:
    explicit AggregateLane(const AggregateSink& sink) : sink_(sink), writers_(sink.feeds_.size()) {
      for (const AggregationFeed& feed : sink.feeds_) {
        aggregators_.push_back(std::make_unique<Aggregator>(*feed.target, feed.bound, feed.sorted));
      }
    }

    Flow consume(Block block) override {
      for (size_t i = 0; i < aggregators_.size(); ++i) {
        const std::optional<size_t> filter = sink_.feeds_[i].filter;
        add(i, filter ? gather(block, selectTrue(block.columns[*filter])) : block);
      }
      return Flow::More;
    }

    void finish() override {
      for (size_t i = 0; i < aggregators_.size(); ++i) writers_[i] ? writers_[i]->flush() : aggregators_[i]->finish();
    }

   private:
    void add(size_t feed, const Block& block) {
      if (block.rows == 0) return;
      if (writers_[feed]) return writers_[feed]->add(block);
      aggregate(sink_.feeds_[feed], block, *aggregators_[feed]);
      if (sink_.spills_[feed] && shouldSpill(sink_.space_, *sink_.feeds_[feed].target)) {
        std::exchange(aggregators_[feed], nullptr)->finish();
        writers_[feed] = std::make_unique<PartitionedSpill::Writer>(*sink_.spills_[feed]);
      }
    }

    const AggregateSink& sink_;
    // Each feed has one or the other.
    std::vector<std::unique_ptr<Aggregator>> aggregators_;
    std::vector<std::unique_ptr<PartitionedSpill::Writer>> writers_;
  };

  const std::vector<AggregationFeed> feeds_;
  SpillSpace& space_;
  std::vector<std::shared_ptr<PartitionedSpill>> spills_;  ///< Null for a feed without keys.
};
}  // namespace

std::shared_ptr<Sink> makeAggregateSink(std::vector<AggregationFeed> feeds, SpillSpace& space) {
  return std::make_shared<AggregateSink>(std::move(feeds), space);
}
}  // namespace stoa
