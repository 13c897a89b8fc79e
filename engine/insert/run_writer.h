// Sorts a run and writes it as parts that nobody sees yet.
#pragma once
#include "engine/expressions/evaluator.h"
#include "engine/insert/run.h"
#include "storage/snapshot/part_entry.h"

namespace stoa {
class MergeTreeTable;
class RowFolding;

/// Thread-safe.
class RunWriter {
 public:
  /// A run may touch `max_partitions` partitions; 0 is any number. With `folds`, rows with equal keys fare as in a
  /// merge.
  RunWriter(std::shared_ptr<const MergeTreeTable> table, size_t max_partitions, bool folds = true);

  /// A run of one block, which holds on to no more memory than the run's `bytes` say. Empty if the table
  /// discards its rows.
  Run makeRun(Block block) const;
  /// One part for each partition. Rows with equal keys keep their order. The files go when the entries do, unless
  /// they are committed first.
  std::vector<PartEntry> write(Run run) const;

 private:
  /// The partition key's values, then the sorting key's.
  std::vector<Vector> evaluateKeys(const Run& run) const;

  const std::shared_ptr<const MergeTreeTable> table_;
  const size_t max_partitions_;
  const RowFolding* const folding_;
  const Evaluator keys_;
};
}  // namespace stoa
