// SHOW, DESCRIBE and EXISTS.
#include "engine/binder/binder.h"
#include "engine/catalog/catalog.h"
#include "engine/context/context.h"
#include "engine/statements/statement_registry.h"
#include "engine/statements/table_names.h"
#include "engine/system/system_tables.h"
#include "sql/parser.h"

namespace stoa {
namespace {
ast::Select parseSelect(std::string_view text) { return std::get<ast::Select>(parseStatement(text).statement.body); }

std::vector<ColumnDescription> columnsOf(const ast::TableSource& source, const Context& context) {
  const std::string database = databaseOf(source.name, context);
  if (!source.function && !source.subquery && database != kSystemDatabase) {
    return context.catalog().table(database, source.name.table)->definition().columns;
  }
  ast::Select everything = parseSelect("SELECT *");
  everything.from = source;
  std::vector<ColumnDescription> columns;
  const Plan plan = bindSelect(source.subquery ? *source.subquery : everything, context);
  for (const NamedType& column : plan.header) columns.push_back({.name = column.name, .type = column.type});
  return columns;
}
}  // namespace

PreparedStatement prepare(const ast::Show& statement, StatementInput& input) {
  using Subject = ast::Show::Subject;
  if (statement.subject == Subject::Processlist) {
    return prepare(parseSelect("SELECT * FROM system.processes ORDER BY elapsed DESC"), input);
  }
  const bool of_tables = statement.subject == Subject::Tables;
  ast::Select select = parseSelect(of_tables ? "SELECT name FROM system.tables ORDER BY name"
                                             : "SELECT name FROM system.databases ORDER BY name");
  select.where = statement.where;
  select.limit = statement.limit;
  if (of_tables) {
    const std::string database = databaseOf({statement.database}, input.context);
    input.context.catalog().requireDatabase(database);
    const ast::ExprPtr in_database =
        ast::makeCall("equals", {ast::makeIdentifier("database"), ast::makeLiteral(Value(database))});
    select.where = select.where ? ast::makeCall("and", {in_database, select.where}) : in_database;
  }
  return prepare(select, input);
}

PreparedStatement prepare(const ast::ShowCreateTable& statement, StatementInput& input) {
  const std::string database = databaseOf(statement.name, input.context);
  if (database == kSystemDatabase) {
    throw Error(ErrorCode::UNKNOWN_TABLE, "No statement creates system.{}: use DESCRIBE", statement.name.table);
  }
  const TablePtr table = input.context.catalog().table(database, statement.name.table);
  return answerWith({{"statement", TypeId::String}}, {{Value(table->createStatement())}});
}

PreparedStatement prepare(const ast::Describe& statement, StatementInput& input) {
  Schema schema;
  for (const char* name :
       {"name", "type", "default_type", "default_expression", "comment", "codec_expression", "ttl_expression"}) {
    schema.push_back({name, TypeId::String});
  }
  std::vector<Value::List> rows;
  for (const ColumnDescription& column : columnsOf(statement.source, input.context)) {
    rows.push_back({Value(column.name), Value(column.type.name()),
                    Value(column.default_expression.empty() ? "" : "DEFAULT"), Value(column.default_expression),
                    Value(column.comment), Value(column.codec), Value("")});
  }
  return answerWith(std::move(schema), std::move(rows));
}

PreparedStatement prepare(const ast::Exists& statement, StatementInput& input) {
  const Catalog& catalog = input.context.catalog();
  const std::string database = databaseOf(statement.name, input.context);
  const std::string& table = statement.name.table;
  const bool is_system_table = database == kSystemDatabase && SystemTableRegistry::instance().tables().contains(table);
  const bool exists =
      table.empty() ? catalog.hasDatabase(database) : is_system_table || catalog.findTable(database, table);
  return answerWith({{"result", TypeId::UInt8}}, {{Value(exists)}});
}
}  // namespace stoa
