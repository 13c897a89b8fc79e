#include "engine/operators/grouping/group_source.h"
#include <algorithm>
#include <numeric>
#include "engine/operators/grouping/aggregation.h"
#include "engine/operators/grouping/count_bound.h"
#include "engine/operators/grouping/spilled_groups.h"
#include "engine/operators/sorting/top_threshold.h"

namespace stoa {
namespace {
/// Small partitions are merged together, up to about this many rows.
constexpr size_t kMorselRows = 4096;
/// A partition larger than this is split again, to pieces of about a quarter of it.
constexpr size_t kMaxMergeBytes = size_t{4} << 20;
constexpr unsigned kMaxSplitBits = 8;
constexpr size_t kOutputRows = 8192;

/// With many lanes most chunks are short, and would be over before the CPU has begun to fetch ahead.
void prefetchStart(const RowChunk& chunk) {
  constexpr size_t kLineWords = 8;
  constexpr size_t kMaxWords = 256;
  for (size_t word = 0; word < std::min(chunk.words.size(), kMaxWords); word += kLineWords)
    __builtin_prefetch(&chunk.words[word]);
}

struct GroupOutput {
  std::shared_ptr<Aggregation> aggregation;
  GroupTop top;
  Owner memory;
};

class MergeMorsel final : public Morsel {
 public:
  /// `merged`: the rows are one chunk, and have distinct keys already.
  MergeMorsel(const GroupOutput& output, PartialGroups groups, bool merged)
      : output_(output),
        shared_(*output.aggregation),
        bits_taken_(groups.bits_taken),
        keys_owner_(std::move(groups.memory)) {
    if (merged) {
      rows_ = std::move(groups.chunks[0]);
    } else {
      pending_.push_back(std::move(groups.chunks));
    }
  }

  bool next(Block& block) override {
    if (!std::exchange(started_, true) && !pending_.empty()) {
      dropLightGroups();
      makeGroupsOfInputs();
      splitIfLarge();
    }
    while (emitted_ * shared_.rowWords() == rows_.words.size()) {
      if (pending_.empty()) return false;
      rows_ = {};
      rows_ = merge(pending_.back());
      pending_.pop_back();
      emitted_ = 0;
    }
    Selection groups(std::min(kOutputRows, rows_.words.size() / shared_.rowWords() - emitted_));
    std::iota(groups.begin(), groups.end(), emitted_);
    emitted_ += groups.size();
    block = emit(std::move(groups));
    return true;
  }

 private:
  void dropLightGroups() {
    const GroupTop& top = output_.top;
    if (!top.is_greatest_count || !top.threshold->isSet()) return;
    dropLightBins(pending_[0], shared_, top.column - shared_.layout().keyCount(), top.threshold->leastCount());
  }

  void makeGroupsOfInputs() {
    for (RowChunk& chunk : pending_[0]) {
      if (chunk.holds_inputs) chunk = shared_.inputRows()->toGroups(chunk, shared_, arena_);
    }
  }

  void splitIfLarge() {
    const size_t bytes = wordsOf(pending_[0]) * sizeof(UInt64);
    if (bytes <= kMaxMergeBytes || shared_.layout().keyCount() == 0) return;
    const unsigned bits = std::min<unsigned>(kMaxSplitBits, std::bit_width(bytes / kMaxMergeBytes) + 2);
    RadixPartitions pieces(shared_.layout().fixedWords(), shared_.rowWords(), bits, bits_taken_);
    for (const RowChunk& chunk : pending_[0]) pieces.scatter(chunk.words);
    pending_ = std::move(pieces).finish();
  }

  RowChunk merge(const RowChunks& chunks) {
    const size_t row_words = shared_.rowWords();
    GroupTable table(shared_.layout(), row_words);
    table.reserve(wordsOf(chunks) / row_words);
    Selection groups;
    Selection found;
    Selection targets;
    for (size_t index = 0; index < chunks.size(); ++index) {
      checkCancelled();
      if (index + 1 < chunks.size()) prefetchStart(chunks[index + 1]);
      const std::span<UInt64> chunk = chunks[index].words;
      const size_t count = chunk.size() / row_words;
      groups.resize(count);
      found.resize(count);
      found.resize(table.findOrInsert(chunk.data(), row_words, count, groups.data(), found.data()));
      targets.resize(found.size());  // Not in place: `found` is in no order.
      for (size_t i = 0; i < found.size(); ++i) targets[i] = groups[found[i]];
      for (size_t i = 0; i < shared_.functionCount() && !found.empty(); ++i) {
        shared_.function(i).merge(shared_.states(i, table.row(0)), targets, shared_.states(i, chunk.data()), found,
                                  arena_);
      }
    }
    return RowChunk::of(std::move(table).releaseRows());
  }

  Vector column(size_t index, Rows groups) {
    const KeyLayout& layout = shared_.layout();
    if (index < layout.keyCount())
      return layout.unpack(index, rows_.words.data(), shared_.rowWords(), groups, keys_owner_);
    index -= layout.keyCount();
    return shared_.function(index).finish(shared_.states(index, rows_.words.data()), groups);
  }

  Block emit(Selection groups) {
    if (const GroupTop& top = output_.top; top.threshold && top.threshold->isSet()) {
      Selection passing = top.threshold->select(column(top.column, groups));
      if (passing.empty()) return {};
      for (UInt32& row : passing) row = groups[row];
      groups = std::move(passing);
    }
    Block block{.rows = groups.size()};
    const size_t columns = shared_.layout().keyCount() + shared_.functionCount();
    for (size_t index = 0; index < columns; ++index) block.columns.push_back(column(index, groups));
    return block;
  }

  const GroupOutput& output_;
  const Aggregation& shared_;
  const unsigned bits_taken_;
  const Owner keys_owner_;
  std::vector<RowChunks> pending_;
  RowChunk rows_;
  Arena arena_;
  size_t emitted_ = 0;
  bool started_ = false;
};

class GroupSource final : public Source {
 public:
  explicit GroupSource(GroupOutput output) : output_(std::move(output)) {}

  std::string name() const override { return "MergeGroups"; }

  size_t start() override {
    output_.memory = output_.aggregation->memoryOwner();
    partitions_ = output_.aggregation->takePartitions();
    finished_ = output_.aggregation->takeFinished();
    return partitions_.size() + wordsOf(finished_) / (kMorselRows * output_.aggregation->rowWords());
  }

  Next nextMorsel(const Waker& /*wake*/) override {
    if (next_finished_ < finished_.size()) {
      return {merge({{std::move(finished_[next_finished_++])}, output_.memory}, true)};
    }
    if (!output_.aggregation->spilled().empty() && next_ < partitions_.size()) {
      const size_t partition = next_++;
      return {mergeWithSpilled(*output_.aggregation, partition, std::move(partitions_[partition]),
                               [this](PartialGroups groups) { return merge(std::move(groups), false); })};
    }
    RowChunks chunks;
    for (size_t words = 0; next_ < partitions_.size() && words < kMorselRows * output_.aggregation->rowWords();
         ++next_) {
      words += wordsOf(partitions_[next_]);
      std::move(partitions_[next_].begin(), partitions_[next_].end(), std::back_inserter(chunks));
    }
    if (chunks.empty()) return {};
    const bool merged = partitions_.size() == 1 && chunks.size() == 1;
    return {merge({std::move(chunks), output_.memory}, merged)};
  }

 private:
  std::unique_ptr<Morsel> merge(PartialGroups groups, bool merged) const {
    return std::make_unique<MergeMorsel>(output_, std::move(groups), merged);
  }

  GroupOutput output_;
  std::vector<RowChunks> partitions_;
  size_t next_ = 0;
  RowChunks finished_;
  size_t next_finished_ = 0;
};
}  // namespace

std::shared_ptr<Source> makeGroupSource(std::shared_ptr<Aggregation> aggregation, GroupTop top) {
  return std::make_shared<GroupSource>(GroupOutput{std::move(aggregation), std::move(top)});
}
}  // namespace stoa
