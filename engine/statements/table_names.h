// Looks up the table that a statement names.
#pragma once
#include "engine/catalog/merge_tree_table.h"
#include "sql/ast.h"

namespace stoa {
class Context;

/// The database that is named, or else the current one.
std::string databaseOf(const ast::TableName& name, const Context& context);

/// Throws if it is missing, or of the `system` database.
TablePtr tableToChange(const ast::TableName& name, const Context& context);
/// Throws also if it holds no rows.
MergeTreePtr tableToWrite(const ast::TableName& name, const Context& context);
}  // namespace stoa
