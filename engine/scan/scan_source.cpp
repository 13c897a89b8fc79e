#include "engine/scan/scan_source.h"
#include <algorithm>
#include "engine/operators/sorting/top_threshold.h"
#include "engine/pipeline/pipeline.h"
#include "engine/scan/row_group_scan.h"
#include "storage/buffer_pool.h"

namespace stoa {
namespace {
constexpr size_t kSmallPartsPerMorsel = 64;
/// Ordering row groups means reading every part's footer first, on one worker.
constexpr size_t kMaxPartsToOrder = 1024;
constexpr size_t kRowGroupsReadAhead = 16;

/// A row group of an open part; or a small part that is still to be opened.
struct Piece {
  ScanPruner::Part candidate;
  std::shared_ptr<const OpenPart> part;
  size_t row_group = 0;
  bool is_read_ahead = false;
};

class ScanMorsel final : public Morsel {
 public:
  /// First it has the disk start on the `upcoming` row groups, which later morsels will read.
  ScanMorsel(const Scan& scan, std::vector<Piece> pieces, std::vector<Piece> upcoming)
      : scan_(scan), pieces_(std::move(pieces)), upcoming_(std::move(upcoming)) {}

  bool next(Block& block) override {
    for (const Piece& piece : std::exchange(upcoming_, {}))
      RowGroupScan(scan_, piece.part, piece.row_group).readAhead();
    while (!current_ || !current_->next(block)) {
      if (next_ == pieces_.size()) return false;
      Piece& piece = pieces_[next_];
      const bool is_whole_part = piece.candidate.entry != nullptr;
      if (!piece.part) piece.part = OpenPart::open(scan_, piece.candidate);
      current_.reset();
      if (piece.part) current_.emplace(scan_, piece.part, piece.row_group++);
      if (!piece.part || !is_whole_part || piece.row_group == piece.part->reader.rowGroups().size()) ++next_;
    }
    return true;
  }

 private:
  const Scan& scan_;
  std::vector<Piece> pieces_;
  std::vector<Piece> upcoming_;
  size_t next_ = 0;
  std::optional<RowGroupScan> current_;
};

class ScanSource final : public Source {
 public:
  ScanSource(MergeTreeView view, ScanRequest request, std::shared_ptr<RowIds> row_ids)
      : scan_(std::move(view), std::move(request), std::move(row_ids)), misses_at_start_(scan_.view.pool->misses()) {}

  std::string name() const override { return "Scan " + scan_.view.layout->name; }

  size_t start() override {
    const PartTotals totals = scan_.pruner.candidates();
    if (scan_.request.threshold && totals.parts <= kMaxPartsToOrder && totals.rows > kMaxBlockRows) orderRowGroups();
    return 1 + totals.rows / kMaxBlockRows + totals.parts / (2 * kSmallPartsPerMorsel);
  }

  Next nextMorsel(const Waker& /*wake*/) override {
    std::vector<Piece> pieces;
    const UInt64 wanted_rows = std::clamp<UInt64>(scan_.request.limit.value_or(kGranuleRows), 1, kGranuleRows);
    for (UInt64 rows = 0; row_groups_.empty() && rows < wanted_rows && pieces.size() < kSmallPartsPerMorsel;) {
      std::optional<ScanPruner::Part> part = scan_.pruner.nextPart();
      if (!part) break;
      if (part->entry->rows > kGranuleRows) {
        queueRowGroups(*part);
      } else {
        rows += part->entry->rows;
        pieces.push_back({std::move(*part)});
      }
    }
    std::vector<Piece> upcoming = takeUpcoming();
    if (pieces.empty()) {
      if (row_groups_.empty()) return {};
      ++row_groups_begun_;
      pieces.push_back(std::move(row_groups_.front()));
      row_groups_.pop_front();
    }
    return {std::make_unique<ScanMorsel>(scan_, std::move(pieces), std::move(upcoming))};
  }

 private:
  /// The next row groups that have not been read ahead yet. A scan that finds everything in the pool has none.
  std::vector<Piece> takeUpcoming() {
    if (scan_.view.pool->misses() == misses_at_start_) return {};
    // A scan that may stop early must first show that it goes on.
    const bool may_stop = scan_.request.limit || scan_.request.threshold;
    const size_t count = std::min(kRowGroupsReadAhead, may_stop ? row_groups_begun_ / 4 : SIZE_MAX);
    while (!row_groups_.empty() && row_groups_.size() < count && row_groups_.back().part) {
      std::optional<ScanPruner::Part> part = scan_.pruner.nextPart();
      if (!part) break;
      part->entry->rows > kGranuleRows ? queueRowGroups(*part) : row_groups_.push_back({std::move(*part)});
    }
    std::vector<Piece> upcoming;
    for (size_t i = 0; i < std::min(count, row_groups_.size()); ++i) {
      Piece& piece = row_groups_[i];
      if (piece.part && !std::exchange(piece.is_read_ahead, true)) upcoming.push_back(piece);
    }
    return upcoming;
  }

  void queueRowGroups(const ScanPruner::Part& candidate) {
    checkCancelled();
    const std::shared_ptr<const OpenPart> part = OpenPart::open(scan_, candidate);
    for (size_t i = 0; part && i < part->reader.rowGroups().size(); ++i) row_groups_.push_back({{}, part, i});
  }

  void orderRowGroups() {
    const size_t column = scan_.request.threshold_column;
    if (scan_.request.columns[column].content != ScanColumn::Content::Values) return;
    while (const std::optional<ScanPruner::Part> part = scan_.pruner.nextPart()) queueRowGroups(*part);
    const bool descending = scan_.request.threshold->order().descending;
    std::vector<std::pair<Value, size_t>> best;
    for (const Piece& piece : row_groups_) {
      ColumnBounds bounds;
      if (const std::optional<size_t> position = piece.part->positions[column]) {
        bounds = piece.part->reader.rowGroupBounds(*position, piece.row_group).value_or(ColumnBounds());
      }
      best.emplace_back(std::move(descending ? bounds.max : bounds.min), best.size());
    }
    std::stable_sort(best.begin(), best.end(),
                     [&](const auto& a, const auto& b) { return descending ? b.first < a.first : a.first < b.first; });
    std::deque<Piece> unordered = std::exchange(row_groups_, {});
    for (const auto& [value, index] : best) row_groups_.push_back(std::move(unordered[index]));
  }

  Scan scan_;
  const UInt64 misses_at_start_;
  /// Of the parts that have been opened. Reading ahead may leave one small part behind them.
  std::deque<Piece> row_groups_;
  size_t row_groups_begun_ = 0;
};
}  // namespace

std::shared_ptr<Source> makeScanSource(MergeTreeView view, ScanRequest request, std::shared_ptr<RowIds> row_ids) {
  return std::make_shared<ScanSource>(std::move(view), std::move(request), std::move(row_ids));
}
}  // namespace stoa
