// Reads several tables as one, for the Merge engine and the table function merge().
#pragma once
#include "engine/catalog/merge_table.h"

namespace stoa {
class Context;

/// Has `columns` and a virtual `_table`. Each table's columns are matched by name and cast; one that it lacks reads as
/// the type's default. Filters go on to each table, so each prunes by its own keys.
std::shared_ptr<TableReader> makeMergeReader(std::string name, Schema columns, std::span<const TablePtr> tables,
                                             const Context& context, bool final);

/// merge([database,] pattern), which has every column of the matching tables.
std::shared_ptr<TableReader> openMerge(std::span<const ExpressionPtr> arguments, const Context& context);
}  // namespace stoa
