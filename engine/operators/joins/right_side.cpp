#include "engine/operators/joins/right_side.h"
#include "common/vectors/vector_ops.h"

namespace stoa {
namespace {
class RightSideSink final : public Sink {
 public:
  explicit RightSideSink(std::shared_ptr<RightSide> side) : side_(std::move(side)) {}

  std::string name() const override { return "CollectRightSide"; }
  std::unique_ptr<Lane> openLane() override { return std::make_unique<CollectingLane>(*this); }

  /// Some lanes may have finished before another found memory short.
  void finish() override {
    if (spills_) CollectingLane(*this, side_->table->take()).finish();
  }

 private:
  class CollectingLane final : public Lane {
   public:
    explicit CollectingLane(RightSideSink& sink, std::vector<JoinTable::Chunk> chunks = {})
        : sink_(sink), side_(*sink.side_), chunks_(std::move(chunks)) {}

    Flow consume(Block block) override {
      if (sink_.spills_) {
        writer().add(block);
        return Flow::More;
      }
      JoinTable::Chunk& chunk = chunks_.emplace_back(side_.table->prepare(block));
      chunk.sequence = UINT64_MAX;  // Unless endMorsel() says otherwise, blocks arrive in order.
      // Indexing takes as much memory again, which is better found missing now.
      const size_t held = sink_.held_bytes_ += chunk.bytes();
      if (side_.spill && side_.space->shouldSpill(held, held)) sink_.spills_ = true;
      return Flow::More;
    }

    void endMorsel(UInt64 sequence) override {
      for (; numbered_ < chunks_.size(); ++numbered_) chunks_[numbered_].sequence = sequence;
    }

    void finish() override { sink_.spills_ ? writer().flush() : side_.table->add(std::move(chunks_)); }

   private:
    PartitionedSpill::Writer& writer() {
      if (!writer_) writer_ = std::make_unique<PartitionedSpill::Writer>(*side_.spill);
      for (JoinTable::Chunk& chunk : std::exchange(chunks_, {})) writer_->add(std::exchange(chunk, {}).block);
      return *writer_;
    }

    RightSideSink& sink_;
    const RightSide& side_;
    std::vector<JoinTable::Chunk> chunks_;
    size_t numbered_ = 0;
    std::unique_ptr<PartitionedSpill::Writer> writer_;
  };

  const std::shared_ptr<RightSide> side_;
  std::atomic<size_t> held_bytes_ = 0;
  std::atomic<bool> spills_ = false;
};
}  // namespace

RightSide::RightSide(JoinTable::Options options, SpillSpace* spill_space)
    : space(spill_space),
      table(std::make_shared<JoinTable>(std::move(options))),
      spill(space ? makeSpill(table->options().columns.keys, table->options().kept) : nullptr) {}

std::shared_ptr<PartitionedSpill> RightSide::makeSpill(std::vector<size_t> keys, std::span<const size_t> others) const {
  constexpr HashBits kBits{.taken = 32};  // A partition's own table needs its keys to differ in the higher ones.
  return std::make_shared<PartitionedSpill>(*space, table->layout(), std::move(keys), others, kBits);
}

std::shared_ptr<Sink> makeRightSideSink(std::shared_ptr<RightSide> side) {
  return std::make_shared<RightSideSink>(std::move(side));
}
}  // namespace stoa
