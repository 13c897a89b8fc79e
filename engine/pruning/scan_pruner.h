// Decides from keys and min/max which parts and granules a scan has to read.
#pragma once
#include "engine/catalog/table_reader.h"
#include "storage/snapshot/parts_snapshot.h"

namespace stoa {
struct MergeTreeView;

/// Bit i is set if ScanRequest::filters[i] holds for every row, so that it need not run. Later filters have no bit.
using ProvenFilters = UInt64;

constexpr bool isProven(ProvenFilters proven, size_t filter) { return filter < 64 && ((proven >> filter) & 1) != 0; }

/// A scan narrows in three steps: nextPart(), checkPart() once the part's footer is read, then checkRowGroup().
/// Each step hands the filters that it proved to the next. Only nextPart() is not thread-safe.
/// Without ScanRequest::use_indexes everything matches and nothing is proven.
class ScanPruner {
 public:
  struct Part {
    PartPtr entry;
    ProvenFilters proven = 0;
  };
  struct Granule {
    UInt32 number;  ///< Through the whole part.
    ProvenFilters proven;
  };

  /// Binary-searches the snapshot. `view` must outlive the pruner; `request` need not.
  ScanPruner(const MergeTreeView& view, const ScanRequest& request);
  ~ScanPruner();

  /// What the search left: at least as much as nextPart() will give.
  PartTotals candidates() const;
  /// The next part whose partition and bounds may match, in the snapshot's order, or nothing after the last.
  std::optional<Part> nextPart();
  /// Nothing if no row of the part can match. Counts SelectedParts.
  std::optional<ProvenFilters> checkPart(const PartReader& part, ProvenFilters proven) const;
  /// The granules that may hold a match, ascending. Counts SelectedMarks.
  std::vector<Granule> checkRowGroup(const PartReader& part, size_t row_group, ProvenFilters proven) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// For TableReader::explainIndexes(): runs every step, and says how many parts and granules each one left.
std::vector<std::string> explainPruning(const MergeTreeView& view, const ScanRequest& request);
}  // namespace stoa
