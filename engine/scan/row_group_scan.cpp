#include "engine/scan/row_group_scan.h"
#include <algorithm>
#include <numeric>
#include "common/vectors/vector_ops.h"
#include "engine/catalog/suitable_parts.h"
#include "engine/operators/sorting/top_threshold.h"
#include "metrics/profile_events.h"

namespace stoa {
namespace {
/// Numbers are read a few granules at a time, to stay in the cache. Strings are read a row group at a time, so that
/// the work on its dictionary is done once.
size_t granulesPerBlock(const Scan& scan) {
  constexpr size_t kBlockBytes = size_t{128} << 10;
  const size_t most = (scan.request.max_block_rows - 1) / kGranuleRows + 1;
  size_t row_bytes = 0;
  for (const ScanColumn& column : scan.request.columns) {
    const bool is_stored = column.content != ScanColumn::Content::RowIds;
    const PhysicalType type = is_stored ? scan.view.layout->schema[column.index].type.physical() : PhysicalType::UInt64;
    if (!isNumber(type)) return most;
    row_bytes += widthOf(type);
  }
  return std::min(most, std::max<size_t>(2, kBlockBytes / kGranuleRows / std::max<size_t>(1, row_bytes)));
}
}  // namespace

Scan::Scan(MergeTreeView table, ScanRequest asked, std::shared_ptr<RowIds> ids)
    : view(std::move(table)),
      request(std::move(asked)),
      row_ids(std::move(ids)),
      filters(request),
      condition(request.condition_cache ? ConditionCache::conditionOf(request, view) : std::nullopt),
      pruner(view, request) {}

std::shared_ptr<const OpenPart> OpenPart::open(const Scan& scan, const ScanPruner::Part& part) {
  PartReader reader = openPart(*part.entry, scan.view);
  const std::optional<ProvenFilters> proven = scan.pruner.checkPart(reader, part.proven);
  if (!proven) return nullptr;
  auto opened = std::make_shared<OpenPart>(OpenPart{part.entry, std::move(reader), *proven});
  bool has_defaults = false;  // They may be random, and an ALTER may change them.
  for (const ScanColumn& column : scan.request.columns) {
    const bool is_stored = column.content != ScanColumn::Content::RowIds;
    opened->positions.push_back(is_stored ? storedColumn(opened->reader, *scan.view.layout, column.index)
                                          : std::nullopt);
    has_defaults |= is_stored && !opened->positions.back();
  }
  // Asking about a part of one granule would cost about as much as reading it.
  if (const size_t granules = opened->reader.granuleCount(); scan.condition && granules > 1 && !has_defaults) {
    opened->known = scan.request.condition_cache->find(part.entry->id, granules, *scan.condition);
  }
  return opened;
}

RowGroupScan::RowGroupScan(const Scan& scan, std::shared_ptr<const OpenPart> part, size_t row_group)
    : scan_(scan), part_(std::move(part)), index_(row_group), group_(part_->reader.rowGroups()[row_group]) {
  granules_ = scan.pruner.checkRowGroup(part_->reader, row_group, part_->proven);
  const ScanRequest& request = scan.request;
  const bool has_threshold = request.threshold && request.threshold->isSet() &&
                             request.columns[request.threshold_column].content == ScanColumn::Content::Values;
  std::erase_if(granules_, [&](const ScanPruner::Granule& granule) {
    if (part_->known && part_->known->isEmpty(granule.number)) return true;
    if (!has_threshold) return false;
    const std::optional<size_t> position = part_->positions[request.threshold_column];
    const auto bounds = position ? part_->reader.granuleBounds(*position, granule.number) : std::nullopt;
    return bounds && request.threshold->excludes(*bounds);
  });
}

bool RowGroupScan::next(Block& block) {
  if (emitted_rows_ == block_.rows) {
    if (next_granule_ == granules_.size()) return false;
    const size_t left = granules_.size() - next_granule_;
    const size_t count = std::min(left, granulesPerBlock(scan_));
    readGranules(Granules(granules_).subspan(next_granule_, count));
    next_granule_ += count;
    emitted_rows_ = 0;
  }
  block = slice(block_, emitted_rows_, std::min(scan_.request.max_block_rows, block_.rows - emitted_rows_));
  emitted_rows_ += block.rows;
  return true;
}

void RowGroupScan::readAhead() const {
  if (granules_.empty()) return;
  const auto fetch = [&](size_t column) {
    const bool lengths_only = scan_.request.columns[column].content == ScanColumn::Content::Lengths;
    if (const auto position = part_->positions[column]) part_->reader.readAhead(*position, index_, lengths_only);
  };
  if (const std::vector<const ScanFilter*> filters = filtersFor(granules_); !filters.empty()) {
    std::ranges::for_each(filters.front()->columns(), fetch);
  } else {
    for (size_t column = 0; column < scan_.request.output_count; ++column) fetch(column);
  }
}

std::vector<const ScanFilter*> RowGroupScan::filtersFor(Granules granules) const {
  ProvenFilters proven = ~ProvenFilters{0};
  for (const ScanPruner::Granule& granule : granules) proven &= granule.proven;
  return scan_.filters.inBestOrder(proven, [&](size_t column) {
    const bool reads_values = scan_.request.columns[column].content == ScanColumn::Content::Values;
    return reads_values ? storedBytes(column) : 0;
  });
}

void RowGroupScan::readGranules(Granules granules) {
  const ScanRequest& request = scan_.request;
  selectGranules(granules);
  if (request.filters.empty() && request.limit && !rows_.listed && *request.limit < rows_.size()) {
    rows_.end = rows_.begin + static_cast<UInt32>(*request.limit);
    granules_.resize(next_granule_ + granules.size());
  }
  countEvent(ProfileEvent::SelectedRows, rows_.size());
  block_ = {std::vector<Vector>(request.columns.size()), rows_.size()};
  if (applyFilters(filtersFor(granules)) && part_->known) rememberEmpty(granules);
  block_.columns.resize(block_.rows > 0 ? request.output_count : 0);
  for (size_t column = 0; column < block_.columns.size(); ++column) load(column);
}

void RowGroupScan::selectGranules(Granules granules) {
  const auto first_row = [&](size_t granule) {
    return static_cast<UInt32>(std::min<size_t>((granule - group_.first_granule) * kGranuleRows, group_.rows));
  };
  rows_ = {first_row(granules.front().number), first_row(granules.back().number + 1)};
  if (granules.back().number - granules.front().number + 1 == granules.size()) return;
  listed_.clear();
  for (const ScanPruner::Granule& granule : granules) {
    UInt32* first = listed_.extend(first_row(granule.number + 1) - first_row(granule.number));
    std::iota(first, listed_.end(), first_row(granule.number));
  }
  rows_.listed = listed_;
}

bool RowGroupScan::applyFilters(std::span<const ScanFilter* const> filters) {
  bool only_own = true;
  for (size_t i = 0; i < filters.size() && block_.rows > 0; ++i) {
    Selection passing = select(*filters[i]);
    filters[i]->noteOutcome(block_.rows, passing.size());
    if (passing.size() == block_.rows) continue;
    only_own &= !filters[i]->isThreshold();
    narrow(std::move(passing), filters.subspan(i + 1));
  }
  return only_own;
}

Selection RowGroupScan::select(const ScanFilter& filter) {
  if (filter.takesRuns() && !rows_.listed) {
    const size_t column = filter.columns()[0];
    const auto test = [&](const Vector& values) {
      Block runs{std::vector<Vector>(block_.columns.size()), values.size()};
      runs.columns[column] = values;
      countEvent(ProfileEvent::SelectedBytes, storedBytes(column) * block_.rows / group_.rows);
      return filter.select(runs);
    };
    if (const std::optional<size_t> position = part_->positions[column]) {
      if (auto passing = part_->reader.select(*position, index_, rows_, std::cref(test))) return std::move(*passing);
    }
  }
  for (const size_t column : filter.columns()) load(column);
  return filter.select(block_);
}

void RowGroupScan::narrow(Selection passing, std::span<const ScanFilter* const> later_filters) {
  Block kept{std::vector<Vector>(block_.columns.size())};
  std::copy_n(block_.columns.begin(), scan_.request.output_count, kept.columns.begin());
  for (const ScanFilter* filter : later_filters) {
    for (const size_t column : filter->columns()) kept.columns[column] = block_.columns[column];
  }
  block_ = gather(kept, passing);
  if (rows_.listed) {
    const UInt32* earlier = listed_.data();
    for (UInt32& row : passing) row = earlier[row];
  } else if (const UInt32 first = rows_.begin) {
    for (UInt32& row : passing) row += first;
  }
  listed_ = std::move(passing);
  rows_.listed = listed_;
}

void RowGroupScan::load(size_t column) {
  Vector& values = block_.columns[column];
  if (values) return;
  const ScanColumn::Content content = scan_.request.columns[column].content;
  if (content == ScanColumn::Content::RowIds) {
    values = scan_.row_ids->make({part_->entry, index_}, rows_);
    return;
  }
  values = readColumn(part_->reader, *scan_.view.layout, scan_.request.columns[column], index_, rows_);
  const size_t stored_bytes = content == ScanColumn::Content::Values && !isNumber(values.type())
                                  ? storedBytes(column) * block_.rows / group_.rows
                                  : widthOf(values.type()) * block_.rows;
  countEvent(ProfileEvent::SelectedBytes, stored_bytes);
}

size_t RowGroupScan::storedBytes(size_t column) const {
  const std::optional<size_t> position = part_->positions[column];
  return position ? part_->reader.chunkBytes(*position, index_) : 0;
}

void RowGroupScan::rememberEmpty(Granules granules) const {
  if (!rows_.listed) return;
  for (const ScanPruner::Granule& granule : granules) {
    const size_t first_row = (granule.number - group_.first_granule) * kGranuleRows;
    const UInt32* row = std::lower_bound(listed_.begin(), listed_.end(), first_row);
    if (row == listed_.end() || *row >= first_row + kGranuleRows) part_->known->markEmpty(granule.number);
  }
}
}  // namespace stoa
