// A scan's filters, checked against each kind of bounds that a table keeps.
#pragma once
#include "engine/pruning/operands.h"
#include "engine/pruning/scan_pruner.h"

namespace stoa {
/// Each check is given the filters proven for some larger set of rows, and does not test those again. It returns them
/// with those that it proved, or nothing if no row can match. Thread-safe.
class ScanConditions {
 public:
  /// The bounds that a filter may get from, for EXPLAIN and for skipping steps that could not help.
  enum class Index : UInt8 { PartitionKey, PartitionSources, Footer };

  ScanConditions(const MergeTreeLayout& layout, const ScanRequest& request);

  /// Whether a filter that is not yet proven tests something that `index` bounds.
  bool canUse(Index index, ProvenFilters proven = 0) const;
  /// The columns and key elements that filters test in `index`, as text.
  std::vector<std::string> keysUsed(Index index) const;

  /// For all the parts from `first` to `last` in a snapshot's order, by their partitions alone.
  std::optional<ProvenFilters> checkPartitions(const PartEntry& first, const PartEntry& last,
                                               ProvenFilters proven) const;
  std::optional<ProvenFilters> checkEntry(const PartEntry& entry, ProvenFilters proven) const;
  std::optional<ProvenFilters> checkPart(const PartReader& part, ProvenFilters proven) const;
  /// The granules that may match.
  std::vector<ScanPruner::Granule> checkRowGroup(const PartReader& part, size_t row_group, ProvenFilters proven) const;

 private:
  struct Filter {
    size_t position;  ///< In the request.
    RangeCondition condition;
    UInt8 indexes = 0;  ///< A bit for each Index that it can use.
  };
  using MinMax = std::function<std::optional<ColumnBounds>(size_t column)>;

  bool isBoundedBy(const Operand& operand, Index index) const;
  std::optional<ProvenFilters> check(Index index, ProvenFilters proven, const StoredBounds& stored) const;
  /// By the primary index, and by `min_max` of the part's columns over the same granules.
  std::optional<ProvenFilters> checkGranules(const PartReader& part, size_t begin, size_t end, const MinMax& min_max,
                                             ProvenFilters proven) const;

  Operands operands_;
  std::vector<Filter> filters_;
};
}  // namespace stoa
