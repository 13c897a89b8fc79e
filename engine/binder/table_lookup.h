// The one way in which a query comes to read a table, and so the place for access rules.
#pragma once
#include "engine/catalog/table_reader.h"
#include "sql/ast.h"

namespace stoa {
class Context;
class Table;
struct InsertedTable;

/// A catalog table or a system table, or else a table function over its bound arguments.
struct TableReference {
  ast::TableName name;  ///< With its database.
  std::string function;
  std::vector<ExpressionPtr> arguments;
};

struct OpenedTable {
  /// Null for a view, which is read by its query.
  std::shared_ptr<const TableReader> reader;
  /// Null for a system table or a table function.
  std::shared_ptr<const Table> table;
  /// See bindAliases().
  std::vector<ExpressionPtr> aliases;
  /// The positions of the columns that `*` leaves out.
  std::vector<size_t> hidden;

  /// What an ALIAS column stands for, over the others' positions; null for a column that the reader has. Throws for an
  /// EPHEMERAL one.
  ExpressionPtr aliasAt(size_t position) const;
};

OpenedTable openTable(const TableReference& reference, bool final, const InsertedTable& inserted,
                      const Context& context);
/// Every read of a catalog table passes here, those behind a Merge table included. Throws ACCESS_DENIED.
std::shared_ptr<const TableReader> openTable(const Table& table, const Context& context, bool final);
}  // namespace stoa
