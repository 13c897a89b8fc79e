// A view's stored query, and the tables that it names.
#pragma once
#include "engine/catalog/merge_tree_table.h"
#include "sql/parser.h"

namespace stoa {
class Context;

/// Its parameters stay open.
ast::SelectPtr parseViewQuery(const ViewDescription& view);
/// Throws if a parameter has no value.
ast::SelectPtr parseViewQuery(const ViewDescription& view, const QueryParameters& parameters);
bool hasParameters(const ViewDescription& view);

/// Makes all that names a table of the database `from` name that of `to`.
void moveToDatabase(ViewDescription& view, const std::string& from, const std::string& to);

/// Where an insert into `table` goes: to itself, or to what stands after its TO. Throws if that holds no rows.
/// `visit`, if given, gets each view on the way.
MergeTreePtr tableWithRows(TablePtr table, const Context& context, const std::function<void(const Table&)>& visit = {});

inline bool sameTable(const ast::TableName& left, const ast::TableName& right) {
  return left.table == right.table && left.database == right.database;
}
}  // namespace stoa
