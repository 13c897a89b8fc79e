#include "engine/operators/joins/hash_join.h"
#include <algorithm>
#include "engine/operators/joins/spilled_join.h"
#include "engine/pipeline/block_source.h"
#include "engine/pipeline/expansion.h"
#include "engine/pipeline/wrapped_morsels.h"

namespace stoa {
namespace {
/// What a join does with each left block, and the morsels that follow the last.
class JoinMethod {
 public:
  virtual ~JoinMethod() = default;
  /// Null if no rows come of it yet.
  virtual std::unique_ptr<Morsel> joinBlock(Block left) = 0;
  virtual size_t laterMorsels() const = 0;
  /// In the order of their numbers, by one thread at a time.
  virtual std::unique_ptr<Morsel> laterMorsel(size_t number) = 0;
};

class InMemory final : public JoinMethod {
 public:
  InMemory(const HashJoin& join, const RightSide& right) : probe_(join, *right.table) {}

  std::unique_ptr<Morsel> joinBlock(Block left) override { return probe_.joinBlock(std::move(left)); }
  size_t laterMorsels() const override { return probe_.unmatchedBlocks(); }
  std::unique_ptr<Morsel> laterMorsel(size_t number) override {
    return makeMorsel([this, number] { return probe_.unmatchedBlock(number); });
  }

 private:
  JoinProbe probe_;
};

class OnDisk final : public JoinMethod {
 public:
  OnDisk(const HashJoin& join, const RightSide& right)
      : join_(join), right_(right), left_(right.makeSpill(join.left.keys, leftColumns(join))) {}

  std::unique_ptr<Morsel> joinBlock(Block left) override {
    Writer writer = takeWriter();
    if (!writer) writer = std::make_unique<PartitionedSpill::Writer>(*left_);
    writer->add(left);
    const LockGuard lock(mutex_);
    idle_writers_.push_back(std::move(writer));
    return nullptr;
  }

  size_t laterMorsels() const override { return left_->bits().partitions(); }

  std::unique_ptr<Morsel> laterMorsel(size_t number) override {
    while (const Writer writer = takeWriter()) writer->flush();
    return joinSpilled(join_, right_, left_, number);
  }

 private:
  using Writer = std::unique_ptr<PartitionedSpill::Writer>;

  static std::vector<size_t> leftColumns(const HashJoin& join) {
    std::vector<size_t> positions = join.left.never_null;
    for (const auto* columns : {&join.outputs, &join.condition_columns}) {
      for (const HashJoin::Column& column : *columns) {
        if (column.side == HashJoin::Column::Side::Left) positions.push_back(column.position);
      }
    }
    return positions;
  }

  /// Null if none is idle.
  Writer takeWriter() STOA_EXCLUDES(mutex_) {
    const LockGuard lock(mutex_);
    if (idle_writers_.empty()) return nullptr;
    Writer writer = std::move(idle_writers_.back());
    idle_writers_.pop_back();
    return writer;
  }

  const HashJoin& join_;
  const RightSide& right_;
  const std::shared_ptr<PartitionedSpill> left_;
  Mutex mutex_;
  std::vector<Writer> idle_writers_ STOA_GUARDED_BY(mutex_);
};

/// Chooses the method, hands out the morsels of the left side and, when all those have ended, the later ones.
class JoinSource final : public Source {
 public:
  JoinSource(Pipeline& left, HashJoin join, std::shared_ptr<const RightSide> right)
      : join_(std::move(join)), right_(std::move(right)) {
    expandBlocks(left, "Join", [this](Block block) { return method_->joinBlock(std::move(block)); });
    left_ = std::move(left.source);
  }

  std::string name() const override { return left_->name(); }

  size_t start() override {
    if (right_->spill && !right_->spill->empty()) {
      method_ = std::make_unique<OnDisk>(join_, *right_);
    } else {
      method_ = std::make_unique<InMemory>(join_, *right_);
      left_ended_ = right_->table->rows() == 0 && !JoinRules(join_).keeps_left;
    }
    return left_ended_ ? 1 : std::max(left_->start(), method_->laterMorsels());
  }

  Next nextMorsel(const Waker& wake) override {
    const bool has_later = next_later_ < method_->laterMorsels();
    if (!left_ended_) {
      Next next = left_->nextMorsel(wake);
      if (next.morsel && has_later) next.morsel = running_.add(std::move(next.morsel), wake);
      if (next.morsel || next.blocked) return next;
      left_ended_ = true;
    }
    if (!has_later) return {};
    if (running_.any()) return {.blocked = true};
    return {method_->laterMorsel(next_later_++)};
  }

 private:
  const HashJoin join_;
  const std::shared_ptr<const RightSide> right_;
  std::unique_ptr<JoinMethod> method_;
  std::shared_ptr<Source> left_;
  bool left_ended_ = false;
  RunningMorsels running_;
  size_t next_later_ = 0;
};
}  // namespace

void probeJoin(Pipeline& left, HashJoin join, std::shared_ptr<const RightSide> right) {
  left.source = std::make_shared<JoinSource>(left, std::move(join), std::move(right));
}
}  // namespace stoa
