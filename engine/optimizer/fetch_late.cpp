// For a top-N over a table, scans only the sort keys and row ids, and fetches the other columns for the winners.
#include <algorithm>
#include "engine/optimizer/rules.h"

namespace stoa {
namespace {
/// By ColumnId: what is read before the winners are known, other than by the scan's own filters.
std::vector<bool> readEarly(const SortStep& sort, const ProjectStep* project, const Plan& plan) {
  std::vector<bool> early(plan.columns.size());
  for (const SortStep::Key& key : sort.keys) early[key.column] = true;
  if (project == nullptr) return early;
  for (const ProjectStep::Item& item : project->items) {
    if (item.expression->isColumn() && item.expression->column == item.id) continue;
    for (const ColumnId id : columnsOf(*item.expression)) early[id] = true;
  }
  return early;
}

/// Outputs the row ids, last, in place of `late`, of which only those that filters read stay in the request.
void scanRowIds(ScanRequest& request, const std::vector<bool>& early, ColumnId row_ids) {
  std::vector<bool> filtered(early.size());
  for (const ExpressionPtr& filter : request.filters) {
    for (const ColumnId id : columnsOf(*filter)) filtered[id] = true;
  }
  std::vector<ScanColumn> columns;
  std::ranges::copy_if(request.columns, std::back_inserter(columns),
                       [&](const auto& column) { return early[column.id]; });
  columns.push_back({.id = row_ids, .index = 0, .content = ScanColumn::Content::RowIds});
  request.output_count = columns.size();
  std::ranges::copy_if(request.columns, std::back_inserter(columns),
                       [&](const auto& column) { return !early[column.id] && filtered[column.id]; });
  request.columns = std::move(columns);
}

void fetch(PlanNode& node, const SortStep& sort, ProjectStep* project, ScanStep& scan, Plan& plan) {
  const std::vector<bool> early = readEarly(sort, project, plan);
  FetchStep late{scan.table};
  for (const ScanColumn& column : std::span(scan.request.columns).first(scan.request.output_count)) {
    if (!early[column.id]) late.columns.push_back(column);
  }
  if (late.columns.empty()) return;
  const std::vector<ColumnId> outputs = node.outputs();
  const ColumnId row_ids = plan.addColumn("_row_id", TypeId::UInt64);
  scanRowIds(scan.request, early, row_ids);
  if (project != nullptr) {
    std::erase_if(project->items,
                  [&](const auto& item) { return std::ranges::count(late.columns, item.id, &ScanColumn::id) > 0; });
    project->items.push_back({row_ids, columnOf(plan, row_ids)});
  }
  addStep(node, std::move(late));
  restoreOutputs(node, outputs, {}, plan);
}
}  // namespace

void fetchLate(Plan& plan, const Context& /*context*/) {
  forEachNode(plan.root, [&](PlanNode& node) {
    const SortStep* sort = smallTopN(node);
    if (sort == nullptr) return;
    PlanNode& below = node.inputs[0].inputs[0];
    auto* project = below.as<ProjectStep>();
    auto* scan = project != nullptr ? inputAs<ScanStep>(below) : below.as<ScanStep>();
    if (scan != nullptr && scan->table->supportsFetch()) fetch(node, *sort, project, *scan, plan);
  });
}
}  // namespace stoa
