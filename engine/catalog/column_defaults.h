// Binds the DEFAULT expressions of a table's columns.
#pragma once
#include "engine/catalog/table_definition.h"
#include "engine/expressions/expression.h"

namespace stoa {
struct ColumnDefault {
  size_t position;
  /// Of the column's type. A ColumnId is a position among the table's columns.
  ExpressionPtr expression;
};

/// One for each column that has a DEFAULT, after those of the columns that it reads. Throws CYCLIC_ALIASES.
std::vector<ColumnDefault> bindDefaults(const TableDefinition& definition, const FunctionContext& context);
}  // namespace stoa
