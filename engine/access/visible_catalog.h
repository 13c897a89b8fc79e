// The catalog as one user sees it. Whatever looks up a name for a query does it here, so that no error or hint tells of
// a database or table that is hidden.
#pragma once
#include "engine/access/user.h"
#include "engine/catalog/table.h"

namespace stoa {
/// Throws ACCESS_DENIED, whether the database exists or not. Rights::None asks for any right at all.
void requireRights(const User& user, Rights wanted, std::string_view database);
/// Throws ACCESS_DENIED unless the user may create, alter and drop there. A confined one never may.
void requireOwner(const User& user, std::string_view database);
/// `what` names the thing in the error: "this statement".
void requireAdmin(const User& user, std::string_view what);

/// One in which the user has any right, or `system`.
bool seesDatabase(const User& user, std::string_view database);
/// A confined user sees no table that holds rows outside namespaces, unless that is shared with it.
bool seesTable(const User& user, const Table& table);
/// For errors: its full name, if the user sees it.
std::string visibleName(const User& user, const Table& table);

/// Sorted, as the catalog's are.
std::vector<std::string> visibleDatabases(const Context& context);
std::vector<TablePtr> visibleTables(const Context& context);
/// Null if it is missing or hidden.
TablePtr findVisibleTable(const Context& context, std::string_view database, std::string_view name);

/// Throws ACCESS_DENIED or UNKNOWN_DATABASE.
void requireVisibleDatabase(const Context& context, std::string_view database);
/// Throws as the calls above do, or UNKNOWN_TABLE for a table that is missing or hidden.
TablePtr requireTable(const Context& context, std::string_view database, std::string_view name, Rights wanted);
}  // namespace stoa
