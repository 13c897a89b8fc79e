// Turns a CREATE TABLE statement into a checked definition.
#pragma once
#include "engine/catalog/table_definition.h"
#include "engine/functions/function_context.h"
#include "sql/statement.h"

namespace stoa {
/// `model` gives whatever the statement does not: it is the table after AS, or has just the columns of the SELECT.
TableDefinition defineTable(const ast::CreateTable& statement, TableDefinition model, const FunctionContext& context);

/// A model with these columns and nothing else.
TableDefinition modelOf(const Schema& columns);

// Steps that ALTER shares.

/// Without an id, and without a type if the default is to give it.
ColumnDescription describeColumn(const ast::ColumnDefinition& written);
/// Without an id.
IndexDescription describeIndex(const ast::IndexDefinition& written);
/// Columns, keys, indexes, settings and the TTL, and that the engine takes them.
void checkDefinition(const TableDefinition& definition, const FunctionContext& context);
/// A NULL value removes a setting. checkDefinition() checks the result.
void changeSettings(TableDefinition& definition, const ast::SettingList& changes);
}  // namespace stoa
