#include "engine/operators/grouping/aggregation.h"
#include <algorithm>
#include <numeric>
#include "common/vectors/vector_ops.h"
#include "engine/operators/sorting/top_threshold.h"

namespace stoa {
namespace {
/// A lane's table is emptied into its partitions when it has this many groups.
constexpr size_t kTableGroups = 65536;
/// Up to this size, the lanes' tables are merged by one worker: partitioning them would take longer.
constexpr size_t kSmallTableGroups = 2048;
/// Below this hit rate, pre-aggregating costs more than it saves the merge, and stops for a while.
constexpr double kMinHitRate = 0.25;
constexpr size_t kGroupsWithoutProbing = 16 * kTableGroups;

void appendChunks(std::vector<RowChunks>& partitions, std::vector<RowChunks> more) {
  partitions.resize(more.size());
  for (size_t i = 0; i < more.size(); ++i) std::move(more[i].begin(), more[i].end(), std::back_inserter(partitions[i]));
}
}  // namespace

Aggregation::Aggregation(KeyLayout keys, std::vector<std::shared_ptr<const AggregateFunction>> functions)
    : layout_(std::move(keys)), functions_(std::move(functions)), row_words_(layout_.keyWords()) {
  for (const auto& function : functions_) {
    state_words_.push_back(row_words_);
    row_words_ += function->stateBytes() / sizeof(UInt64);
  }
}

std::unique_ptr<Aggregation> Aggregation::emptyCopy() const {
  return std::make_unique<Aggregation>(layout_, functions_);
}

Aggregation::LaneMemory& Aggregation::addLane() {
  const LockGuard lock(mutex_);
  return memory_->emplace_back();
}

Owner Aggregation::memoryOwner() const {
  const LockGuard lock(mutex_);
  return memory_;
}

size_t Aggregation::laneCount() const {
  const LockGuard lock(mutex_);
  return memory_->size();
}

void Aggregation::addTable(Buffer<UInt64> rows) {
  const LockGuard lock(mutex_);
  if (!rows.empty()) tables_.push_back(RowChunk::of(std::move(rows)));
}

void Aggregation::addPartitions(std::vector<RowChunks> partitions) {
  const LockGuard lock(mutex_);
  appendChunks(partitions_, std::move(partitions));
}

std::vector<RowChunks> Aggregation::takePartitions() {
  const LockGuard lock(mutex_);
  if (partitions_.empty() && spilled_.empty()) {
    if (tables_.empty() && layout_.keyCount() == 0) tables_.push_back(RowChunk::of({row_words_, 0}));
    partitions_.push_back(std::move(tables_));
  } else {
    RadixPartitions rest(layout_.fixedWords(), row_words_, kPartitionBits);
    for (const RowChunk& table : std::exchange(tables_, {})) rest.scatter(table.words);
    appendChunks(partitions_, std::move(rest).finish());
  }
  return std::move(partitions_);
}

Aggregator::Aggregator(Aggregation& shared, KeyBound bound)
    : shared_(shared),
      memory_(shared.addLane()),
      grouper_(shared.layout(), shared.rowWords(), memory_.keys),
      bound_(std::move(bound)) {}

void Aggregator::add(std::span<const Vector> keys, size_t rows, std::span<const Input> inputs) {
  // Without keys there is one group, which the functions update without a list.
  Selection groups;
  if (!keys.empty() || grouper_.table().size() == 0) groups = grouper_.assign(keys, keys.empty() ? 1 : rows);
  for (const Input& input : inputs) update(input, keys.empty() ? Rows() : Rows(groups), rows);
  if (bound_.threshold && groups_until_probing_ == 0) tightenBound();
  if (grouper_.table().size() >= kTableGroups || groups_until_probing_ > 0) flush();
}

size_t Aggregator::heldBytes() {
  const size_t own = (flushed_groups_ + grouper_.table().size()) * shared_.rowWords() * sizeof(UInt64) +
                     memory_.keys.copies.allocatedBytes() + memory_.keys.pinned.bytes() +
                     memory_.states.allocatedBytes();
  return shared_.hold(own - std::exchange(counted_bytes_, own));
}

void Aggregator::update(const Input& input, Rows groups, size_t rows) {
  if (input.filter) {
    Selection passing = selectTrue(input.filter);
    if (passing.empty()) return;
    const Input filtered{input.function, gather(Block{input.arguments}, passing).columns};
    if (groups.empty()) return update(filtered, groups, passing.size());
    for (UInt32& row : passing) row = groups[row];
    return update(filtered, passing, passing.size());
  }
  const AggregateFunction& function = shared_.function(input.function);
  const States states = shared_.states(input.function, grouper_.table().row(0));
  if (groups.empty()) return function.updateOne(states.first, rows, input.arguments, memory_.states);
  function.update(states, groups, input.arguments, memory_.states);
}

void Aggregator::tightenBound() {
  GroupTable& table = grouper_.table();
  if (table.size() < bound_.groups || table.size() <= groups_at_last_bound_ + groups_at_last_bound_ / 8) return;
  groups_at_last_bound_ = table.size();
  Selection all(table.size());
  std::iota(all.begin(), all.end(), 0);
  const SortColumn key{shared_.layout().unpack(bound_.key, table.row(0), table.rowWords(), all, nullptr),
                       bound_.threshold->order()};
  bound_.threshold->offer(key.values, sortRows({&key, 1}, all.size(), bound_.groups).back());
}

void Aggregator::flush() {
  GroupTable& table = grouper_.table();
  if (!partitions_) partitions_.emplace(shared_.layout().fixedWords(), table.rowWords(), Aggregation::kPartitionBits);
  partitions_->scatter({table.row(0), table.size() * table.rowWords()});
  if (groups_until_probing_ > 0) {
    groups_until_probing_ -= std::min(groups_until_probing_, table.size());
  } else if (grouper_.takeHitRate() < kMinHitRate) {
    groups_until_probing_ = kGroupsWithoutProbing;
  }
  flushed_groups_ += table.size();
  table.clear();
  groups_at_last_bound_ = 0;
  grouper_.setProbing(groups_until_probing_ == 0);
}

void Aggregator::finish() {
  GroupTable& table = grouper_.table();
  if (!partitions_ && (table.size() <= kSmallTableGroups || shared_.laneCount() == 1)) {
    return shared_.addTable(std::move(table).releaseRows());
  }
  flush();
  shared_.addPartitions(std::move(partitions_.value()).finish());
}
}  // namespace stoa
