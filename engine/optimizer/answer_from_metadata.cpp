// Answers count(), min() and max() over a whole table without reading its rows.
#include <algorithm>
#include "engine/optimizer/rules.h"
#include "engine/system/system_tables.h"

namespace stoa {
namespace {
std::optional<Value> answer(const AggregateStep::Item& item, const ProjectStep* project, const ScanStep& scan) {
  if (isPlain(item, "count") && item.arguments.empty()) {
    const std::optional<UInt64> rows = scan.table->rowCount();
    return rows ? std::optional(Value(*rows)) : std::nullopt;
  }
  if (!isPlain(item, "min") && !isPlain(item, "max")) return std::nullopt;
  ColumnId id = item.arguments[0];
  if (project != nullptr) {
    const ExpressionPtr argument = definitionOf(*project, id);
    if (!argument->isColumn()) return std::nullopt;
    id = argument->column;
  }
  const auto extremes = scan.table->extremes(std::ranges::find(scan.request.columns, id, &ScanColumn::id)->index);
  if (!extremes) return std::nullopt;
  return item.aggregate.name == "min" ? extremes->first : extremes->second;
}
}  // namespace

void answerFromMetadata(Plan& plan, const Context& context) {
  forEachNode(plan.root, [&](PlanNode& node) {
    const auto* aggregate = node.as<AggregateStep>();
    if (aggregate == nullptr || !aggregate->keys.empty()) return;
    const auto* project = inputAs<ProjectStep>(node);
    const auto* scan = inputAs<ScanStep>(project != nullptr ? node.inputs[0] : node);
    if (scan == nullptr || !scan->request.filters.empty()) return;
    ProjectStep answers;
    for (const AggregateStep::Item& item : aggregate->items) {
      std::optional<Value> value = answer(item, project, *scan);
      if (!value) return;
      answers.items.push_back({item.id, makeConstant(std::move(*value), item.aggregate.result)});
    }
    node = PlanNode{.step = ScanStep{openSystemTable("one", context)}, .max_threads = node.max_threads};
    addStep(node, std::move(answers));
  });
}
}  // namespace stoa
