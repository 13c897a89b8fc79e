// Binds and checks a MergeTree table's partition, sorting and primary keys, and its indexes.
#pragma once
#include "engine/catalog/merge_tree_view.h"
#include "engine/catalog/table_definition.h"

namespace stoa {
MergeTreeLayout bindLayout(std::string name, const TableDefinition& definition);

/// Parts list their bounds in the order of the layout's `partition_sources`. Has a later definition of that table keep
/// this order, wherever its columns have moved.
void keepOrderOfPartitionSources(const MergeTreeLayout& layout, TableDefinition& later);

/// For a new table: throws what ClickHouse does for keys and indexes that it refuses.
void checkKeys(const TableDefinition& definition);
}  // namespace stoa
