// Reads a table as it would be once all of its parts are merged: FINAL.
#pragma once
#include "engine/catalog/merge_tree_view.h"
#include "engine/catalog/table_reader.h"

namespace stoa {
/// The table must have a folding. Rows of different partitions fold too, unless `within_partitions`.
std::shared_ptr<TableReader> makeFinalReader(MergeTreeView view, bool within_partitions);
}  // namespace stoa
