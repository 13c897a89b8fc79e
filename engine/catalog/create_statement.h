// Writes a table's definition as the statement that would create it.
#pragma once
#include "engine/catalog/table.h"

namespace stoa {
/// As SHOW CREATE TABLE prints it, on several lines.
std::string createStatement(const Table& table);
/// What follows `ENGINE = ` in it, on one line. Empty for a view.
std::string engineClause(const Table& table);
}  // namespace stoa
