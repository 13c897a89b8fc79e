// Finds and reads a table's columns in a part.
#pragma once
#include "engine/catalog/merge_tree_view.h"
#include "engine/catalog/table_reader.h"

namespace stoa {
/// The part's position for the column at `index` of the table's schema.
size_t storedColumn(const PartReader& part, const MergeTreeLayout& layout, size_t index);

/// Reads Values or Lengths from the part's column at `position`.
Vector readStored(const PartReader& part, size_t position, ScanColumn::Content content, size_t row_group,
                  const RowSubset& rows);
}  // namespace stoa
