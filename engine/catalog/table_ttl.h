// A table's TTL: an expression that gives each row the time at which it is to be removed.
#pragma once
#include "engine/catalog/table_definition.h"
#include "engine/expressions/expression.h"

namespace stoa {
/// Its name among TableDefinition::extras, where it is kept as SQL.
constexpr const char* kTtlExtra = "ttl";

/// The condition that a row's time has come, as of now. Null if the table has no TTL. Throws if the TTL does not fit
/// the columns, so it also serves to check a definition.
ExpressionPtr bindExpired(const TableDefinition& definition);
}  // namespace stoa
