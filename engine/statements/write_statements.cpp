// CREATE, DROP, TRUNCATE and INSERT. Each checks what it can on the worker, and leaves the change itself to one commit.
#include "engine/access/authors.h"
#include "engine/access/statement_rights.h"
#include "engine/access/visible_catalog.h"
#include "engine/binder/binder.h"
#include "engine/catalog/catalog.h"
#include "engine/catalog/define_table.h"
#include "engine/context/context.h"
#include "engine/insert/insert_plan.h"
#include "engine/statements/import_statement.h"
#include "engine/statements/statement_registry.h"
#include "engine/statements/table_names.h"
#include "engine/system/system_tables.h"
#include "engine/views/define_view.h"

namespace stoa {
namespace {
TableDefinition modelFor(const ast::CreateTable& statement, const Context& context) {
  if (statement.as_select) return modelOf(bindSelect(*statement.as_select, context).header);
  if (!statement.as_table) return {};
  const ast::TableName& name = *statement.as_table;
  const std::string database = databaseOf(name, context);
  if (database == kSystemDatabase) return modelOf(openSystemTable(name.table, context)->schema());
  return requireTable(context, database, name.table, Rights::None)->definition();
}

TableDefinition definitionOf(const ast::CreateTable& statement, const Context& context) {
  TableDefinition definition = statement.kind == ast::CreateTable::Kind::Table
                                   ? defineTable(statement, modelFor(statement, context), context.functionContext())
                                   : defineView(statement, context);
  const UserPtr user = context.user();
  for (const auto& [name, value] : definition.settings) requireTableSettingRights(*user, name);
  signDefinition(definition, *user);
  return definition;
}

Catalog::IfExists ifExistsOf(const ast::CreateTable& statement) {
  if (statement.if_not_exists) return Catalog::IfExists::Skip;
  return statement.or_replace ? Catalog::IfExists::Replace : Catalog::IfExists::Fail;
}
}  // namespace

PreparedStatement prepare(const ast::CreateDatabase& statement, StatementInput& input) {
  if (!statement.engine.empty() && statement.engine != "Atomic") {
    throw Error(ErrorCode::UNKNOWN_DATABASE_ENGINE, "The database engine {} is not supported. Use Atomic, or name none",
                statement.engine);
  }
  Catalog& catalog = input.context.catalog();
  return {.commit = [&catalog, &statement] { catalog.createDatabase(statement.name, statement.if_not_exists); }};
}

PreparedStatement prepare(const ast::DropDatabase& statement, StatementInput& input) {
  Catalog& catalog = input.context.catalog();
  return {.commit = [&catalog, &statement] { catalog.dropDatabase(statement.name, statement.if_exists); }};
}

PreparedStatement prepare(const ast::CreateTable& statement, StatementInput& input) {
  const Context& context = input.context;
  Catalog& catalog = context.catalog();
  const std::string database = databaseOf(statement.name, context);
  const Catalog::IfExists if_exists = ifExistsOf(statement);
  if (!catalog.admitsTable(database, statement.name.table, if_exists)) return {};

  const bool is_view = statement.kind != ast::CreateTable::Kind::Table;
  const TablePtr draft = catalog.draftTable(database, statement.name.table, definitionOf(statement, context));
  InsertPlan rows;
  if (statement.as_select && statement.populate) {
    rows = is_view ? planPopulation(draft, context) : planInsertOfSelect({draft}, *statement.as_select, context);
  }
  return {.pipelines = std::move(rows.pipelines), .commit = commitNewTable(draft, if_exists, rows, context)};
}

PreparedStatement prepare(const ast::DropTable& statement, StatementInput& input) {
  Catalog& catalog = input.context.catalog();
  const std::string database = databaseOf(statement.name, input.context);
  return {.commit = [&catalog, database, &statement] {
    catalog.dropTable(database, statement.name.table, statement.if_exists, statement.only_view);
  }};
}

PreparedStatement prepare(const ast::Truncate& statement, StatementInput& input) {
  const Context& context = input.context;
  const std::string database = databaseOf(statement.name, context);
  requireUserDatabase(database);
  if (statement.if_exists && !context.catalog().findTable(database, statement.name.table)) return {};
  return {.commit = [table = tableToWrite(statement.name, context)] { table->truncate(); }};
}

PreparedStatement prepare(const ast::Insert& statement, StatementInput& input) {
  if (!statement.select) return prepareImport(statement, input);
  const Context& context = input.context;
  InsertPlan rows =
      planInsertOfSelect({tableToChange(statement.table, context), statement.columns}, *statement.select, context);
  return {.pipelines = std::move(rows.pipelines), .commit = commitInsert(rows, context)};
}
}  // namespace stoa
