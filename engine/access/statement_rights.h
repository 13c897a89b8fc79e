// What each kind of statement needs of its user, as far as that follows from the names in it.
//
// The rest is checked where the rows are: tables that are read in binder/table_lookup.h, and the namespaces that are
// written by whatever holds the table, so that a RENAME in between cannot put another in its place.
#pragma once
#include "sql/statement.h"

namespace stoa {
class Context;
struct User;

/// Throws ACCESS_DENIED, or UNKNOWN_DATABASE or UNKNOWN_TABLE with hints that tell of nothing hidden.
void requireStatementRights(const ast::Statement& statement, const Context& context);

/// Throws for target_disk_utilization, by which one table's growth drops rows of those in other databases.
void requireTableSettingRights(const User& user, std::string_view name);
}  // namespace stoa
