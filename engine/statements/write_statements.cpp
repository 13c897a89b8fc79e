// CREATE, DROP, TRUNCATE and INSERT. Each checks what it can on the worker, and leaves the change itself to one commit.
#include "engine/binder/binder.h"
#include "engine/catalog/catalog.h"
#include "engine/catalog/define_table.h"
#include "engine/context/context.h"
#include "engine/context/context_shared_part.h"
#include "engine/insert/insert_plan.h"
#include "engine/merges/merge_scheduler.h"
#include "engine/statements/statement_registry.h"
#include "engine/statements/table_names.h"
#include "engine/system/system_tables.h"

namespace stoa {
namespace {
TableDefinition modelOfTable(const ast::TableName& name, const Context& context) {
  const std::string database = databaseOf(name, context);
  if (database == kSystemDatabase) return modelOf(openSystemTable(name.table, context)->schema());
  return context.catalog().table(database, name.table)->definition();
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

  std::optional<Plan> select;
  TableDefinition model;
  if (statement.as_table) model = modelOfTable(*statement.as_table, context);
  if (statement.as_select) model = modelOf(select.emplace(planSelect(*statement.as_select, context)).header);
  const auto draft = catalog.draftTable(database, statement.name.table,
                                        defineTable(statement, std::move(model), context.functionContext()));

  InsertPlan rows = select ? planInsertOfSelect({draft}, *select, context) : InsertPlan();
  return {.pipelines = std::move(rows.pipelines), .commit = [&context, draft, if_exists, take = rows.take_parts] {
            context.catalog().addTable(draft, if_exists, take ? take() : std::vector<PartEntry>());
            if (take) context.shared().merges().review(*draft);
          }};
}

PreparedStatement prepare(const ast::DropTable& statement, StatementInput& input) {
  return {.commit = [&context = input.context, &statement] {
    context.catalog().dropTable(databaseOf(statement.name, context), statement.name.table, statement.if_exists);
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
  const Context& context = input.context;
  const InsertTarget target{tableToWrite(statement.table, context), statement.columns};
  InsertPlan rows = statement.select ? planInsertOfSelect(target, planSelect(*statement.select, context), context)
                                     : planInsertOfData(target, statement.format, input);
  const std::string token = context.settings()->insert_deduplication_token;
  return {.pipelines = std::move(rows.pipelines),
          .commit = [&merges = context.shared().merges(), table = target.table, take = rows.take_parts, token] {
            if (std::vector<PartEntry> parts = take(); !parts.empty()) merges.insert(*table, std::move(parts), token);
          }};
}
}  // namespace stoa
