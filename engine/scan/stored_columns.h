// Finds and reads a table's columns in a part, which may be older than some of them.
#pragma once
#include "engine/catalog/merge_tree_view.h"
#include "engine/catalog/table_reader.h"

namespace stoa {
/// The part's position for the column at `index` of the table's schema; none if the column was added later.
std::optional<size_t> storedColumn(const PartReader& part, const MergeTreeLayout& layout, size_t index);

/// Reads a column's Values or Lengths. Where the part lacks it, they are computed from its default.
Vector readColumn(const PartReader& part, const MergeTreeLayout& layout, const ScanColumn& column, size_t row_group,
                  const RowSubset& rows);
}  // namespace stoa
