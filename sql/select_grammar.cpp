// Parses SELECT and its clauses.
#include <utility>
#include "sql/grammar.h"

namespace stoa::grammar {
namespace {
using ast::ExprPtr;
using ast::Select;

void withClause(TokenCursor& in, Select& query) {
  if (in.at("RECURSIVE") && in.peekAhead(2).is("AS")) in.refuse("WITH RECURSIVE");
  do {
    const bool names_subquery = in.peek().isName() && in.peekAhead().is("AS") && in.peekAhead(2).is("(");
    if (!names_subquery) {
      query.with_aliases.push_back(aliasedExpression(in));
      continue;
    }
    std::string name = in.expectName("a name");
    in.expect("AS (");
    query.with_subqueries.push_back({std::move(name), subquery(in)});
    in.expect(")");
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
  if (in.at("DISTINCT ON (")) in.refuse("DISTINCT ON");
  if (in.peek().isAnyOf({"DISTINCT", "ALL"}) && !in.peekAhead().isAnyOf({",", "FROM", "AS"})) {
    query.distinct = in.take().is("DISTINCT");
  }
  if (in.at("TOP") && in.peekAhead().kind == Token::Kind::Number) {
    in.take();
    query.limit = operand(in);
  }
  if (startsFromClause(in)) in.fail("an expression");
  do {
    query.columns.push_back(aliasedExpression(in, BareAlias::Allowed));
  } while (in.accept(",") && !startsFromClause(in) && in.peek().kind != Token::Kind::End && !in.at(";"));
}

void groupByClause(TokenCursor& in, Select& query) {
  in.refuseAnyOf({"GROUPING SETS"});
  if (in.at("ROLLUP (") || in.at("CUBE (")) in.refuse(takeKeyword(in));
  query.group_by_all = in.accept("ALL");
  if (query.group_by_all) return;
  do {
    query.group_by.push_back(aliasedExpression(in));
  } while (in.accept(","));
}

void orderByClause(TokenCursor& in, Select& query) {
  if (!in.peekAhead().is(",") && in.accept("ALL")) {
    query.order_by.push_back(orderKey(in, nullptr));
    return;
  }
  do {
    query.order_by.push_back(orderKey(in, aliasedExpression(in)));
  } while (in.accept(","));
}

bool acceptRows(TokenCursor& in) { return in.accept("ROW") || in.accept("ROWS"); }

void limitClauses(TokenCursor& in, Select& query) {
  if (!query.limit && in.accept("LIMIT")) {
    query.limit = expression(in);
    if (in.accept(",")) query.offset = std::exchange(query.limit, expression(in));
  }
  if (!query.offset && in.accept("OFFSET")) {
    query.offset = expression(in);
    acceptRows(in);
  }
  if (!query.limit && (in.accept("FETCH FIRST") || in.accept("FETCH NEXT"))) {
    query.limit = expression(in);
    if (!acceptRows(in)) in.fail("ROWS");
    if (!in.at("WITH TIES")) in.expect("ONLY");
  }
  if (query.limit && in.at("BY")) in.refuse("LIMIT BY");
  in.refuseAnyOf({"WITH TIES"});
}

void clauses(TokenCursor& in, Select& query) {
  if (in.accept("WITH")) withClause(in, query);
  if (in.accept("FROM")) fromClause(in, query);
  selectClause(in, query);
  if (!query.from && in.accept("FROM")) fromClause(in, query);
  if (in.accept("PREWHERE")) query.prewhere = aliasedExpression(in);
  if (in.accept("WHERE")) query.where = aliasedExpression(in);
  if (in.accept("GROUP BY")) groupByClause(in, query);
  in.refuseAnyOf({"WITH ROLLUP", "WITH CUBE", "WITH TOTALS"});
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

Value settingValue(TokenCursor& in) {
  if (std::optional<Value> value = number(in)) return std::move(*value);
  if (in.peek().kind == Token::Kind::String) return Value(in.expectString("a value"));
  if (in.peek().isAnyOf({"TRUE", "FALSE"})) return Value(in.take().is("TRUE"));
  if (in.accept("DEFAULT")) return {};
  return Value(in.expectName("a setting's value"));
}
}  // namespace

ast::OrderKey orderKey(TokenCursor& in, ExprPtr key) {
  const bool descending = in.accept("DESC") || in.accept("DESCENDING");
  if (!descending && !in.accept("ASC")) in.accept("ASCENDING");
  const bool nulls_first = in.accept("NULLS FIRST");
  if (!nulls_first) in.accept("NULLS LAST");
  in.refuseAnyOf({"COLLATE", "WITH FILL", "INTERPOLATE"});
  return {std::move(key), descending, nulls_first};
}

bool startsSelect(const TokenCursor& in, size_t distance) {
  return in.peekAhead(distance).isAnyOf({"SELECT", "WITH"}) || (distance == 0 && startsFromClause(in));
}

Select select(TokenCursor& in) {
  const TokenCursor::Nesting nesting(in);
  Select query;
  if (in.accept("(")) {
    query = select(in);
    in.expect(")");
  } else {
    clauses(in, query);
  }
  in.refuseAnyOf({"UNION", "INTERSECT", "EXCEPT"});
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
