#include "engine/operators/grouping/aggregation.h"
#include <algorithm>
#include <numeric>
#include <ranges>
#include "common/vectors/vector_ops.h"
#include "engine/operators/grouping/packed_rows.h"
#include "engine/operators/sorting/top_threshold.h"
#include "engine/scan/key_order.h"

namespace stoa {
namespace {
/// A lane's table is emptied into its partitions when it has this many groups.
constexpr size_t kTableGroups = 65536;
/// Up to this size, the lanes' tables are merged by one worker: partitioning them would take longer.
constexpr size_t kSmallTableGroups = 2048;
/// Below this hit rate, pre-aggregating costs more than it saves the merge, and stops for a while.
constexpr double kMinHitRate = 0.25;
constexpr size_t kGroupsWithoutProbing = 16 * kTableGroups;
/// With many lanes, each filling a table before it judges the hit rate would take most of a query. So once they have
/// this many groups between them, they judge their first tables early, and pause for as many groups.
constexpr size_t kManyGroups = 4 * kTableGroups;
/// Fewer rows are not worth a table of their own.
constexpr size_t kMinFinishedRows = 1024;

std::vector<Vector> sliceAll(std::span<const Vector> vectors, size_t begin, size_t end) {
  std::vector<Vector> slices(vectors.begin(), vectors.end());
  for (Vector& vector : slices) {
    if (end - begin < vector.size()) vector = vector.slice(begin, end - begin);
  }
  return slices;
}

void countRuns(States counts, const KeyRuns& runs, Rows groups) {
  const Rows heads = runs.heads();
  for (size_t run = 0; run + 1 < heads.size(); ++run) counts.at<UInt64>(groups[run]) += heads[run + 1] - heads[run];
  counts.at<UInt64>(groups.back()) += runs.rows() - heads.back();
}

void appendChunks(std::vector<RowChunks>& partitions, std::vector<RowChunks> more) {
  partitions.resize(more.size());
  for (size_t i = 0; i < more.size(); ++i) std::move(more[i].begin(), more[i].end(), std::back_inserter(partitions[i]));
}
}  // namespace

Aggregation::Aggregation(KeyLayout keys, std::vector<std::shared_ptr<const AggregateFunction>> functions)
    : layout_(std::move(keys)),
      functions_(std::move(functions)),
      counts_rows_(functions_.size()),
      row_words_(layout_.keyWords()) {
  for (const auto& function : functions_) {
    state_words_.push_back(row_words_);
    row_words_ += function->stateBytes() / sizeof(UInt64);
  }
}

void Aggregation::allowInputRows(std::vector<DataType> types, std::vector<std::vector<size_t>> arguments) {
  input_rows_.emplace(layout_.keyWords(), std::move(types), std::move(arguments));
}

std::unique_ptr<Aggregation> Aggregation::emptyCopy() const {
  auto copy = std::make_unique<Aggregation>(layout_, functions_);
  copy->counts_rows_ = counts_rows_;
  return copy;
}

RowChunks Aggregation::pickRows(const RowChunks& chunks, Rows rows) const {
  Buffer<UInt64> groups;
  Buffer<UInt64> inputs;
  size_t rows_before = 0;
  for (const RowChunk& chunk : chunks) {
    const size_t row_words = rowWords(chunk);
    const size_t end = rows_before + chunk.words.size() / row_words;
    const Rows own = rows.first(std::ranges::lower_bound(rows, end) - rows.begin());
    UInt64* target = (chunk.holds_inputs ? inputs : groups).extend(own.size() * row_words);
    for (const UInt32 row : own)
      copyRow(std::exchange(target, target + row_words), &chunk.words[(row - rows_before) * row_words], row_words);
    rows = rows.subspan(own.size());
    rows_before = end;
  }
  RowChunks picked{RowChunk::of(std::move(groups))};
  if (!inputs.empty()) picked.emplace_back(RowChunk::of(std::move(inputs))).holds_inputs = true;
  return picked;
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

void Aggregation::addFinished(Buffer<UInt64> rows) {
  const LockGuard lock(mutex_);
  finished_.push_back(RowChunk::of(std::move(rows)));
}

RowChunks Aggregation::takeFinished() {
  const LockGuard lock(mutex_);
  return std::move(finished_);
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

Aggregator::Aggregator(Aggregation& shared, KeyBound bound, SortedKeys sorted)
    : shared_(shared),
      memory_(shared.addLane()),
      grouper_(shared.layout(), shared.rowWords(), memory_.keys),
      sorted_(std::move(sorted)),
      block_grouper_(shared.layout(), shared.rowWords(), memory_.keys),
      bound_(std::move(bound)) {}

void Aggregator::add(std::span<const Vector> keys, size_t rows, std::span<const Input> inputs) {
  std::vector<Vector> sorted;
  for (const size_t key : sorted_.keys) sorted.push_back(keys[key]);
  const auto [begin, end] = sorted.empty() ? std::pair<size_t, size_t>() : sorted_.order->privateRows(sorted, rows);
  if (end - begin < kMinFinishedRows) {
    addToTable(keys, inputs, 0, rows);
  } else {
    addToTable(keys, inputs, 0, begin);
    addFinished(keys, inputs, begin, end);
    addToTable(keys, inputs, end, rows);
  }
  if (!keys.empty()) report();
}

void Aggregator::addToTable(std::span<const Vector> keys, std::span<const Input> inputs, size_t begin, size_t end) {
  if (!partitions_ && grouper_.table().size() == 0 && !shared_.totals().probing_pays && !bound_.threshold)
    flush(kManyGroups);
  if (input_rows_pay_ && groups_until_probing_ > 0) return addInputRows(keys, inputs, begin, end);
  aggregate(grouper_, keys, inputs, begin, end);
  rows_in_table_ += end - begin;
  if (bound_.threshold && groups_until_probing_ == 0) tightenBound();
  flushIfDue();
}

void Aggregator::addInputRows(std::span<const Vector> keys, std::span<const Input> inputs, size_t begin, size_t end) {
  const InputRows& rows = *shared_.inputRows();
  if (!input_partitions_)
    input_partitions_.emplace(shared_.layout().fixedWords(), rows.rowWords(), Aggregation::kPartitionBits);
  std::vector<std::span<const Vector>> arguments(shared_.functionCount());
  for (const Input& input : inputs) arguments[input.function] = input.arguments;
  rows.scatter(shared_.layout(), keys, arguments, begin, end, *input_partitions_);
  input_rows_ += end - begin;
  groups_until_probing_ -= std::min(groups_until_probing_, end - begin);
  grouper_.restart(groups_until_probing_ == 0);
}

void Aggregator::addFinished(std::span<const Vector> keys, std::span<const Input> inputs, size_t begin, size_t end) {
  aggregate(block_grouper_, keys, inputs, begin, end);
  GroupTable& table = block_grouper_.table();
  Buffer<UInt64> rows;
  rows.append({table.row(0), table.size() * table.rowWords()});
  shared_.addFinished(std::move(rows));
  flushed_groups_ += table.size();
  block_grouper_.restart(true);
}

void Aggregator::aggregate(Grouper& grouper, std::span<const Vector> keys, std::span<const Input> inputs, size_t begin,
                           size_t end) {
  const size_t rows = end - begin;
  // Without keys there is one group, which the functions update without a list.
  Assignment assigned;
  if (!keys.empty() || grouper.table().size() == 0)
    assigned = grouper.assignRuns(sliceAll(keys, begin, end), keys.empty() ? 1 : rows);
  Selection groups;
  for (const Input& input : inputs) {
    if (assigned.runs && shared_.countsRows(input.function)) {
      countRuns(shared_.states(input.function, grouper.table().row(0)), *assigned.runs, assigned.groups);
      continue;
    }
    if (groups.empty()) groups = assigned.takeRows();
    const Input part{input.function, sliceAll(input.arguments, begin, end),
                     input.filter ? input.filter.slice(begin, rows) : Vector()};
    update(grouper.table(), part, keys.empty() ? Rows() : Rows(groups), rows);
  }
}

void Aggregator::report() {
  const auto add = [](std::atomic<size_t>& total, size_t& reported, size_t now) {
    if (now != reported) total += now - std::exchange(reported, now);
  };
  Aggregation::Totals& totals = shared_.totals();
  const size_t groups = flushed_groups_ + grouper_.table().size();
  const size_t words =
      groups * shared_.rowWords() + (input_rows_ > 0 ? input_rows_ * shared_.inputRows()->rowWords() : 0);
  add(totals.groups, reported_groups_, groups + input_rows_);
  add(totals.bytes, reported_bytes_,
      words * sizeof(UInt64) + memory_.keys.copies.allocatedBytes() + memory_.states.allocatedBytes());
  add(totals.pinned_bytes, reported_pinned_bytes_, memory_.keys.pinned_bytes);
}

void Aggregator::update(GroupTable& table, const Input& input, Rows groups, size_t rows) {
  if (input.filter) {
    Selection passing = selectTrue(input.filter);
    if (passing.empty()) return;
    const Input filtered{input.function, gather(Block{input.arguments}, passing).columns};
    if (groups.empty()) return update(table, filtered, groups, passing.size());
    for (UInt32& row : passing) row = groups[row];
    return update(table, filtered, passing, passing.size());
  }
  const AggregateFunction& function = shared_.function(input.function);
  const States states = shared_.states(input.function, table.row(0));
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

void Aggregator::flushIfDue() {
  const size_t groups = grouper_.table().size();
  if (groups_until_probing_ > 0) return flush(groups_until_probing_ - std::min(groups_until_probing_, groups));
  const bool pays = grouper_.hitRate() >= kMinHitRate;
  const bool is_full = groups >= kTableGroups;
  const bool is_due = !pays && !partitions_ && groups > kSmallTableGroups && shared_.totals().groups >= kManyGroups;
  if (!is_full && !is_due) return;
  shared_.totals().probing_pays = pays;
  flush(pays ? 0 : is_full ? kGroupsWithoutProbing : kManyGroups);
}

void Aggregator::flush(size_t unprobed_groups) {
  GroupTable& table = grouper_.table();
  if (!partitions_) partitions_.emplace(shared_.layout().fixedWords(), table.rowWords(), Aggregation::kPartitionBits);
  partitions_->scatter({table.row(0), table.size() * table.rowWords()});
  flushed_groups_ += table.size();
  const InputRows* inputs = shared_.inputRows();
  input_rows_pay_ = inputs && std::exchange(rows_in_table_, 0) * inputs->rowWords() < table.size() * table.rowWords();
  groups_at_last_bound_ = 0;
  groups_until_probing_ = unprobed_groups;
  grouper_.restart(unprobed_groups == 0);
}

void Aggregator::finish() {
  GroupTable& table = grouper_.table();
  if (!partitions_ && (table.size() <= kSmallTableGroups || shared_.laneCount() == 1)) {
    return shared_.addTable(std::move(table).releaseRows());
  }
  flush(0);
  shared_.addPartitions(std::move(partitions_.value()).finish());
  if (!input_partitions_) return;
  std::vector<RowChunks> inputs = std::move(*input_partitions_).finish();
  for (RowChunk& chunk : inputs | std::views::join) chunk.holds_inputs = true;
  shared_.addPartitions(std::move(inputs));
}
}  // namespace stoa
