// Slows inserts down while merges are behind, so that they need not be refused.
#pragma once
#include "engine/catalog/merge_tree_table.h"

namespace stoa {
/// Waits the longer, up to a second, the further the fullest partition of `parts` is from parts_to_delay_insert toward
/// parts_to_throw_insert. There it throws TOO_MANY_PARTS. Partitions of large parts are exempt.
void throttleInsert(const MergeTreeTable& table, std::span<const PartEntry> parts);
}  // namespace stoa
