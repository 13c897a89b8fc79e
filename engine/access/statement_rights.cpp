#include "engine/access/statement_rights.h"
#include "engine/access/visible_catalog.h"
#include "engine/catalog/catalog.h"
#include "engine/context/context.h"
#include "engine/statements/table_names.h"

namespace stoa {
namespace {
template <class Kind, class... Kinds>
concept OneOf = (std::same_as<Kind, Kinds> || ...);

/// One overload for each kind of statement that others than administrators may run.
class Check {
 public:
  Check(const Context& context, const User& user) : context_(context), user_(user) {}

  template <class Kind>
  void operator()(const Kind& /*statement*/) const {
    requireAdmin(user_, "this statement");
  }

  /// These come to tables only through the binder, and to queries only through system.processes.
  template <OneOf<ast::Select, ast::Explain, ast::Set, ast::Use, ast::KillQuery, ast::Unsupported> Kind>
  void operator()(const Kind& /*statement*/) const {}

  /// These look up their names in the catalog as the user sees it.
  template <OneOf<ast::Show, ast::ShowCreateTable, ast::Describe, ast::Exists> Kind>
  void operator()(const Kind& /*statement*/) const {}

  template <OneOf<ast::CheckTable, ast::ExplainRetention> Kind>
  void operator()(const Kind& statement) const {
    onRows(statement.table, Rights::Select);
  }

  template <OneOf<ast::Mutation, ast::DropPartition, ast::DropNamespace, ast::Optimize> Kind>
  void operator()(const Kind& statement) const {
    onRows(statement.table, Rights::All);
  }

  template <
      OneOf<ast::ModifyColumn, ast::Materialize, ast::ModifyTtl, ast::AlterPart, ast::SetRetention, ast::DropRetention>
          Kind>
  void operator()(const Kind& statement) const {
    onDefinition(statement.table);
  }

  template <OneOf<ast::DropTable, ast::Truncate> Kind>
  void operator()(const Kind& statement) const {
    onDefinition(statement.name, statement.if_exists);
  }

  void operator()(const ast::Insert& statement) const {
    const std::string database = databaseOf(statement.table, context_);
    const bool may_create = context_.settings()->import_create_table && !statement.select &&
                            statement.columns.empty() && !user_.confinement && user_.may(Rights::All, database);
    may_create ? onDefinition(statement.table) : onRows(statement.table, Rights::Insert);
  }

  void operator()(const ast::CreateTable& statement) const { onDefinition(statement.name); }

  void operator()(const ast::AlterTable& statement) const {
    onDefinition(statement.table);
    for (const ast::AlterTable::Change& change : statement.changes) {
      const auto* modify = std::get_if<ast::ModifySettings>(&change);
      if (!modify) continue;
      for (const ast::Setting& setting : modify->settings) requireTableSettingRights(user_, setting.name);
    }
  }

  void operator()(const ast::RenameTables& statement) const {
    for (const auto& [from, to] : statement.moves) {
      onDefinition(from);
      onDefinition(to);
    }
  }

  void operator()(const ast::ExchangeTables& statement) const {
    onDefinition(statement.first);
    onDefinition(statement.second);
  }

  void operator()(const ast::CreateDatabase& statement) const { requireOwner(user_, statement.name); }
  void operator()(const ast::DropDatabase& statement) const { onDefinition({statement.name}, statement.if_exists); }

 private:
  void onRows(const ast::TableName& name, Rights wanted) const {
    const std::string database = databaseOf(name, context_);
    requireUserDatabase(database);
    requireTable(context_, database, name.table, wanted);
  }

  /// An owner sees all of the database's tables, so the catalog's own hints at those are harmless.
  void onDefinition(const ast::TableName& name, bool may_be_missing = false) const {
    const std::string database = databaseOf(name, context_);
    requireOwner(user_, database);
    if (!may_be_missing) requireVisibleDatabase(context_, database);
  }

  const Context& context_;
  const User& user_;
};
}  // namespace

void requireStatementRights(const ast::Statement& statement, const Context& context) {
  if (const UserPtr user = context.user(); !user->is_admin) std::visit(Check(context, *user), statement.body);
}

void requireTableSettingRights(const User& user, std::string_view name) {
  if (name == "target_disk_utilization") requireAdmin(user, "the table setting target_disk_utilization");
}
}  // namespace stoa
