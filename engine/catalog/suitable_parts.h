// Checksums show that a file is as it was written, but not that it was written for this table. These checks throw
// CORRUPTED_DATA for one that was not, before any of it is read as if it had the table's types.
#pragma once
#include "engine/catalog/merge_tree_view.h"
#include "engine/catalog/table.h"

namespace stoa {
/// What the manifest and the log say of each part must suit the partition key. Opens no part.
void requireSuitableParts(const TablePtr& table);

/// Checks its number of rows and its primary index.
PartReader openPart(const PartEntry& entry, const MergeTreeView& view);

bool areBoundsOf(const DataType& type, const ColumnBounds& bounds);

// Of what was read from `part` for something of that type.
Vector checked(Vector values, const DataType& type, const PartReader& part);
std::optional<ColumnBounds> checked(std::optional<ColumnBounds> bounds, const DataType& type, const PartReader& part);
}  // namespace stoa
