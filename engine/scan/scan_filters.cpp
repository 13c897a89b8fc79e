#include "engine/scan/scan_filters.h"
#include <algorithm>
#include "engine/operators/sorting/top_threshold.h"

namespace stoa {
bool mayTestRuns(const Expression& condition, const ScanRequest& request) {
  const std::vector<ColumnId> columns = columnsOf(condition);
  if (!request.use_indexes || columns.size() != 1 || !condition.deterministic || condition.can_throw) return false;
  return std::ranges::find(request.columns, columns[0], &ScanColumn::id)->content == ScanColumn::Content::Values;
}

ScanFilter::ScanFilter(const ExpressionPtr& condition, std::span<const ColumnId> layout, bool takes_runs)
    : condition_(std::in_place, std::span(&condition, 1), layout),
      can_throw_(condition->can_throw),
      takes_runs_(takes_runs) {
  for (const ColumnId id : columnsOf(*condition))
    columns_.push_back(std::find(layout.begin(), layout.end(), id) - layout.begin());
}

ScanFilter::ScanFilter(const TopThreshold& threshold, size_t column) : threshold_(&threshold), columns_{column} {}

Selection ScanFilter::select(const Block& block) const {
  return condition_ ? condition_->select(block) : threshold_->select(block.columns[columns_[0]]);
}

void ScanFilter::noteOutcome(size_t rows, size_t passing_rows) const {
  rows_seen_.fetch_add(rows, std::memory_order_relaxed);
  rows_removed_.fetch_add(rows - passing_rows, std::memory_order_relaxed);
}

double ScanFilter::removedShare() const {
  // One that has not run yet is taken to remove half.
  return static_cast<double>(rows_removed_.load(std::memory_order_relaxed) + 1) /
         static_cast<double>(rows_seen_.load(std::memory_order_relaxed) + 2);
}

ScanFilters::ScanFilters(const ScanRequest& request) : threshold_(request.threshold.get()) {
  std::vector<ColumnId> layout;
  layout.reserve(request.columns.size());
  for (const ScanColumn& column : request.columns) layout.push_back(column.id);
  for (const ExpressionPtr& condition : request.filters)
    filters_.emplace_back(condition, layout, mayTestRuns(*condition, request));
  if (threshold_) filters_.emplace_back(*threshold_, request.threshold_column);
}

std::vector<const ScanFilter*> ScanFilters::inBestOrder(ProvenFilters proven,
                                                        const std::function<size_t(size_t)>& column_bytes) const {
  // Even a column that is stored in a few bytes takes time to decode and test.
  constexpr size_t kBytesPerColumn = kMaxBlockRows / 2;
  std::vector<const ScanFilter*> order;
  std::vector<double> costs;
  for (size_t i = 0; i < filters_.size(); ++i) {
    const ScanFilter& filter = filters_[i];
    if (filter.isThreshold() ? !threshold_->isSet() : isProven(proven, i)) continue;
    size_t bytes = 0;
    for (const size_t column : filter.columns()) bytes += kBytesPerColumn + column_bytes(column);
    const double cost = static_cast<double>(bytes) / filter.removedShare();
    auto at = static_cast<std::ptrdiff_t>(order.size());
    while (!filter.canThrow() && at > 0 && costs[at - 1] > cost) --at;
    order.insert(order.begin() + at, &filter);
    costs.insert(costs.begin() + at, cost);
  }
  return order;
}
}  // namespace stoa
