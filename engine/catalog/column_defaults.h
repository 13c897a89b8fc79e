// Binds the DEFAULT, MATERIALIZED, ALIAS and EPHEMERAL expressions of a table's columns.
#pragma once
#include "engine/catalog/table_definition.h"
#include "engine/expressions/expression.h"

namespace stoa {
struct ColumnDefault {
  size_t position;
  /// Of the column's type. A ColumnId is a position among the table's columns, and never that of an ALIAS.
  ExpressionPtr expression;
};

/// One for each column that has an expression, after those of the columns that it reads. Throws CYCLIC_ALIASES.
std::vector<ColumnDefault> bindDefaults(const TableDefinition& definition, const FunctionContext& context);

/// By position: the expression of an ALIAS column, or null. Empty if the table has none.
std::vector<ExpressionPtr> bindAliases(const TableDefinition& definition, const FunctionContext& context);

/// `expression` with `values[id]` in the place of each column that has one.
ExpressionPtr substituteColumns(const ExpressionPtr& expression, std::span<const ExpressionPtr> values);
}  // namespace stoa
