// Feeds partition values, the primary index and min/max to the range evaluator.
#include "engine/pruning/scan_conditions.h"
#include <algorithm>
#include "engine/catalog/merge_tree_view.h"
#include "engine/catalog/suitable_parts.h"
#include "engine/pruning/filter_translator.h"

namespace stoa {
namespace {
using Index = ScanConditions::Index;

UInt8 bitOf(Index index) { return 1U << static_cast<UInt8>(index); }

/// The bounds of a key's element at `position` between two keys, whose elements `ends(position)` gives. An element is
/// sorted only where those before it stay the same. Equal floats may differ in their bits, and are not trusted to.
template <class Ends>
std::optional<ColumnBounds> boundsInKeyRange(std::span<const ExpressionPtr> key, size_t position, const Ends& ends) {
  for (size_t earlier = 0; earlier < position; ++earlier) {
    const auto [first, last] = ends(earlier);
    if (first != last || key[earlier]->type.isFloat() || key[earlier]->type.isNested()) return std::nullopt;
  }
  const auto [first, last] = ends(position);
  return boundsBetween(first, last, key[position]->type.isFloat());
}
}  // namespace

ScanConditions::ScanConditions(const MergeTreeLayout& layout, const ScanRequest& request) : operands_(layout) {
  for (size_t position = 0; request.use_indexes && position < request.filters.size(); ++position) {
    Filter filter{position, translateFilter(operands_.overTableColumns(request.filters[position], request), operands_)};
    const bool is_constant = filter.condition.check([](size_t) { return std::nullopt; }) != Verdict::Some;
    for (const Index index : {Index::PartitionKey, Index::PartitionSources, Index::Footer}) {
      const auto is_bounded = [&](size_t operand) {
        return operands_.derivesFrom(operand, [&](const Operand& source) { return isBoundedBy(source, index); });
      };
      if (is_constant || filter.condition.tests(is_bounded)) filter.indexes |= bitOf(index);
    }
    filters_.push_back(std::move(filter));
  }
}

bool ScanConditions::isBoundedBy(const Operand& operand, Index index) const {
  if (index == Index::Footer) return operand.column || operand.sorting_position;
  if (operand.partition_position) return true;
  return index == Index::PartitionSources && operand.column &&
         std::ranges::count(operands_.layout().partition_sources, *operand.column) > 0;
}

bool ScanConditions::canUse(Index index, ProvenFilters proven) const {
  return std::ranges::any_of(filters_, [&](const Filter& filter) {
    return (filter.indexes & bitOf(index)) != 0 && !isProven(proven, filter.position);
  });
}

std::vector<std::string> ScanConditions::keysUsed(Index index) const {
  std::vector<std::string> keys;
  for (const Operand& operand : operands_.all()) {
    if (isBoundedBy(operand, index)) keys.push_back(toString(*operand.expression));
  }
  return keys;
}

std::optional<ProvenFilters> ScanConditions::check(Index index, ProvenFilters proven,
                                                   const StoredBounds& stored) const {
  const BoundsOf bounds_of = [&](size_t operand) { return operands_.boundsOf(operand, stored); };
  for (const Filter& filter : filters_) {
    if ((filter.indexes & bitOf(index)) == 0 || isProven(proven, filter.position)) continue;
    const Verdict verdict = filter.condition.check(bounds_of);
    if (verdict == Verdict::None) return std::nullopt;
    if (verdict == Verdict::All && filter.position < 64) proven |= ProvenFilters{1} << filter.position;
  }
  return proven;
}

std::optional<ProvenFilters> ScanConditions::checkPartitions(const PartEntry& first, const PartEntry& last,
                                                             ProvenFilters proven) const {
  const auto ends = [&](size_t position) { return std::tie(first.partition[position], last.partition[position]); };
  return check(Index::PartitionKey, proven, [&](const Operand& operand) -> std::optional<ColumnBounds> {
    if (!operand.partition_position) return std::nullopt;
    return boundsInKeyRange(operands_.layout().partition_key, *operand.partition_position, ends);
  });
}

std::optional<ProvenFilters> ScanConditions::checkEntry(const PartEntry& entry, ProvenFilters proven) const {
  return check(Index::PartitionSources, proven, [&](const Operand& operand) -> std::optional<ColumnBounds> {
    if (operand.partition_position) {
      const Value& value = entry.partition[*operand.partition_position];
      return boundsBetween(value, value, operand.expression->type.isFloat());
    }
    const std::vector<ColumnId>& sources = operands_.layout().partition_sources;
    const auto source = operand.column ? std::ranges::find(sources, *operand.column) : sources.end();
    if (source == sources.end()) return std::nullopt;
    // Earlier releases mixed these up when a column was moved. The part's footer has its bounds too.
    const ColumnBounds& bounds = entry.source_bounds[source - sources.begin()];
    return areBoundsOf(operands_.layout().schema[*source].type, bounds) ? std::optional(bounds) : std::nullopt;
  });
}

std::optional<ProvenFilters> ScanConditions::checkGranules(const PartReader& part, size_t begin, size_t end,
                                                           const MinMax& min_max, ProvenFilters proven) const {
  const auto stored = [&](const Operand& operand) {
    const MergeTreeLayout& layout = operands_.layout();
    const std::optional<size_t> column =
        operand.column ? part.findColumn(layout.column_ids[*operand.column]) : std::nullopt;
    std::optional<ColumnBounds> bounds =
        column ? checked(min_max(*column), layout.schema[*operand.column].type, part) : std::nullopt;
    // Exact min/max are at least as tight as the primary index, whose range ends in the next granule's first row.
    if ((bounds && bounds->exact) || !operand.sorting_position) return bounds;

    const std::span<const Vector> index = part.primaryIndex();
    if (*operand.sorting_position >= index.size()) return bounds;
    const auto ends = [&](size_t at) { return std::pair(index[at].valueAt(begin), index[at].valueAt(end)); };
    std::optional<ColumnBounds> by_key = boundsInKeyRange(layout.sorting_key, *operand.sorting_position, ends);
    return by_key ? by_key : bounds;
  };
  return check(Index::Footer, proven, std::cref(stored));
}

std::optional<ProvenFilters> ScanConditions::checkPart(const PartReader& part, ProvenFilters proven) const {
  return checkGranules(part, 0, part.granuleCount(), [&](size_t column) { return part.partBounds(column); }, proven);
}

std::vector<ScanPruner::Granule> ScanConditions::checkRowGroup(const PartReader& part, size_t row_group,
                                                               ProvenFilters proven) const {
  const RowGroup& group = part.rowGroups()[row_group];
  const UInt32 end = group.first_granule + group.granules;
  // A sole row group or granule has the bounds that were just checked.
  std::optional<ProvenFilters> in_group = proven;
  if (part.rowGroups().size() > 1) {
    const auto min_max = [&](size_t column) { return part.rowGroupBounds(column, row_group); };
    in_group = checkGranules(part, group.first_granule, end, min_max, proven);
  }
  if (!in_group) return {};

  std::vector<ScanPruner::Granule> granules;
  granules.reserve(group.granules);
  for (UInt32 granule = group.first_granule; granule < end; ++granule) {
    const auto min_max = [&](size_t column) { return part.granuleBounds(column, granule); };
    const auto in_granule =
        group.granules > 1 ? checkGranules(part, granule, granule + 1, min_max, *in_group) : in_group;
    if (in_granule) granules.push_back({granule, *in_granule});
  }
  return granules;
}
}  // namespace stoa
