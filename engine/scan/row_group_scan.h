// Reads the rows of one row group that pass a scan's filters.
#pragma once
#include "engine/scan/condition_cache.h"
#include "engine/scan/row_ids.h"
#include "engine/scan/scan_filters.h"

namespace stoa {
/// What all the morsels of a scan share.
struct Scan {
  Scan(MergeTreeView table, ScanRequest asked, std::shared_ptr<RowIds> ids);

  const MergeTreeView view;
  const ScanRequest request;
  const std::shared_ptr<RowIds> row_ids;
  const ScanFilters filters;
  const std::optional<ConditionCache::Condition> condition;
  ScanPruner pruner;
};

/// A part that pruning has left, with its footer read.
struct OpenPart {
  /// Null if no row of the part can match.
  static std::shared_ptr<const OpenPart> open(const Scan& scan, const ScanPruner::Part& part);

  PartPtr entry;
  PartReader reader;
  ProvenFilters proven = 0;
  /// In the part, of each of the request's columns. None for those that are not stored there.
  std::vector<std::optional<size_t>> positions;
  std::shared_ptr<ConditionCache::Granules> known;
};

/// Yields blocks of the request's output columns. Each filter reads its columns only for the rows that the ones before
/// it left, and the other columns are read only for the rows that pass them all.
class RowGroupScan {
 public:
  RowGroupScan(const Scan& scan, std::shared_ptr<const OpenPart> part, size_t row_group);

  bool next(Block& block);
  /// Instead of next(): has the disk start on the columns that a scan of the row group is sure to read.
  void readAhead() const;

 private:
  using Granules = std::span<const ScanPruner::Granule>;

  void readGranules(Granules granules);
  std::vector<const ScanFilter*> filtersFor(Granules granules) const;
  void selectGranules(Granules granules);
  /// Returns whether only the request's own filters removed rows.
  bool applyFilters(std::span<const ScanFilter* const> filters);
  Selection select(const ScanFilter& filter);
  void narrow(Selection passing, std::span<const ScanFilter* const> later_filters);
  void load(size_t column);
  size_t storedBytes(size_t column) const;
  void rememberEmpty(Granules granules) const;

  const Scan& scan_;
  std::shared_ptr<const OpenPart> part_;
  size_t index_;
  RowGroup group_;
  std::vector<ScanPruner::Granule> granules_;
  size_t next_granule_ = 0;

  RowSubset rows_;  ///< Those still in the running.
  Selection listed_;
  Block block_;  ///< The columns that have been read, for `rows_`.
  size_t emitted_rows_ = 0;
};
}  // namespace stoa
