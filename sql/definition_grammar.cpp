// Parses CREATE, DROP and TRUNCATE.
#include "sql/element_grammar.h"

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

/// INDEX may also be the name of a column.
bool startsIndex(const TokenCursor& in) {
  if (!in.at("INDEX") || !in.peekAhead().isName()) return false;
  if (in.peekAhead(2).isAnyOf({",", ")", "DEFAULT", "MATERIALIZED", "ALIAS", "NOT", "NULL", "COMMENT", "CODEC"}))
    return false;
  if (!in.peekAhead(2).is("(")) return !in.peekAhead().isAnyOf({"DEFAULT", "MATERIALIZED", "ALIAS"});
  // Either a type's arguments or an index's expression: TYPE tells.
  TokenCursor ahead = in;
  ahead.take();
  ahead.take();
  bracketedText(ahead);
  return !ahead.peek().isAnyOf({",", ")", "DEFAULT", "MATERIALIZED", "ALIAS", "NOT", "NULL", "COMMENT", "CODEC"});
}

/// These words may be the names of columns too.
void refuseTableElements(TokenCursor& in) {
  if (!in.peekAhead().isName()) return;
  if (in.at("PROJECTION") && in.peekAhead(2).is("(") && startsSelect(in, 3)) in.refuse("PROJECTION");
  if (in.at("CONSTRAINT") && in.peekAhead(2).isAnyOf({"CHECK", "ASSUME"})) in.refuse("CONSTRAINT");
  in.refuseAnyOf({"FOREIGN KEY"});
}

/// `n Nested(a T, b U)` is short for the columns `n.a Array(T)` and `n.b Array(U)`.
void nestedColumns(TokenCursor& in, std::vector<ast::ColumnDefinition>& columns) {
  const std::string prefix = in.expectName("a column name") + '.';
  in.expect("NESTED (");
  do {
    std::string name = prefix + in.expectName("a field's name");
    columns.push_back({std::move(name), fmt::format("Array({})", type(in))});
  } while (in.accept(","));
  in.expect(")");
}

/// After the `(`.
void tableElements(TokenCursor& in, ast::CreateTable& table) {
  std::vector<ast::ExprPtr> key_columns;
  do {
    refuseTableElements(in);
    if (keyClause(in, "PRIMARY KEY", table.primary_key)) continue;
    if (startsIndex(in)) {
      in.take();
      table.indexes.push_back(indexDefinition(in, in.expectName("an index's name")));
      continue;
    }
    if (in.peekAhead().is("NESTED") && in.peekAhead(2).is("(")) {
      nestedColumns(in, table.columns);
      continue;
    }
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
    in.refuseAnyOf({"SAMPLE BY", "CLONE AS"});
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
  table.populate = !in.at("EMPTY AS") || !in.accept("EMPTY");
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

/// `(a, b)`: names without types, for the columns of a view's query.
std::vector<std::string> columnNames(TokenCursor& in) {
  std::vector<std::string> names;
  if (!in.at("(") || !in.peekAhead(2).isAnyOf({",", ")"})) return names;
  in.take();
  do {
    names.push_back(in.expectName("a column name"));
  } while (in.accept(","));
  in.expect(")");
  return names;
}

ast::CreateTable createView(TokenCursor& in, bool or_replace, ast::CreateTable::Kind kind) {
  const bool is_materialized = kind == ast::CreateTable::Kind::MaterializedView;
  ast::CreateTable view{
      .kind = kind, .or_replace = or_replace, .if_not_exists = !or_replace && in.accept("IF NOT EXISTS")};
  view.name = tableName(in);
  refuseCluster(in);
  if (in.at("REFRESH")) in.refuse("A materialized view with REFRESH");
  if (is_materialized && in.accept("TO")) view.to_table = tableName(in);
  std::vector<std::string> names = columnNames(in);
  if (names.empty() && in.accept("(")) tableElements(in, view);
  if (is_materialized && !view.to_table) storageClauses(in, view);
  view.populate = is_materialized && in.accept("POPULATE");
  in.refuseAnyOf({"DEFINER", "SQL SECURITY"});
  if (in.accept("COMMENT")) view.comment = in.expectString("a comment");
  in.expect("AS");
  if (!is_materialized) in.allowOpenParameters();
  view.as_select = subquery(in);
  if (in.accept("COMMENT")) view.comment = in.expectString("a comment");
  if (names.empty()) return view;
  const ast::TableSource renamed{
      .subquery = view.as_select, .alias = view.name.table, .column_names = std::move(names)};
  view.as_select = std::make_shared<const ast::Select>(
      ast::Select{.columns = {ast::makeExpr({.kind = ast::Expr::Kind::Asterisk})}, .from = renamed});
  return view;
}

ast::TableName onTable(TokenCursor& in) {
  in.expect("ON");
  ast::TableName table = tableName(in);
  refuseCluster(in);
  return table;
}

ast::AlterTable createIndex(TokenCursor& in) {
  const bool if_not_exists = in.accept("IF NOT EXISTS");
  std::string name = in.expectName("an index's name");
  return {onTable(in), {ast::AddIndex{if_not_exists, indexDefinition(in, std::move(name))}}};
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

StatementBody create(TokenCursor& in, ast::SettingList& query_settings) {
  const bool or_replace = in.accept("OR REPLACE");
  if (in.accept("TABLE")) return createTable(in, or_replace, query_settings);
  if (in.accept("VIEW")) return createView(in, or_replace, ast::CreateTable::Kind::View);
  if (in.accept("MATERIALIZED VIEW")) return createView(in, or_replace, ast::CreateTable::Kind::MaterializedView);
  if (!or_replace && in.accept("INDEX")) return createIndex(in);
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
  if (in.accept("INDEX")) {
    const ast::DropIndex index{in.accept("IF EXISTS"), in.expectName("an index's name")};
    return ast::AlterTable{onTable(in), {index}};
  }
  const bool only_view = in.accept("VIEW");
  if (!only_view && !in.accept("TABLE")) refuseObject(in, "DROP");
  ast::DropTable table{.if_exists = in.accept("IF EXISTS"), .only_view = only_view};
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
