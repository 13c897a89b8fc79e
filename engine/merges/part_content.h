// What inserts and rewrites alike put in a part of a table.
#pragma once
#include "engine/catalog/merge_tree_view.h"
#include "engine/merges/row_folding.h"
#include "storage/part/part_writer.h"

namespace stoa {
/// The table's stored columns and the filters of its skip indexes, still without rows and key. `column` is asked for
/// what the indexes read, and then `last_use` once for each column.
PartContent contentOf(const MergeTreeLayout& layout, const ColumnGetter& column, const ColumnGetter& last_use);

/// For PartEntry::source_bounds. Those of a nested column are empty, and mean nothing.
ColumnBounds boundsOf(const Vector& column, Rows rows);
}  // namespace stoa
