// Searches the snapshot for the parts that a scan needs, and reports what each step of pruning removed.
#include "engine/pruning/scan_pruner.h"
#include "common/scheduler/task_group.h"
#include "engine/catalog/merge_tree_view.h"
#include "engine/pruning/scan_conditions.h"
#include "engine/skip_indexes/index_condition.h"
#include "metrics/profile_events.h"

namespace stoa {
namespace {
using Index = ScanConditions::Index;

/// Neighbours in the snapshot.
struct PartRun {
  size_t begin;
  size_t end;
  ProvenFilters proven;
};

/// Appends the stretches of `run` whose partitions may match. Each half is judged by its first and last partition, so
/// the search costs a logarithm for each range of keys that the filters select, be they =, IN, OR or a prefix.
void search(const PartsSnapshot& parts, const ScanConditions& conditions, PartRun run, std::vector<PartRun>& found) {
  checkCancelled();
  const PartEntry& first = *parts.at(run.begin);
  const PartEntry& last = *parts.at(run.end - 1);
  const std::optional<ProvenFilters> proven = conditions.checkPartitions(first, last, run.proven);
  if (!proven) return;
  if (!conditions.canUse(Index::PartitionKey, *proven) || first.partition == last.partition) {
    if (found.empty() || found.back().end != run.begin || found.back().proven != *proven) {
      found.push_back({run.begin, run.end, *proven});
    }
    found.back().end = run.end;
    return;
  }
  const size_t middle = run.begin + (run.end - run.begin) / 2;
  search(parts, conditions, {run.begin, middle, *proven}, found);
  search(parts, conditions, {middle, run.end, *proven}, found);
}

std::vector<IndexCondition> usableSkipIndexes(const MergeTreeView& view, const ScanRequest& request) {
  std::vector<IndexCondition> usable;
  if (view.layout->skip_indexes.empty() || !view.use_skip_indexes || !request.use_indexes) return usable;
  std::vector<ExpressionPtr> filters;
  for (const ExpressionPtr& filter : request.filters)
    filters.push_back(Operands(*view.layout).overTableColumns(filter, request));
  for (const SkipIndex& index : view.layout->skip_indexes) {
    if (std::optional<IndexCondition> condition = IndexCondition::of(index, filters))
      usable.push_back(std::move(*condition));
  }
  return usable;
}

void applySkipIndex(const IndexCondition& index, const PartReader& part, size_t row_group,
                    std::vector<ScanPruner::Granule>& granules) {
  if (granules.empty()) return;
  const std::vector<bool> may_match = index.check(part, row_group);
  const UInt32 first = part.rowGroups()[row_group].first_granule;
  std::erase_if(granules, [&](const ScanPruner::Granule& granule) { return !may_match[granule.number - first]; });
}

/// The parts that pass the search and the bounds in their entries, one at a time.
class PartSelector {
 public:
  PartSelector(const MergeTreeView& view, const ScanRequest& request)
      : parts_(view.parts), conditions_(*view.layout, request), skip_indexes_(usableSkipIndexes(view, request)) {
    if (!parts_.empty()) search(parts_, conditions_, {0, parts_.size(), 0}, runs_);
    for (const PartRun& run : runs_) {
      const PartTotals before = parts_.totalsBefore(run.begin);
      const PartTotals through = parts_.totalsBefore(run.end);
      candidates_ += {through.parts - before.parts, through.rows - before.rows, through.bytes - before.bytes};
    }
  }

  const ScanConditions& conditions() const { return conditions_; }
  std::span<const IndexCondition> skipIndexes() const { return skip_indexes_; }
  const PartTotals& candidates() const { return candidates_; }

  std::optional<ScanPruner::Part> next() {
    for (; next_run_ < runs_.size(); ++next_run_) {
      for (PartRun& run = runs_[next_run_]; run.begin < run.end;) {
        const PartPtr& entry = parts_.at(run.begin++);
        if (const auto proven = conditions_.checkEntry(*entry, run.proven)) return ScanPruner::Part{entry, *proven};
      }
    }
    return std::nullopt;
  }

 private:
  const PartsSnapshot& parts_;
  const ScanConditions conditions_;
  const std::vector<IndexCondition> skip_indexes_;
  std::vector<PartRun> runs_;
  size_t next_run_ = 0;
  PartTotals candidates_;
};

/// What was left of how many.
std::string ratioLine(std::string_view what, size_t left, size_t of) {
  return fmt::format("    {}: {}/{}", what, left, of);
}

void explainStep(std::string_view name, const std::vector<std::string>& keys, std::vector<std::string>& lines) {
  lines.push_back(fmt::format("  {}", name));
  if (!keys.empty()) lines.emplace_back("    Keys:");
  for (const std::string& key : keys) lines.push_back("      " + key);
}

struct Remainder {
  size_t parts = 0;
  size_t granules = 0;
};

/// What there is of the selector's parts, what their footers leave of that, and then what each skip index does.
std::vector<Remainder> countRemainders(PartSelector& selector, BufferPool& pool) {
  std::vector<Remainder> steps(2 + selector.skipIndexes().size());
  while (const std::optional<ScanPruner::Part> next = selector.next()) {
    checkCancelled();
    const PartReader part(next->entry->file, pool);
    const std::optional<ProvenFilters> proven = selector.conditions().checkPart(part, next->proven);
    std::vector<size_t> left(steps.size(), 0);
    left[0] = part.granuleCount();
    for (size_t group = 0; proven && group < part.rowGroups().size(); ++group) {
      std::vector<ScanPruner::Granule> granules = selector.conditions().checkRowGroup(part, group, *proven);
      for (size_t step = 1; step < steps.size(); ++step) {
        if (step > 1) applySkipIndex(selector.skipIndexes()[step - 2], part, group, granules);
        left[step] += granules.size();
      }
    }
    for (size_t step = 0; step < steps.size(); ++step) {
      steps[step].parts += left[step] > 0 ? 1 : 0;
      steps[step].granules += left[step];
    }
  }
  return steps;
}
}  // namespace

struct ScanPruner::State : PartSelector {
  using PartSelector::PartSelector;
};

ScanPruner::ScanPruner(const MergeTreeView& view, const ScanRequest& request)
    : state_(std::make_unique<State>(view, request)) {
  countEvent(ProfileEvent::SelectedPartsTotal, view.parts.size());
}

ScanPruner::~ScanPruner() = default;

PartTotals ScanPruner::candidates() const { return state_->candidates(); }

std::optional<ScanPruner::Part> ScanPruner::nextPart() { return state_->next(); }

std::optional<ProvenFilters> ScanPruner::checkPart(const PartReader& part, ProvenFilters proven) const {
  const std::optional<ProvenFilters> result = state_->conditions().checkPart(part, proven);
  if (result) countEvent(ProfileEvent::SelectedParts);
  return result;
}

std::vector<ScanPruner::Granule> ScanPruner::checkRowGroup(const PartReader& part, size_t row_group,
                                                           ProvenFilters proven) const {
  std::vector<Granule> granules = state_->conditions().checkRowGroup(part, row_group, proven);
  for (const IndexCondition& index : state_->skipIndexes()) applySkipIndex(index, part, row_group, granules);
  countEvent(ProfileEvent::SelectedMarks, granules.size());
  return granules;
}

std::vector<std::string> explainPruning(const MergeTreeView& view, const ScanRequest& request) {
  PartSelector selector(view, request);
  const ScanConditions& conditions = selector.conditions();
  const std::vector<Remainder> steps = countRemainders(selector, *view.pool);
  std::vector<std::string> lines{"Indexes:"};
  if (!view.layout->partition_key.empty()) {
    explainStep("Partition", conditions.keysUsed(Index::PartitionKey), lines);
    lines.push_back(ratioLine("Parts", selector.candidates().parts, view.parts.size()));
    explainStep("Partition min/max", conditions.keysUsed(Index::PartitionSources), lines);
    lines.push_back(ratioLine("Parts", steps[0].parts, selector.candidates().parts));
  }
  explainStep("Primary key and min/max", conditions.keysUsed(Index::Footer), lines);
  for (size_t step = 1; step < steps.size(); ++step) {
    if (step > 1) {
      const SkipIndex& index = selector.skipIndexes()[step - 2].index();
      lines.insert(lines.end(), {"  Skip", "    Name: " + index.name, "    Description: " + index.type});
    }
    lines.push_back(ratioLine("Parts", steps[step].parts, steps[step - 1].parts));
    lines.push_back(ratioLine("Granules", steps[step].granules, steps[step - 1].granules));
  }
  return lines;
}
}  // namespace stoa
