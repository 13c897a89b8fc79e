// What can be said of a statement from its syntax alone.
#pragma once
#include "sql/statement.h"

namespace stoa {
class Context;

/// As in the query_kind of system.query_log.
const char* statementKind(const ast::Statement& statement);

/// Whether it is one of those that an operator needs when every slot is taken, and so waits for none.
/// Any work can be made to look like one, so for other users than administrators there are fewer.
bool bypassesAdmission(const ast::Statement& statement, std::string_view current_database, const Context& context);
}  // namespace stoa
