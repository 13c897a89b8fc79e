// SET and USE. Outside a session they are checked and have nothing to change, as in ClickHouse.
#include "engine/context/context.h"
#include "engine/statements/statement_registry.h"

namespace stoa {
PreparedStatement prepare(const ast::Set& statement, StatementInput& input) {
  input.context.changeSettings(statement.settings);
  if (input.session) input.session->changeSettings(statement.settings);
  return {};
}

PreparedStatement prepare(const ast::Use& statement, StatementInput& input) {
  (input.session ? *input.session : input.context).useDatabase(statement.database);
  return {};
}
}  // namespace stoa
