// Turns CREATE VIEW, CREATE MATERIALIZED VIEW and MODIFY QUERY into checked definitions.
#pragma once
#include "engine/catalog/table.h"
#include "sql/statement.h"

namespace stoa {
// Both bind the query, and so may throw UnansweredSubquery.
TableDefinition defineView(const ast::CreateTable& statement, const Context& context);
TableDefinition withQuery(const Table& view, const ast::Select& select, const Context& context);
}  // namespace stoa
