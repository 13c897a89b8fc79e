// The one way in which a query comes to read a table, and so the place for access rules.
#pragma once
#include "engine/catalog/table_reader.h"
#include "sql/ast.h"

namespace stoa {
class Context;
class Table;

/// A catalog table or a system table, or else a table function over its bound arguments.
struct TableReference {
  ast::TableName name;  ///< With its database.
  std::string function;
  std::vector<ExpressionPtr> arguments;
};

std::shared_ptr<const TableReader> openTable(const TableReference& reference, const Context& context);
/// Every read of a catalog table passes here, those behind a Merge table included.
std::shared_ptr<const TableReader> openTable(const Table& table, const Context& context);
}  // namespace stoa
