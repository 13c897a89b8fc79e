// Parses CREATE, DROP and TRUNCATE.
#include "sql/grammar.h"

namespace stoa::grammar {
namespace {
void refuseCluster(TokenCursor& in) { in.refuseAnyOf({"ON CLUSTER", "UUID"}); }

/// Returns whether the phrase came next.
bool keyClause(TokenCursor& in, std::string_view phrase, ast::ExprPtr& key) {
  if (!in.at(phrase)) return false;
  if (key) in.fail(fmt::format("only one {}", phrase));
  in.expect(phrase);
  key = expression(in);
  if (in.at("DESC")) in.refuse("A descending sorting key");
  in.accept("ASC");
  return true;
}

/// These words may also be the names of columns.
void refuseTableElements(TokenCursor& in) {
  if (!in.peekAhead().isName()) return;
  const bool is_index = in.at("INDEX") && !in.peekAhead(2).isAnyOf({",", ")", "DEFAULT", "NOT", "NULL", "COMMENT"}) &&
                        !(in.peekAhead(2).is("(") && in.peekAhead().isAnyOf({"NULLABLE", "ARRAY", "LOWCARDINALITY"}));
  if (is_index) in.refuse("A data skipping INDEX");
  if (in.at("PROJECTION") && in.peekAhead(2).is("(") && startsSelect(in, 3)) in.refuse("PROJECTION");
  if (in.at("CONSTRAINT") && in.peekAhead(2).isAnyOf({"CHECK", "ASSUME"})) in.refuse("CONSTRAINT");
  in.refuseAnyOf({"FOREIGN KEY"});
}

/// After the `(`.
void tableElements(TokenCursor& in, ast::CreateTable& table) {
  std::vector<ast::ExprPtr> key_columns;
  do {
    refuseTableElements(in);
    if (keyClause(in, "PRIMARY KEY", table.primary_key)) continue;
    table.columns.push_back(columnDefinition(in));
    if (in.accept("PRIMARY KEY")) key_columns.push_back(ast::makeIdentifier(table.columns.back().name));
  } while (in.accept(",") && !in.at(")"));
  if (!key_columns.empty()) {
    if (table.primary_key) in.fail("only one PRIMARY KEY");
    table.primary_key = key_columns.size() == 1 ? key_columns[0] : makeOperator("tuple", std::move(key_columns));
  }
  if (!in.accept(")")) in.fail("',' or ')'");
}

std::string engineName(TokenCursor& in) {
  if (!in.accept("ENGINE")) return {};
  in.accept("=");
  return in.expectName("an engine");
}

void storageClauses(TokenCursor& in, ast::CreateTable& table) {
  table.engine = engineName(in);
  if (!table.engine.empty() && in.accept("(")) table.engine_arguments = listUntil(in, ")");
  while (true) {
    in.refuseAnyOf({"SAMPLE BY", "EMPTY AS", "CLONE AS"});
    if (in.accept("SETTINGS")) {
      settingList(in, table.table_settings);
    } else if (!table.ttl && in.accept("TTL")) {
      table.ttl = ttl(in);
    } else if (in.accept("RETENTION")) {
      table.retention.push_back(retentionRule(in));
    } else if (in.accept("COMMENT")) {
      table.comment = in.expectString("a comment");
    } else if (!keyClause(in, "PARTITION BY", table.partition_by) && !keyClause(in, "ORDER BY", table.order_by) &&
               !keyClause(in, "PRIMARY KEY", table.primary_key)) {
      return;
    }
  }
}

ast::CreateTable createTable(TokenCursor& in, bool or_replace, ast::SettingList& query_settings) {
  ast::CreateTable table{.or_replace = or_replace, .if_not_exists = !or_replace && in.accept("IF NOT EXISTS")};
  table.name = tableName(in);
  refuseCluster(in);
  if (in.accept("(")) {
    tableElements(in, table);
  } else if (in.at("AS") && !startsSelect(in, 1) && !in.peekAhead().is("(")) {
    in.take();
    table.as_table = tableName(in);
    if (in.at("(")) in.refuse("CREATE TABLE ... AS a table function");
  }
  storageClauses(in, table);
  if (!table.as_table && in.accept("AS")) {
    table.as_select = std::make_shared<const ast::Select>(outermostSelect(in, query_settings));
    if (in.accept("COMMENT")) table.comment = in.expectString("a comment");
  }
  if (table.columns.empty() && !table.as_table && !table.as_select) in.fail("a list of columns, or AS");
  return table;
}

ast::CreateDatabase createDatabase(TokenCursor& in) {
  ast::CreateDatabase database{.if_not_exists = in.accept("IF NOT EXISTS")};
  database.name = in.expectName("a database name");
  refuseCluster(in);
  database.engine = engineName(in);
  in.accept("( )");
  if (in.at("COMMENT")) in.refuse("A database's COMMENT");
  if (in.at("(")) in.refuse("A database engine with arguments");
  return database;
}

/// A drop is always complete when it is acknowledged, so asking for that changes nothing.
void dropOptions(TokenCursor& in) {
  refuseCluster(in);
  if (!in.accept("SYNC")) in.accept("NO DELAY");
}

/// Returns whether NULL or NOT NULL came next.
bool nullability(TokenCursor& in, ast::ColumnDefinition& column) {
  if (!in.peek().isAnyOf({"NULL", "NOT"})) return false;
  if (column.type.empty() || column.type.starts_with("Nullable(")) in.fail("no NULL or NOT NULL with this type");
  if (!in.accept("NOT NULL")) {
    in.expect("NULL");
    column.type = fmt::format("Nullable({})", column.type);
  }
  return true;
}
}  // namespace

void refuseObject(TokenCursor& in, std::string_view verb) {
  for (const std::string_view object :
       {"DATABASE", "VIEW", "MATERIALIZED VIEW", "LIVE VIEW", "WINDOW VIEW", "TEMPORARY TABLE", "DICTIONARY",
        "FUNCTION", "INDEX", "USER", "ROLE", "QUOTA", "ROW POLICY", "POLICY", "SETTINGS PROFILE", "PROFILE",
        "NAMED COLLECTION", "WORKLOAD", "RESOURCE"}) {
    if (in.at(object)) in.refuse(fmt::format("{} {}", verb, object));
  }
  in.fail("TABLE or DATABASE");
}

ast::ColumnDefinition columnDefinition(TokenCursor& in) {
  ast::ColumnDefinition column{.name = in.expectName("a column name")};
  if (!in.peek().isAnyOf({"DEFAULT", "MATERIALIZED", "ALIAS", "EPHEMERAL"})) column.type = type(in);
  const bool has_nullability = nullability(in, column);
  if (in.peek().isAnyOf({"MATERIALIZED", "ALIAS", "EPHEMERAL"})) in.refuse("The column kind " + takeKeyword(in));
  if (in.accept("DEFAULT")) column.default_value = expression(in);
  if (!has_nullability) nullability(in, column);
  if (in.accept("COMMENT")) column.comment = in.expectString("a comment");
  if (in.at("CODEC (")) {
    in.take();
    const std::string text = bracketedText(in);
    column.codec = text.substr(1, text.size() - 2);
  }
  if (in.at("TTL")) in.refuse("A column's TTL");
  if (in.at("SETTINGS (")) in.refuse("A column's SETTINGS");
  in.refuseAnyOf({"STATISTICS", "COLLATE", "AUTO_INCREMENT"});
  return column;
}

StatementBody create(TokenCursor& in, ast::SettingList& query_settings) {
  const bool or_replace = in.accept("OR REPLACE");
  if (in.accept("TABLE")) return createTable(in, or_replace, query_settings);
  if (!or_replace && in.accept("DATABASE")) return createDatabase(in);
  refuseObject(in, "CREATE");
}

StatementBody drop(TokenCursor& in, ast::SettingList& /*query_settings*/) {
  if (in.accept("DATABASE")) {
    ast::DropDatabase database{.if_exists = in.accept("IF EXISTS")};
    database.name = in.expectName("a database name");
    dropOptions(in);
    return database;
  }
  if (!in.accept("TABLE")) refuseObject(in, "DROP");
  ast::DropTable table{.if_exists = in.accept("IF EXISTS")};
  in.refuseAnyOf({"IF EMPTY"});
  table.name = tableName(in);
  if (in.at(",")) in.refuse("DROP of several tables at once");
  dropOptions(in);
  return table;
}

StatementBody truncate(TokenCursor& in, ast::SettingList& /*query_settings*/) {
  if (in.at("DATABASE") || in.at("ALL TABLES")) in.refuse("TRUNCATE of a database");
  in.accept("TABLE");
  ast::Truncate table{.if_exists = in.accept("IF EXISTS")};
  table.name = tableName(in);
  dropOptions(in);
  return table;
}
}  // namespace stoa::grammar
