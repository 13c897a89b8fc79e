// Parses whole statements, each chosen by its first word.
#include "sql/parser.h"
#include <algorithm>
#include "sql/grammar.h"

namespace stoa {
namespace {
using grammar::StatementBody;

ast::SelectPtr ownSelect(TokenCursor& in, ast::SettingList& query_settings) {
  return std::make_shared<const ast::Select>(grammar::outermostSelect(in, query_settings));
}

StatementBody insert(TokenCursor& in, ast::SettingList& query_settings) {
  in.expect("INTO");
  if (in.at("TABLE") && in.peekAhead().isName() && !in.peekAhead().isAnyOf({"VALUES", "FORMAT", "SELECT"})) in.take();
  if (in.at("FUNCTION") && in.peekAhead(2).is("(")) in.refuse("INSERT INTO FUNCTION");
  ast::Insert insert{.table = grammar::tableName(in)};
  if (!in.accept("( * )") && !grammar::startsSelect(in, 1) && in.accept("(")) {
    do {
      if (in.at("*")) in.refuse("* with EXCEPT among an INSERT's columns");
      insert.columns.push_back(in.expectName("a column name"));
      while (in.accept(".")) insert.columns.back() += '.' + in.expectName("a field's name");
    } while (in.accept(","));
    in.expect(")");
  }
  in.refuseAnyOf({"FROM INFILE"});
  if (in.accept("SETTINGS")) grammar::settingList(in, query_settings);
  if (in.accept("VALUES")) {
    insert.format = "Values";
  } else if (in.accept("FORMAT")) {
    insert.format = in.expectName("a format");
  } else if (grammar::startsSelect(in) || in.at("(")) {
    insert.select = ownSelect(in, query_settings);
  } else {
    in.fail("VALUES, FORMAT or SELECT");
  }
  return insert;
}

StatementBody describe(TokenCursor& in, ast::SettingList& query_settings) {
  if (in.peekAhead().isName() || in.peekAhead().isAnyOf({"(", "{"})) in.accept("TABLE");
  if (grammar::startsSelect(in)) return ast::Describe{{.subquery = ownSelect(in, query_settings)}};
  return ast::Describe{grammar::tableSource(in)};
}

StatementBody exists(TokenCursor& in, ast::SettingList& /*query_settings*/) {
  if (in.accept("DATABASE")) return ast::Exists{{.database = in.expectName("a database name")}};
  if (in.peek().isAnyOf({"VIEW", "DICTIONARY", "TEMPORARY"})) in.refuse("EXISTS " + grammar::takeKeyword(in));
  in.accept("TABLE");
  return ast::Exists{grammar::tableName(in)};
}

StatementBody explain(TokenCursor& in, ast::SettingList& query_settings) {
  if (in.accept("RETENTION")) return ast::ExplainRetention{grammar::tableName(in)};
  ast::Explain explain;
  if (in.accept("AST")) {
    explain.kind = ast::Explain::Kind::Ast;
  } else if (in.accept("SYNTAX")) {
    explain.kind = ast::Explain::Kind::Syntax;
  } else if (in.accept("PIPELINE")) {
    explain.kind = ast::Explain::Kind::Pipeline;
  } else if (in.accept("ANALYZE")) {
    explain.kind = ast::Explain::Kind::Analyze;
  } else {
    in.accept("PLAN");
  }
  if (in.peekAhead().is("=")) grammar::settingList(in, explain.options);
  if (in.at("QUERY TREE")) in.refuse("EXPLAIN QUERY TREE");
  if (in.peek().isAnyOf({"ESTIMATE", "INSERT", "CREATE", "ALTER", "DROP", "TABLE"})) {
    in.refuse("EXPLAIN " + grammar::takeKeyword(in));
  }
  explain.select = ownSelect(in, query_settings);
  return explain;
}

StatementBody set(TokenCursor& in, ast::SettingList& /*query_settings*/) {
  if (!in.peekAhead().is("=") && in.peek().isAnyOf({"ROLE", "DEFAULT", "TRANSACTION", "TIME"})) {
    in.refuse("SET " + grammar::takeKeyword(in));
  }
  ast::Set set;
  grammar::settingList(in, set.settings);
  return set;
}

StatementBody use(TokenCursor& in, ast::SettingList& /*query_settings*/) {
  if (in.peekAhead().isName()) in.accept("DATABASE");
  return ast::Use{in.expectName("a database name")};
}

StatementBody kill(TokenCursor& in, ast::SettingList& /*query_settings*/) {
  if (in.peek().isAnyOf({"MUTATION", "TRANSACTION"})) in.refuse("KILL " + grammar::takeKeyword(in));
  in.expect("QUERY");
  in.refuseAnyOf({"ON CLUSTER"});
  in.expect("WHERE");
  ast::KillQuery kill{.where = grammar::expression(in)};
  if (in.accept("SYNC")) {
    kill.mode = ast::KillQuery::Mode::Sync;
  } else if (in.accept("TEST")) {
    kill.mode = ast::KillQuery::Mode::Test;
  } else {
    in.accept("ASYNC");
  }
  return kill;
}

StatementBody system(TokenCursor& in, ast::SettingList& /*query_settings*/) {
  ast::System system;
  bool takes_targets = false;
  while (!takes_targets && in.peek().kind == Token::Kind::Word && !in.peek().isAnyOf({"FORMAT", "SETTINGS", "ON"})) {
    takes_targets = in.peek().isAnyOf({"LOGS", "MERGES", "MOVES", "FETCHES", "REPLICA", "DICTIONARY", "RETENTION"});
    system.command += (system.command.empty() ? "" : " ") + grammar::takeKeyword(in);
  }
  if (system.command.empty()) in.fail("a command, such as FLUSH LOGS");
  in.refuseAnyOf({"ON CLUSTER"});
  if (in.peek().isName() && !in.peek().isAnyOf({"FORMAT", "SETTINGS"})) {
    do {
      system.targets.push_back(grammar::tableName(in));
    } while (in.accept(","));
  }
  return system;
}

struct StatementRule {
  std::string_view first_word;
  bool writes;
  /// Begins after the first word. Null for a statement that Stoa lacks.
  StatementBody (*parse)(TokenCursor&, ast::SettingList& query_settings) = nullptr;
};

constexpr StatementRule kStatementRules[] = {
    {"INSERT", true, insert},
    {"CREATE", true, grammar::create},
    {"DROP", true, grammar::drop},
    {"TRUNCATE", true, grammar::truncate},
    {"KILL", true, kill},
    {"SYSTEM", true, system},
    {"SHOW", false, grammar::show},
    {"DESCRIBE", false, describe},
    {"DESC", false, describe},
    {"EXISTS", false, exists},
    {"EXPLAIN", false, explain},
    {"SET", false, set},
    {"USE", false, use},
    {"ALTER", true, grammar::alter},
    {"RENAME", true, grammar::rename},
    {"EXCHANGE", true, grammar::exchange},
    {"REPLACE", true},
    {"OPTIMIZE", true, grammar::optimize},
    {"DELETE", true, grammar::deleteFrom},
    {"UPDATE", true, grammar::updateSet},
    {"ATTACH", true},
    {"DETACH", true},
    {"UNDROP", true},
    {"GRANT", true},
    {"REVOKE", true},
    {"MOVE", true},
    {"BACKUP", true, grammar::backup},
    {"RESTORE", true, grammar::restore},
    {"CHECK", false, grammar::check},
    {"WATCH", false},
    {"BEGIN", false},
    {"COMMIT", false},
    {"ROLLBACK", false},
};

void finishStatement(TokenCursor& in, ast::Statement& statement) {
  in.refuseAnyOf({"INTO OUTFILE"});
  if (in.accept("SETTINGS")) grammar::settingList(in, statement.settings);
  if (in.accept("FORMAT")) statement.output_format = in.expectName("a format");
  if (in.accept("SETTINGS")) grammar::settingList(in, statement.settings);
  const bool closed = in.at(";");
  while (in.at(";")) in.take();
  if (closed && in.peek().kind != Token::Kind::End) in.fail("the end of the query: send one statement at a time");
  in.expectEnd();
}

/// The data's own first line may begin with blanks, so nothing after the line break is skipped.
size_t skipToData(std::string_view text, size_t offset) {
  offset = std::min(text.find_first_not_of(" \t\f", offset), text.size());
  if (text.substr(offset).starts_with('\r')) ++offset;
  if (text.substr(offset).starts_with('\n')) ++offset;
  return offset;
}

ParsedStatement parseByRule(const StatementRule& rule, TokenCursor& in, std::string_view text) {
  if (rule.parse == nullptr) in.refuse(std::string(rule.first_word));
  ParsedStatement parsed;
  parsed.statement.body = rule.parse(in, parsed.statement.settings);
  if (const auto* insert = std::get_if<ast::Insert>(&parsed.statement.body); insert != nullptr && !insert->select) {
    if (text.substr(in.consumed()).starts_with(';')) {
      in.fail("the INSERT's data. Leave out the semicolon, which would be read as part of it");
    }
    parsed.data_offset = skipToData(text, in.consumed());
  } else {
    finishStatement(in, parsed.statement);
  }
  return parsed;
}

template <class Rule>
auto parseWhole(std::string_view text, const ParseOptions& options, Rule rule) {
  TokenCursor in(text, options);
  auto result = rule(in);
  in.expectEnd();
  return result;
}
}  // namespace

ParsedStatement parseStatement(std::string_view text, const ParseOptions& options) {
  TokenCursor in(text, options);
  if (in.peek().isAnyOf({"SELECT", "WITH", "FROM", "("})) {
    ParsedStatement parsed;
    parsed.statement.body = grammar::outermostSelect(in, parsed.statement.settings);
    finishStatement(in, parsed.statement);
    return parsed;
  }
  for (const StatementRule& rule : kStatementRules) {
    if (!in.accept(rule.first_word)) continue;
    try {
      return parseByRule(rule, in, text);
    } catch (const Error& error) {
      if (error.code() != ErrorCode::NOT_IMPLEMENTED) throw;
      return {.statement = {.body = ast::Unsupported{in.refusedFeature(), rule.writes}}};
    }
  }
  in.fail("a statement, such as SELECT, INSERT or CREATE");
}

ast::ExprPtr parseExpression(std::string_view text, const ParseOptions& options) {
  return parseWhole(text, options, [](TokenCursor& in) { return grammar::aliasedExpression(in); });
}

ast::TableName parseTableName(std::string_view text) { return parseWhole(text, {}, grammar::tableName); }

std::vector<ast::ColumnDefinition> parseColumnDefinitions(std::string_view text) {
  return parseWhole(text, {}, [](TokenCursor& in) {
    std::vector<ast::ColumnDefinition> columns;
    do {
      columns.push_back(grammar::columnDefinition(in));
    } while (in.accept(","));
    return columns;
  });
}
}  // namespace stoa
