// Works out a table's next definition from ADD, DROP and RENAME COLUMN and MODIFY SETTING. None of them touches a part.
#pragma once
#include "engine/catalog/table_definition.h"
#include "engine/functions/function_context.h"
#include "sql/statement.h"

namespace stoa {

/// Applies the changes in order, and checks the result.
TableDefinition alterDefinition(TableDefinition definition, std::span<const ast::AlterTable::Change> changes,
                                const FunctionContext& context);

/// What the statement does not give stays as it is. Checks the result, but not that the parts can follow.
TableDefinition modifyColumn(TableDefinition definition, const ast::ModifyColumn& statement,
                             const FunctionContext& context);

/// Throws `code`, with a suggestion.
size_t positionOfColumn(TableDefinition definition, std::string_view name, ErrorCode code);

/// Inserts a column FIRST, AFTER another one, or last.
void placeColumn(TableDefinition& definition, ColumnDescription column, const ast::ColumnPlace& place);
}  // namespace stoa
