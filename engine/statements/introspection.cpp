// SHOW, DESCRIBE and EXISTS.
#include <algorithm>
#include "engine/access/visible_catalog.h"
#include "engine/binder/binder.h"
#include "engine/catalog/catalog.h"
#include "engine/catalog/create_statement.h"
#include "engine/context/context.h"
#include "engine/statements/statement_registry.h"
#include "engine/statements/table_names.h"
#include "engine/system/system_tables.h"
#include "sql/formatter.h"
#include "sql/parser.h"

namespace stoa {
namespace {
using Subject = ast::Show::Subject;

/// A SHOW as a query over the system tables.
struct Listing {
  Subject subject;
  std::string_view columns;
  std::string_view from;
  std::string_view full_columns;  ///< What SHOW FULL adds.
};

constexpr Listing kListings[] = {
    {Subject::Databases, "name", "system.databases ORDER BY name"},
    {Subject::Tables, "name", "system.tables ORDER BY name", ", engine"},
    {Subject::Processlist, "*", "system.processes ORDER BY elapsed DESC"},
    {Subject::Columns,
     "name AS field, type, if(type LIKE 'Nullable(%' OR type LIKE 'LowCardinality(Nullable(%', 'YES', 'NO') AS `null`, "
     "multiIf(is_in_primary_key, 'PRI SOR', is_in_sorting_key, 'SOR', '') AS key, "
     "if(default_kind IN ('', 'EPHEMERAL'), NULL, default_expression) AS `default`, '' AS extra",
     "system.columns ORDER BY field", ", NULL AS collation, comment, '' AS privileges"},
    {Subject::Indexes,
     "table, 1 AS non_unique, key_name, seq_in_index, pk_col, if(pk_col = '', NULL, 'A') AS collation, "
     "0 AS cardinality, NULL AS sub_part, NULL AS packed, NULL AS `null`, index_type, '' AS comment, "
     "'' AS index_comment, 'YES' AS visible, expression",
     "(SELECT database, table, 'PRIMARY' AS key_name, toUInt64(place) AS seq_in_index, pk_col, 'PRIMARY' AS "
     "index_type, "
     "'' AS expression FROM system.tables ARRAY JOIN primary_key_elements AS pk_col, "
     "arrayEnumerate(primary_key_elements) AS place "
     "UNION ALL SELECT database, table, name, 1, '', upper(type), expr FROM system.data_skipping_indices) "
     "ORDER BY index_type, expression, seq_in_index"},
    {Subject::Engines, "*", "system.table_engines ORDER BY name"},
    {Subject::Functions, "*", "system.functions ORDER BY name"},
    {Subject::Settings, "name, type, value", "system.settings ORDER BY name"},
    {Subject::ChangedSettings, "name, type, value", "system.settings WHERE changed ORDER BY name"},
    {Subject::Grants, "arrayJoin(grants) AS `GRANTS`", "system.users WHERE name = currentUser()"},
    {Subject::Users, "name", "system.users ORDER BY name"},
};

ast::Select parseSelect(std::string_view text) { return std::get<ast::Select>(parseStatement(text).statement.body); }

std::vector<ColumnDescription> columnsOf(const ast::TableSource& source, const Context& context) {
  const std::string database = databaseOf(source.name, context);
  if (!source.function && !source.subquery && database != kSystemDatabase) {
    return requireTable(context, database, source.name.table, Rights::None)->definition().columns;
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
  const Listing& listing = *std::ranges::find(kListings, statement.subject, &Listing::subject);
  ast::Select select = parseSelect(
      fmt::format("SELECT {}{} FROM {}", listing.columns, statement.full ? listing.full_columns : "", listing.from));
  const auto require = [&](ast::ExprPtr condition) {
    select.where = select.where ? ast::makeCall("and", {select.where, condition}) : std::move(condition);
  };
  const auto require_equal = [&](const char* column, const std::string& value) {
    require(ast::makeCall("equals", {ast::makeIdentifier(column), ast::makeLiteral(Value(value))}));
  };
  if (statement.subject == Subject::Tables || !statement.table.empty()) {
    const std::string database = databaseOf({statement.database}, input.context);
    requireVisibleDatabase(input.context, database);
    require_equal("database", database);
  }
  if (!statement.table.empty()) require_equal("table", statement.table);
  if (statement.where) require(statement.where);
  select.limit = statement.limit;
  return prepare(select, input);
}

PreparedStatement prepare(const ast::ShowCreateTable& statement, StatementInput& input) {
  const std::string database = databaseOf(statement.name, input.context);
  if (statement.name.table.empty()) {
    requireVisibleDatabase(input.context, database);
    const std::string text = fmt::format("CREATE DATABASE {}\nENGINE = Atomic", quoteIdentifierIfNeeded(database));
    return answerWith({{"statement", TypeId::String}}, {{Value(text)}});
  }
  if (database == kSystemDatabase) {
    throw Error(ErrorCode::UNKNOWN_TABLE, "No statement creates system.{}: use DESCRIBE", statement.name.table);
  }
  const TablePtr table = requireTable(input.context, database, statement.name.table, Rights::None);
  return answerWith({{"statement", TypeId::String}}, {{Value(createStatement(*table, *input.context.user()))}});
}

PreparedStatement prepare(const ast::Describe& statement, StatementInput& input) {
  Schema schema;
  for (const char* name :
       {"name", "type", "default_type", "default_expression", "comment", "codec_expression", "ttl_expression"}) {
    schema.push_back({name, TypeId::String});
  }
  std::vector<Value::List> rows;
  for (const ColumnDescription& column : columnsOf(statement.source, input.context)) {
    rows.push_back({Value(column.name), Value(column.type.name()), Value(column.kindName()),
                    Value(column.default_expression), Value(column.comment), Value(column.codec), Value("")});
  }
  return answerWith(std::move(schema), std::move(rows));
}

PreparedStatement prepare(const ast::Exists& statement, StatementInput& input) {
  const std::string database = databaseOf(statement.name, input.context);
  const std::string& table = statement.name.table;
  requireRights(*input.context.user(), Rights::None, database);
  const bool is_system_table = database == kSystemDatabase && SystemTableRegistry::instance().tables().contains(table);
  const bool exists = table.empty() ? input.context.catalog().hasDatabase(database)
                                    : is_system_table || findVisibleTable(input.context, database, table);
  return answerWith({{"result", TypeId::UInt8}}, {{Value(exists)}});
}
}  // namespace stoa
