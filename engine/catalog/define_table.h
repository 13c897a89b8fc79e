// Turns a CREATE TABLE statement into a checked definition.
#pragma once
#include "engine/catalog/table_definition.h"
#include "engine/functions/function_context.h"
#include "sql/ast.h"

namespace stoa {
/// `model` gives whatever the statement does not: it is the table after AS, or has just the columns of the SELECT.
TableDefinition defineTable(const ast::CreateTable& statement, TableDefinition model, const FunctionContext& context);

/// A model with these columns and nothing else.
TableDefinition modelOf(const Schema& columns);
}  // namespace stoa
