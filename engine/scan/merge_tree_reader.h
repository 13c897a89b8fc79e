// Reads a MergeTree table.
#pragma once
#include "engine/catalog/merge_tree_view.h"
#include "engine/catalog/table_reader.h"

namespace stoa {
std::shared_ptr<TableReader> makeMergeTreeReader(MergeTreeView view);
}  // namespace stoa
