// Keeps a confined user to the rows of its namespaces. A part holds one namespace, so reading needs no filter: the
// others' parts are left out before any expression, index or count can touch them.
#pragma once
#include "engine/access/user.h"
#include "engine/catalog/table.h"

namespace stoa {
class Transform;

/// The position of the column that the partition key begins with, if that is a String or an integer and never NULL.
/// An expression does not count: it might put several tenants under one value.
std::optional<size_t> namespaceColumn(const Table& table);
/// Of a table that has such a column.
std::vector<PartPtr> partsOfNamespace(const PartsSnapshot& parts, const Value& name_space);

// These four leave rights in databases aside.
/// Whether the user is not confined, or the table is shared with it.
bool seesAllRows(const User& user, const Table& table);
bool seesNamespace(const User& user, const Table& table, const Value& name_space);
/// Takes time in proportion to the parts that it keeps.
PartsSnapshot visibleParts(const User& user, const Table& table);
/// Whether visibleParts() would keep a part of this partition.
bool seesPartition(const User& user, const Table& table, const Value::List& partition);

/// Whether the user is confined and has rows of its own in the table, apart from those of others.
bool hasOwnRows(const User& user, const Table& table);
/// Throws ACCESS_DENIED unless the user may write all the rows that it sees.
void requireWritableRows(const User& user, const Table& table);
/// Throws ACCESS_DENIED unless the user may write that namespace.
void requireOwnNamespace(const User& user, const Table& table, const Value& name_space);
/// For a table in which the user hasOwnRows(): fails an insert with a row of another namespace. Blocks have the table's
/// columns.
std::shared_ptr<Transform> makeNamespaceGuard(UserPtr user, TablePtr table);
}  // namespace stoa
