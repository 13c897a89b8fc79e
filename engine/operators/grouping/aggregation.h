// One GROUP BY's groups: pre-aggregated by each lane, then merged partition by partition.
#pragma once
#include <atomic>
#include <functional>
#include <list>
#include <optional>
#include "engine/aggregates/aggregate_function.h"
#include "engine/operators/grouping/grouper.h"
#include "engine/operators/grouping/input_rows.h"
#include "metrics/mutex.h"

namespace stoa {
class Aggregator;
class KeyOrder;
class PartitionedSpill;
class TopThreshold;

/// What the lanes share. Thread-safe.
class Aggregation {
 public:
  static constexpr unsigned kPartitionBits = 8;

  /// What one lane's keys and states point into.
  struct LaneMemory {
    KeyMemory keys;
    Arena states;
  };

  /// Over all lanes, as of each one's last block.
  struct Totals {
    std::atomic<size_t> groups = 0;
    std::atomic<size_t> bytes = 0;  ///< Roughly, of the groups and their copies of strings.
    std::atomic<size_t> pinned_bytes = 0;
    std::atomic<bool> probing_pays = true;  ///< What the last lane to judge it has found.
  };

  explicit Aggregation(KeyLayout keys, std::vector<std::shared_ptr<const AggregateFunction>> functions = {});

  /// Lets lanes partition InputRows. Only if each block updates every function with all its rows, in any order.
  void allowInputRows(std::vector<DataType> types, std::vector<std::vector<size_t>> arguments);
  /// Null unless they are allowed.
  const InputRows* inputRows() const { return input_rows_ ? &*input_rows_ : nullptr; }
  /// Says that a function is a plain count() of all rows, whose state is its number.
  void setCountsRows(size_t function) { counts_rows_[function] = true; }
  bool countsRows(size_t function) const { return counts_rows_[function]; }
  /// Another with the same keys and functions, and no groups.
  std::unique_ptr<Aggregation> emptyCopy() const;

  const KeyLayout& layout() const { return layout_; }
  size_t rowWords() const { return row_words_; }
  size_t rowWords(const RowChunk& chunk) const { return chunk.holds_inputs ? inputRows()->rowWords() : row_words_; }
  /// Copies `rows`, which ascend and are numbered through all the chunks.
  RowChunks pickRows(const RowChunks& chunks, Rows rows) const;
  size_t functionCount() const { return functions_.size(); }
  const AggregateFunction& function(size_t index) const { return *functions_[index]; }
  States states(size_t function, UInt64* rows) const {
    return {reinterpret_cast<char*>(rows + state_words_[function]), row_words_ * sizeof(UInt64)};
  }

  /// It lives as long as memoryOwner() does.
  LaneMemory& addLane() STOA_EXCLUDES(mutex_);
  Owner memoryOwner() const STOA_EXCLUDES(mutex_);
  size_t laneCount() const STOA_EXCLUDES(mutex_);

  /// Takes a lane's rows, whose keys are distinct.
  void addTable(Buffer<UInt64> rows) STOA_EXCLUDES(mutex_);
  void addPartitions(std::vector<RowChunks> partitions) STOA_EXCLUDES(mutex_);
  /// Takes groups whose keys no other row has.
  void addFinished(Buffer<UInt64> rows) STOA_EXCLUDES(mutex_);
  RowChunks takeFinished() STOA_EXCLUDES(mutex_);
  Totals& totals() { return totals_; }
  /// Some input that went to disk, and not into groups.
  struct Spilled {
    std::shared_ptr<const PartitionedSpill> rows;
    std::function<void(const Block&, Aggregator&)> aggregate;
  };
  /// Between pipelines.
  void addSpilled(Spilled input) { spilled_.push_back(std::move(input)); }
  std::span<const Spilled> spilled() const { return spilled_; }
  /// Once every lane has finished: all the rows, in sets that share no key. There is one set, of the lanes' tables,
  /// unless some lane had to partition or spill.
  std::vector<RowChunks> takePartitions() STOA_EXCLUDES(mutex_);

 private:
  KeyLayout layout_;
  std::vector<std::shared_ptr<const AggregateFunction>> functions_;
  std::vector<bool> counts_rows_;
  std::vector<size_t> state_words_;  ///< Where in a row each function's state begins.
  size_t row_words_;
  std::optional<InputRows> input_rows_;
  Totals totals_;
  std::vector<Spilled> spilled_;

  mutable Mutex mutex_;
  std::shared_ptr<std::list<LaneMemory>> memory_ STOA_GUARDED_BY(mutex_) = std::make_shared<std::list<LaneMemory>>();
  RowChunks finished_ STOA_GUARDED_BY(mutex_);
  RowChunks tables_ STOA_GUARDED_BY(mutex_);
  std::vector<RowChunks> partitions_ STOA_GUARDED_BY(mutex_);
};

/// For a query that wants only the first `groups` groups in the order of one key. Once that many are known, the scan
/// may leave out rows with later keys: their groups come out incomplete, but cannot be among the first.
struct KeyBound {
  std::shared_ptr<TopThreshold> threshold;  ///< Null if all groups are wanted. Ties pass it.
  size_t key = 0;
  size_t groups = 0;
};

/// For blocks that come sorted from a table's parts. Most of their groups lie in no other block, and need no merge.
struct SortedKeys {
  std::shared_ptr<const KeyOrder> order;
  std::vector<size_t> keys;  ///< Which of the keys are the first columns of that order. Empty if none is.
};

/// One lane's side of an Aggregation: a cache-sized table that overflows into partitions.
class Aggregator {
 public:
  /// What one function is given for a block.
  struct Input {
    size_t function;
    std::vector<Vector> arguments;
    Vector filter;  ///< If there is one, only rows where it is true count.
  };

  Aggregator(Aggregation& shared, KeyBound bound, SortedKeys sorted = {});

  void add(std::span<const Vector> keys, size_t rows, std::span<const Input> inputs);
  /// Hands the groups to the Aggregation.
  void finish();

 private:
  /// These take only the rows from `begin` up to `end`.
  void addToTable(std::span<const Vector> keys, std::span<const Input> inputs, size_t begin, size_t end);
  void addInputRows(std::span<const Vector> keys, std::span<const Input> inputs, size_t begin, size_t end);
  void addFinished(std::span<const Vector> keys, std::span<const Input> inputs, size_t begin, size_t end);
  void aggregate(Grouper& grouper, std::span<const Vector> keys, std::span<const Input> inputs, size_t begin,
                 size_t end);
  void update(GroupTable& table, const Input& input, Rows groups, size_t rows);
  void tightenBound();
  /// Empties the table into the partitions, and makes the next `unprobed_groups` without looking keys up.
  void flush(size_t unprobed_groups);
  void flushIfDue();
  void report();

  Aggregation& shared_;
  Aggregation::LaneMemory& memory_;
  Grouper grouper_;
  SortedKeys sorted_;
  Grouper block_grouper_;  ///< For the groups that one block has to itself.
  std::optional<RadixPartitions> partitions_;
  std::optional<RadixPartitions> input_partitions_;
  size_t groups_until_probing_ = 0;
  size_t rows_in_table_ = 0;
  bool input_rows_pay_ = false;  ///< They would have been smaller than the groups that were flushed last.
  size_t input_rows_ = 0;
  KeyBound bound_;
  size_t groups_at_last_bound_ = 0;
  size_t flushed_groups_ = 0;
  size_t reported_groups_ = 0;
  size_t reported_bytes_ = 0;
  size_t reported_pinned_bytes_ = 0;
};
}  // namespace stoa
