#include "engine/scan/scan_source.h"
#include <algorithm>
#include "engine/operators/sorting/top_threshold.h"
#include "engine/pipeline/pipeline.h"
#include "engine/scan/row_group_scan.h"

namespace stoa {
namespace {
constexpr size_t kSmallPartsPerMorsel = 64;
/// Ordering row groups means reading every part's footer first, on one worker.
constexpr size_t kMaxPartsToOrder = 1024;

/// A row group of an open part; or a small part that is still to be opened.
struct Piece {
  ScanPruner::Part candidate;
  std::shared_ptr<const OpenPart> part;
  size_t row_group = 0;
};

class ScanMorsel final : public Morsel {
 public:
  ScanMorsel(const Scan& scan, std::vector<Piece> pieces) : scan_(scan), pieces_(std::move(pieces)) {}

  bool next(Block& block) override {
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
  size_t next_ = 0;
  std::optional<RowGroupScan> current_;
};

class ScanSource final : public Source {
 public:
  ScanSource(MergeTreeView view, ScanRequest request, std::shared_ptr<RowIds> row_ids)
      : scan_(std::move(view), std::move(request), std::move(row_ids)) {}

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
    if (pieces.empty()) {
      if (row_groups_.empty()) return {};
      pieces.push_back(std::move(row_groups_.front()));
      row_groups_.pop_front();
    }
    return {std::make_unique<ScanMorsel>(scan_, std::move(pieces))};
  }

 private:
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
  std::deque<Piece> row_groups_;  ///< Of the parts that have been opened.
};
}  // namespace

std::shared_ptr<Source> makeScanSource(MergeTreeView view, ScanRequest request, std::shared_ptr<RowIds> row_ids) {
  return std::make_shared<ScanSource>(std::move(view), std::move(request), std::move(row_ids));
}
}  // namespace stoa
