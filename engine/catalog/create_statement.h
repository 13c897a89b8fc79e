// Writes a table's definition as the statement that would create it.
#pragma once
#include "engine/catalog/table.h"

namespace stoa {
struct User;

// Both leave out the retention rules of namespaces that the user does not see.
/// As SHOW CREATE TABLE prints it, on several lines.
std::string createStatement(const Table& table, const User& user);
/// What follows `ENGINE = ` in it, on one line. Empty for a view.
std::string engineClause(const Table& table, const User& user);
}  // namespace stoa
