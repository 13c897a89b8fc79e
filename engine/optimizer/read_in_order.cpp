// Drops a query's last sort if the table's parts, one after another, are in that order already. The rows then stream.
#include <algorithm>
#include "engine/optimizer/column_origin.h"
#include "engine/optimizer/rules.h"
#include "engine/scan/key_order.h"

namespace stoa {
void readInOrder(Plan& plan, const Context& /*context*/) {
  PlanNode* node = &belowRowSteps(plan.root);
  if (node->as<LimitStep>() != nullptr) node = &belowRowSteps(node->inputs[0]);
  const auto* sort = node->as<SortStep>();
  // A small top-N reads as few rows, and fewer columns of them.
  if (sort == nullptr || (sort->limit && *sort->limit <= kFewRows) || plan.rows_before_limit) return;
  auto* scan = belowRowSteps(node->inputs[0]).as<ScanStep>();
  if (scan == nullptr) return;
  std::vector<size_t> indexes;
  for (const SortStep::Key& key : sort->keys) {
    const std::optional<size_t> index = storedIndexOf(key.column, node->inputs[0]);
    if (!index || key.order.descending || key.order.nulls_first) return;
    indexes.push_back(*index);
  }
  const std::shared_ptr<const KeyOrder> order = scan->table->keyOrder(indexes);
  if (!order || !std::ranges::equal(order->columns(), indexes) || !order->partsAscend()) return;
  scan->in_key_order = true;
  removeStep(*node);
}
}  // namespace stoa
