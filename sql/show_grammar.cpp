// Parses SHOW.
#include "sql/grammar.h"

namespace stoa::grammar {
namespace {
using Subject = ast::Show::Subject;

constexpr std::pair<std::string_view, Subject> kSubjects[] = {{"DATABASES", Subject::Databases},
                                                              {"TABLES", Subject::Tables},
                                                              {"PROCESSLIST", Subject::Processlist},
                                                              {"COLUMNS", Subject::Columns},
                                                              {"FIELDS", Subject::Columns},
                                                              {"INDEX", Subject::Indexes},
                                                              {"INDEXES", Subject::Indexes},
                                                              {"INDICES", Subject::Indexes},
                                                              {"KEYS", Subject::Indexes},
                                                              {"ENGINES", Subject::Engines},
                                                              {"FUNCTIONS", Subject::Functions},
                                                              {"SETTINGS", Subject::Settings},
                                                              {"CHANGED SETTINGS", Subject::ChangedSettings},
                                                              {"GRANTS", Subject::Grants},
                                                              {"USERS", Subject::Users}};

Subject subject(TokenCursor& in) {
  for (const auto& [phrase, subject] : kSubjects) {
    if (in.accept(phrase)) return subject;
  }
  if (in.peek().kind != Token::Kind::Word) in.fail("DATABASES, TABLES, COLUMNS, CREATE TABLE or PROCESSLIST");
  in.refuse("SHOW " + takeKeyword(in));
}

ast::ExprPtr condition(TokenCursor& in) {
  if (in.accept("WHERE")) return expression(in);
  for (const Operator& op : kOperators) {
    if (!op.phrase.ends_with("LIKE") || !in.accept(op.phrase)) continue;
    return makeOperator(op.function,
                        {ast::makeIdentifier("name"), ast::makeLiteral(Value(in.expectString("a pattern")))});
  }
  return nullptr;
}

ast::ShowCreateTable showCreate(TokenCursor& in) {
  if (in.peekAhead().isName()) {
    if (in.accept("DATABASE")) return {{.database = in.expectName("a database name")}};
    if (in.peek().isAnyOf({"DICTIONARY", "USER", "ROLE"})) in.refuse("SHOW CREATE " + takeKeyword(in));
    if (in.accept("VIEW")) return {tableName(in)};
  }
  in.accept("TABLE");
  return {tableName(in)};
}
}  // namespace

StatementBody show(TokenCursor& in, ast::SettingList& /*query_settings*/) {
  if (in.accept("CREATE")) return showCreate(in);
  const bool full = in.accept("FULL");
  const bool temporary = in.at("TEMPORARY TABLES") && in.accept("TEMPORARY");
  ast::Show show{.subject = subject(in), .full = full};
  const auto accept_from = [&] { return in.accept("FROM") || in.accept("IN"); };
  if (show.subject == Subject::Columns || show.subject == Subject::Indexes) {
    if (!accept_from()) in.fail("FROM");
    ast::TableName table = tableName(in);
    show.database = std::move(table.database);
    show.table = std::move(table.table);
  }
  if ((show.subject == Subject::Tables || !show.table.empty()) && accept_from()) {
    show.database = in.expectName("a database name");
  }
  show.where = condition(in);
  if (temporary) show.where = ast::makeLiteral(Value(false));  // No table can be temporary.
  if (in.accept("LIMIT")) show.limit = expression(in);
  return show;
}
}  // namespace stoa::grammar
