// Visits the tables that a query names, and may rename them.
#pragma once
#include <functional>
#include "sql/ast.h"

namespace stoa {
struct TableMention {
  ast::TableName name;
  bool in_expression = false;  ///< It is read by a subquery within an expression, at any depth.
  bool may_be_column = false;  ///< It stands alone after IN.
};

/// A copy of `select` with the names that `visit` leaves. Named subqueries are no tables. The database that merge()
/// reads comes as a mention without a table.
ast::SelectPtr rewriteTables(const ast::Select& select, const std::function<void(TableMention&)>& visit);

/// The table that stands first in FROM, through subqueries and set operations. Nothing if that is no table.
std::optional<ast::TableName> firstTable(const ast::Select& select);
}  // namespace stoa
