#include "engine/operators/joins/spilled_join.h"
#include <algorithm>
#include "engine/operators/spilling/spilled_partition.h"

namespace stoa {
namespace {
constexpr size_t kRight = 0;
constexpr size_t kLeft = 1;

JoinTable::Options withoutFilters(JoinTable::Options options) {
  options.filters.clear();
  return options;
}

/// Joins all the left rows of a partition with each stretch of its right rows in turn. Mostly there is only one.
class Passes final : public Morsel {
 public:
  Passes(const HashJoin& join, const RightSide& right, SpilledPartition rows)
      : join_(join), side_(right), rows_(std::move(rows)), right_(rows_.read(kRight)), left_(rows_.read(kLeft)) {
    has_more_right_ = right_.next(next_right_);
    beginPass();
    const JoinRules rules(join);
    if (has_more_right_ && (rules.keeps_left || rules.once_per_left)) {
      left_matched_ = Buffer<UInt8>(rows_.sizeOf(kLeft).rows, 0);
    }
  }

  bool next(Block& block) override {
    if (joined_ && joined_->next(block)) return true;
    joined_.reset();
    if (Block left; left_.next(left)) {
      const size_t first_row = std::exchange(left_rows_, left_rows_ + left.rows);
      joined_ = probe_->joinBlock(std::move(left),
                                  {left_matched_.empty() ? nullptr : &left_matched_[first_row], !has_more_right_});
    } else if (next_unmatched_ < probe_->unmatchedBlocks()) {
      block = probe_->unmatchedBlock(next_unmatched_++);
    } else {
      if (!has_more_right_) return false;
      beginPass();
    }
    return true;
  }

 private:
  void beginPass() {
    probe_.reset();
    table_.reset();
    table_ = std::make_unique<JoinTable>(withoutFilters(side_.table->options()));
    const size_t most_bytes = side_.space->workingBytes() / 2;  // Indexing takes as much again.
    std::vector<JoinTable::Chunk> chunks;
    for (size_t bytes = 0; has_more_right_ && bytes < most_bytes; has_more_right_ = right_.next(next_right_)) {
      bytes += chunks.emplace_back(table_->prepare(std::exchange(next_right_, {}))).bytes();
    }
    table_->add(std::move(chunks));
    for (const auto& job : table_->indexTasks().jobs) job();
    probe_ = std::make_unique<JoinProbe>(join_, *table_);
    left_ = rows_.read(kLeft);
    left_rows_ = next_unmatched_ = 0;
  }

  const HashJoin& join_;
  const RightSide& side_;
  const SpilledPartition rows_;
  PartitionedSpill::Reader right_;
  Block next_right_;
  bool has_more_right_ = false;
  Buffer<UInt8> left_matched_;

  // Of the present pass.
  PartitionedSpill::Reader left_;
  size_t left_rows_ = 0;
  size_t next_unmatched_ = 0;
  std::unique_ptr<JoinTable> table_;
  std::unique_ptr<JoinProbe> probe_;
  std::unique_ptr<Morsel> joined_;
};
}  // namespace

std::unique_ptr<Morsel> joinSpilled(const HashJoin& join, const RightSide& right,
                                    std::shared_ptr<const PartitionedSpill> left, size_t partition) {
  const auto needed_bytes = [entry_bytes = right.table->entryWords() * sizeof(UInt64)](const SpilledPartition& rows) {
    return 2 * (rows.sizeOf(kRight).bytes + rows.sizeOf(kRight).rows * entry_bytes);
  };
  return workThrough({{right.spill, std::move(left)}, partition}, needed_bytes,
                     [&join, &right](SpilledPartition rows) -> std::unique_ptr<Morsel> {
                       const JoinRules rules(join);
                       const bool has_left = rows.sizeOf(kLeft).rows > 0;
                       const bool has_right = rows.sizeOf(kRight).rows > 0;
                       if (!(has_left || rules.keeps_right) || !(has_right || rules.keeps_left)) return nullptr;
                       return std::make_unique<Passes>(join, right, std::move(rows));
                     });
}
}  // namespace stoa
