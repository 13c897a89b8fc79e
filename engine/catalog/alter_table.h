// Works out a table's next definition from an ALTER of its columns, indexes, comments or settings.
#pragma once
#include "engine/catalog/table_definition.h"
#include "engine/functions/function_context.h"
#include "sql/statement.h"

namespace stoa {
/// Applies the changes in order, and checks the result.
TableDefinition alterDefinition(TableDefinition definition, std::span<const ast::AlterTable::Change> changes,
                                const FunctionContext& context);

/// What the statement does not give stays as it is. Checks the result, but not that the parts can follow.
TableDefinition modifyColumn(const TableDefinition& before, const ast::ModifyColumn& statement,
                             const FunctionContext& context);

/// The position of the index. Throws BAD_ARGUMENTS.
size_t requireIndex(const TableDefinition& definition, std::string_view name);
}  // namespace stoa
