// Statements that are parsed, and refused by name.
#include "engine/statements/statement_registry.h"

namespace stoa {
// AlterPart
PreparedStatement prepare(const ast::AlterPart&, StatementInput& in) {
  return prepare(ast::Unsupported{"DETACH or ATTACH PART"}, in);
}

// CheckTable
PreparedStatement prepare(const ast::CheckTable&, StatementInput& in) {
  return prepare(ast::Unsupported{"CHECK TABLE"}, in);
}

// Backup
PreparedStatement prepare(const ast::Backup&, StatementInput& in) {
  return prepare(ast::Unsupported{"BACKUP or RESTORE"}, in);
}
}  // namespace stoa
