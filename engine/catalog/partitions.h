// Finds the partition that a statement names.
#pragma once
#include <optional>
#include "engine/catalog/merge_tree_view.h"
#include "sql/ast.h"

namespace stoa {
/// The constants after PARTITION, in the types of the partition key. A number that does not fit is refused.
Value::List bindPartition(const ast::ExprPtr& written, const MergeTreeLayout& layout, const FunctionContext& context);

/// `all`, or the key's integers and dates, as YYYYMMDD, joined by dashes. Nothing for a key of other types.
std::optional<std::string> partitionId(const MergeTreeLayout& layout, const Value::List& partition);

/// In the order of their rows.
std::vector<PartPtr> partsOfPartition(const PartsSnapshot& parts, const Value::List& partition);
}  // namespace stoa
