// Parses SELECT and its clauses.
#include <utility>
#include "common/text/escaping.h"
#include "sql/grammar.h"
#include "sql/query_parameters.h"

namespace stoa::grammar {
namespace {
using ast::ExprPtr;
using ast::Select;

/// `name AS (` or `name (a, b) AS (`.
bool atNamedSubquery(const TokenCursor& in) {
  constexpr size_t kMaxLookahead = 200;
  size_t end = 1;
  if (in.peekAhead().is("(")) {
    do {
      end += 2;
    } while (end < kMaxLookahead && in.peekAhead(end).is(","));
    if (!in.peekAhead(end++).is(")")) return false;
  }
  if (!in.peek().isName() || !in.peekAhead(end).is("AS")) return false;
  return in.peekAhead(end + (in.peekAhead(end + 1).is("MATERIALIZED") ? 2 : 1)).is("(");
}

/// A list of column names becomes `SELECT * FROM (query) AS name (columns)`.
Select::NamedSubquery namedSubquery(TokenCursor& in, bool recursive) {
  ast::TableSource source{.alias = in.expectName("a name")};
  if (in.accept("(")) {
    do {
      source.column_names.push_back(in.expectName("a column name"));
    } while (in.accept(","));
    in.expect(")");
  }
  in.expect("AS");
  in.accept("MATERIALIZED");
  in.expect("(");
  source.subquery = subquery(in);
  in.expect(")");
  if (source.column_names.empty()) return {source.alias, source.subquery, recursive};
  Select renamed{.columns = {ast::makeExpr({.kind = ast::Expr::Kind::Asterisk})}, .from = source};
  renamed.extent.addChild(source.subquery->extent);
  return {source.alias, std::make_shared<const Select>(std::move(renamed)), recursive};
}

void withClause(TokenCursor& in, Select& query) {
  const bool recursive = in.peekAhead().isName() && !in.peekAhead().is("AS") && in.accept("RECURSIVE");
  do {
    if (atNamedSubquery(in)) {
      query.with_subqueries.push_back(namedSubquery(in, recursive));
    } else {
      query.with_aliases.push_back(aliasedExpression(in));
    }
  } while (in.accept(",") && !in.at("SELECT"));
}

/// A column may be named `from`.
bool startsFromClause(const TokenCursor& in) {
  if (!in.at("FROM")) return false;
  const Token next = in.peekAhead();
  return next.isAnyOf({"(", "{"}) || (next.isName() && !next.isAnyOf({"FROM", "AS", "IN", "IS", "AND", "OR", "LIKE"}));
}

void selectClause(TokenCursor& in, Select& query) {
  in.expect("SELECT");
  if (in.accept("DISTINCT ON (")) {
    if (in.at(")")) in.fail("an expression");
    query.limit_by = {.limit = ast::makeLiteral(Value(1U)), .keys = listUntil(in, ")")};
  } else if (in.peek().isAnyOf({"DISTINCT", "ALL"}) && !in.peekAhead().isAnyOf({",", "FROM", "AS"})) {
    query.distinct = in.take().is("DISTINCT");
  }
  if (in.at("TOP") && in.peekAhead().kind == Token::Kind::Number) {
    in.take();
    query.limit = operand(in);
    query.with_ties = in.accept("WITH TIES");
  }
  if (startsFromClause(in)) in.fail("an expression");
  do {
    query.columns.push_back(aliasedExpression(in, BareAlias::Allowed));
  } while (in.accept(",") && !startsFromClause(in) && in.peek().kind != Token::Kind::End && !in.at(";"));
}

void groupByKeys(TokenCursor& in, Select& query) {
  if (in.accept("ROLLUP (")) {
    query.grouping = Select::Grouping::Rollup;
  } else if (in.accept("CUBE (")) {
    query.grouping = Select::Grouping::Cube;
  } else if (in.accept("GROUPING SETS (")) {
    query.grouping = Select::Grouping::Sets;
  } else if (in.accept("ALL")) {
    query.group_by_all = true;
    return;
  }
  do {
    if (in.at("ROLLUP (") || in.at("CUBE (") || in.at("GROUPING SETS"))
      in.refuse(takeKeyword(in) + " among other keys");
    query.group_by.push_back(aliasedExpression(in));
  } while (in.accept(","));
  if (query.grouping != Select::Grouping::Plain) in.expect(")");
}

void groupByClause(TokenCursor& in, Select& query) {
  if (in.accept("GROUP BY")) groupByKeys(in, query);
  query.with_totals = in.accept("WITH TOTALS");
  if (query.grouping == Select::Grouping::Plain) {
    if (in.accept("WITH ROLLUP")) {
      query.grouping = Select::Grouping::Rollup;
    } else if (in.accept("WITH CUBE")) {
      query.grouping = Select::Grouping::Cube;
    }
  }
  if (!query.with_totals) query.with_totals = in.accept("WITH TOTALS");
}

void clauses(TokenCursor& in, Select& query) {
  if (in.accept("WITH")) withClause(in, query);
  if (in.at("INSERT INTO")) in.refuse("WITH before INSERT, rather than before its SELECT,");
  if (in.accept("FROM")) fromClause(in, query);
  selectClause(in, query);
  if (!query.from && in.accept("FROM")) fromClause(in, query);
  if (in.accept("PREWHERE")) query.prewhere = aliasedExpression(in);
  if (in.accept("WHERE")) query.where = aliasedExpression(in);
  groupByClause(in, query);
  if (in.accept("HAVING")) query.having = aliasedExpression(in);
  windowClauses(in, query);
  if (in.accept("ORDER BY")) orderByClause(in, query);
  limitClauses(in, query);
  if (in.accept("SETTINGS")) settingList(in, query.settings);

  for (const ExprPtr& child : query.expressions()) query.extent.addChild(child->extent);
  for (const Select::NamedSubquery& named : query.with_subqueries) query.extent.addChild(named.query->extent);
  if (query.from && query.from->subquery) query.extent.addChild(query.from->subquery->extent);
  in.checkExtent(query.extent);
}

/// From strings to strings, after the `{`. It is kept as text.
std::string mapText(TokenCursor& in) {
  std::string text;
  while (!in.accept("}")) {
    if (!text.empty()) in.expect(",");
    text += (text.empty() ? "" : ",") + quoteString(in.expectString("a string"));
    in.expect(":");
    text += ':' + quoteString(in.expectString("a string"));
  }
  return '{' + text + '}';
}

Value settingValue(TokenCursor& in) {
  if (!in.peekAhead().isName() && in.accept("{")) return Value(mapText(in));
  if (in.at("{")) return Value(settingParameter(in));
  if (std::optional<Value> value = number(in)) return std::move(*value);
  if (in.peek().kind == Token::Kind::String) return Value(in.expectString("a value"));
  if (in.peek().isAnyOf({"TRUE", "FALSE"})) return Value(in.take().is("TRUE"));
  if (in.accept("DEFAULT")) return {};
  return Value(in.expectName("a setting's value"));
}
}  // namespace

bool startsSelect(const TokenCursor& in, size_t distance) {
  return in.peekAhead(distance).isAnyOf({"SELECT", "WITH"}) || (distance == 0 && startsFromClause(in));
}

Select selectOperand(TokenCursor& in) {
  const TokenCursor::Nesting nesting(in);
  Select query;
  if (in.accept("(")) {
    query = select(in);
    in.expect(")");
  } else {
    clauses(in, query);
  }
  return query;
}

Select select(TokenCursor& in) {
  Select query = setOperations(in, selectOperand(in));
  if (query.set_operation && in.accept("SETTINGS")) settingList(in, query.settings);
  return query;
}

ast::SelectPtr subquery(TokenCursor& in) { return std::make_shared<const Select>(select(in)); }

Select outermostSelect(TokenCursor& in, ast::SettingList& query_settings) {
  Select query = select(in);
  query_settings.insert(query_settings.end(), query.settings.begin(), query.settings.end());
  query.settings.clear();
  return query;
}

void settingList(TokenCursor& in, ast::SettingList& settings) {
  do {
    std::string name = in.expectName("a setting's name");
    in.expect("=");
    settings.push_back({std::move(name), settingValue(in)});
  } while (in.accept(","));
}
}  // namespace stoa::grammar
