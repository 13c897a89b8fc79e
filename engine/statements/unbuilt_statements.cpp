// Statements that are parsed, and refused by name.
#include "engine/statements/statement_registry.h"

namespace stoa {
// ModifyColumn
PreparedStatement prepare(const ast::ModifyColumn&, StatementInput& in) {
  return prepare(ast::Unsupported{"MODIFY COLUMN"}, in);
}

// ModifyTtl
PreparedStatement prepare(const ast::ModifyTtl&, StatementInput& in) { return prepare(ast::Unsupported{"TTL"}, in); }

// Mutation
PreparedStatement prepare(const ast::Mutation&, StatementInput& in) {
  return prepare(ast::Unsupported{"DELETE or UPDATE"}, in);
}

// AlterPart
PreparedStatement prepare(const ast::AlterPart&, StatementInput& in) {
  return prepare(ast::Unsupported{"DETACH or ATTACH PART"}, in);
}

// Optimize
PreparedStatement prepare(const ast::Optimize&, StatementInput& in) {
  return prepare(ast::Unsupported{"OPTIMIZE"}, in);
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
