// Searches the snapshot for the parts that a scan needs, and reports what each step of pruning removed.
#include "engine/pruning/scan_pruner.h"
#include "common/scheduler/task_group.h"
#include "engine/catalog/merge_tree_view.h"
#include "engine/pruning/scan_conditions.h"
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

/// The parts that pass the search and the bounds in their entries, one at a time.
class PartSelector {
 public:
  PartSelector(const MergeTreeView& view, const ScanRequest& request)
      : parts_(view.parts), conditions_(*view.layout, request) {
    if (!parts_.empty()) search(parts_, conditions_, {0, parts_.size(), 0}, runs_);
    for (const PartRun& run : runs_) {
      const PartTotals before = parts_.totalsBefore(run.begin);
      const PartTotals through = parts_.totalsBefore(run.end);
      candidates_ += {through.parts - before.parts, through.rows - before.rows, through.bytes - before.bytes};
    }
  }

  const ScanConditions& conditions() const { return conditions_; }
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
  countEvent(ProfileEvent::SelectedMarks, granules.size());
  return granules;
}

std::vector<std::string> explainPruning(const MergeTreeView& view, const ScanRequest& request) {
  PartSelector selector(view, request);
  const ScanConditions& conditions = selector.conditions();
  size_t opened_parts = 0;
  size_t opened_granules = 0;
  size_t read_parts = 0;
  size_t read_granules = 0;
  while (const std::optional<ScanPruner::Part> next = selector.next()) {
    checkCancelled();
    const PartReader part(next->entry->file, *view.pool);
    const std::optional<ProvenFilters> proven = conditions.checkPart(part, next->proven);
    size_t granules = 0;
    for (size_t group = 0; proven && group < part.rowGroups().size(); ++group) {
      granules += conditions.checkRowGroup(part, group, *proven).size();
    }
    ++opened_parts;
    opened_granules += part.granuleCount();
    read_parts += granules > 0 ? 1 : 0;
    read_granules += granules;
  }

  std::vector<std::string> lines{"Indexes:"};
  if (!view.layout->partition_key.empty()) {
    explainStep("Partition", conditions.keysUsed(Index::PartitionKey), lines);
    lines.push_back(ratioLine("Parts", selector.candidates().parts, view.parts.size()));
    explainStep("Partition min/max", conditions.keysUsed(Index::PartitionSources), lines);
    lines.push_back(ratioLine("Parts", opened_parts, selector.candidates().parts));
  }
  explainStep("Primary key and min/max", conditions.keysUsed(Index::Footer), lines);
  lines.push_back(ratioLine("Parts", read_parts, opened_parts));
  lines.push_back(ratioLine("Granules", read_granules, opened_granules));
  return lines;
}
}  // namespace stoa
