#include "engine/query/statement_kind.h"
#include <algorithm>
#include "engine/access/user.h"
#include "engine/context/context.h"
#include "engine/system/system_tables.h"

namespace stoa {
namespace {
template <class... Kinds>
bool isOneOf(const ast::Statement& statement) {
  return (std::holds_alternative<Kinds>(statement.body) || ...);
}

bool readsSystemTable(const ast::Select& select, std::string_view current_database) {
  if (!select.from || select.from->function) return false;
  if (select.from->subquery) return readsSystemTable(*select.from->subquery, current_database);
  const ast::TableName& name = select.from->name;
  for (const auto& named : select.with_subqueries) {
    if (name.database.empty() && named.name == name.table) return readsSystemTable(*named.query, current_database);
  }
  const bool endless = name.table.starts_with("numbers") || name.table.starts_with("zeros");
  return (name.database.empty() ? current_database : name.database) == kSystemDatabase && !endless;
}

bool mayReadTables(const ast::Expr& expression) {
  const bool is_in = expression.name == "in" || expression.name.ends_with("In");
  if (is_in && !expression.arguments.empty() && expression.arguments.back()->kind == ast::Expr::Kind::Identifier)
    return true;
  const auto reads = [](const ast::ExprPtr& each) { return mayReadTables(*each); };
  return expression.subquery || std::ranges::any_of(expression.arguments, reads) ||
         std::ranges::any_of(expression.parameters, reads);
}
}  // namespace

const char* statementKind(const ast::Statement& statement) {
  if (isOneOf<ast::Select>(statement)) return "Select";
  if (isOneOf<ast::Insert>(statement)) return "Insert";
  if (isOneOf<ast::CreateTable, ast::CreateDatabase>(statement)) return "Create";
  if (isOneOf<ast::DropTable, ast::DropDatabase, ast::Truncate>(statement)) return "Drop";
  if (isOneOf<ast::Show, ast::ShowCreateTable>(statement)) return "Show";
  if (isOneOf<ast::Describe>(statement)) return "Describe";
  if (isOneOf<ast::Exists>(statement)) return "Exists";
  if (isOneOf<ast::Explain, ast::ExplainRetention>(statement)) return "Explain";
  if (isOneOf<ast::Set>(statement)) return "Set";
  if (isOneOf<ast::Use>(statement)) return "Use";
  if (isOneOf<ast::KillQuery>(statement)) return "KillQuery";
  if (isOneOf<ast::AlterTable, ast::ModifyColumn, ast::Materialize, ast::ModifyTtl, ast::Mutation, ast::DropPartition,
              ast::AlterPart, ast::SetRetention, ast::DropRetention, ast::DropNamespace>(statement)) {
    return "Alter";
  }
  if (isOneOf<ast::RenameTables, ast::ExchangeTables>(statement)) return "Rename";
  if (isOneOf<ast::Optimize>(statement)) return "Optimize";
  if (isOneOf<ast::CheckTable>(statement)) return "Check";
  if (const auto* backup = std::get_if<ast::Backup>(&statement.body)) return backup->restores ? "Restore" : "Backup";
  return isOneOf<ast::System>(statement) ? "System" : "";
}

bool bypassesAdmission(const ast::Statement& statement, std::string_view current_database, const Context& context) {
  if (isOneOf<ast::Set, ast::Use>(statement)) return true;
  if (const auto* kill = std::get_if<ast::KillQuery>(&statement.body))
    return context.user()->is_admin || !mayReadTables(*kill->where);
  const auto* select = std::get_if<ast::Select>(&statement.body);
  const bool inspects =
      select ? readsSystemTable(*select, current_database) : isOneOf<ast::System, ast::Show>(statement);
  return inspects && context.user()->is_admin;
}
}  // namespace stoa
