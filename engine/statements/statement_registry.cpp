#include "engine/statements/statement_registry.h"
#include "engine/access/statement_rights.h"

namespace stoa {
PreparedStatement prepareStatement(const ast::Statement& statement, StatementInput& input) {
  requireStatementRights(statement, input.context);
  return std::visit([&](const auto& body) { return prepare(body, input); }, statement.body);
}

PreparedStatement prepare(const ast::Unsupported& statement, StatementInput& /*input*/) {
  throw Error(ErrorCode::NOT_IMPLEMENTED, "{} is not implemented", statement.feature);
}
}  // namespace stoa
