// A scan's filters, and the order in which it pays to run them.
#pragma once
#include <atomic>
#include <deque>
#include "engine/catalog/table_reader.h"
#include "engine/expressions/evaluator.h"
#include "engine/pruning/scan_pruner.h"

namespace stoa {
/// One condition of a scan, or its top-N threshold. Thread-safe.
class ScanFilter {
 public:
  ScanFilter(const ExpressionPtr& condition, std::span<const ColumnId> layout, bool takes_runs);
  ScanFilter(const TopThreshold& threshold, size_t column);

  /// The positions in the request of the columns that it reads.
  std::span<const size_t> columns() const { return columns_; }
  bool isThreshold() const { return threshold_ != nullptr; }
  /// Filters before it must stay before it, since they may keep away the rows on which it would fail.
  bool canThrow() const { return can_throw_; }
  /// Whether it may be put to each stored run of its one column, instead of to each row.
  bool takesRuns() const { return takes_runs_; }
  Selection select(const Block& block) const;
  void noteOutcome(size_t rows, size_t passing_rows) const;
  /// The share of the rows so far that it removed.
  double removedShare() const;

 private:
  std::optional<Evaluator> condition_;
  const TopThreshold* threshold_ = nullptr;
  std::vector<size_t> columns_;
  bool can_throw_ = false;
  bool takes_runs_ = false;
  mutable std::atomic<UInt64> rows_seen_ = 0;
  mutable std::atomic<UInt64> rows_removed_ = 0;
};

/// Whether a filter's verdict depends on one stored value alone, so that equal neighbours may share it.
bool mayTestRuns(const Expression& condition, const ScanRequest& request);

class ScanFilters {
 public:
  /// `request` must outlive this.
  explicit ScanFilters(const ScanRequest& request);

  /// Those that still have to run, the ones that remove the most rows for the fewest bytes first.
  std::vector<const ScanFilter*> inBestOrder(ProvenFilters proven,
                                             const std::function<size_t(size_t)>& column_bytes) const;

 private:
  const TopThreshold* threshold_;
  std::deque<ScanFilter> filters_;  ///< The request's, then the threshold.
};
}  // namespace stoa
