// Parses a FROM clause: its tables and their joins.
#include <utility>
#include "sql/grammar.h"

namespace stoa::grammar {
namespace {
using Kind = ast::Join::Kind;
using Strictness = ast::Join::Strictness;

void aliasAndModifiers(TokenCursor& in, ast::TableSource& source) {
  source.alias = alias(in, BareAlias::Allowed);
  if (!source.alias.empty() && in.accept("(")) {
    do {
      source.column_names.push_back(in.expectName("a column's name"));
    } while (in.accept(","));
    in.expect(")");
  }
  source.final = in.accept("FINAL");
  in.refuseAnyOf({"SAMPLE"});
}

ast::TableSource aliasedSource(TokenCursor& in) {
  if (in.at("LATERAL (")) in.refuse("LATERAL");
  ast::TableSource source = tableSource(in);
  aliasAndModifiers(in, source);
  return source;
}

Strictness strictness(TokenCursor& in) {
  if (in.accept("ALL")) return Strictness::All;
  if (in.accept("ANY")) return Strictness::Any;
  if (in.accept("SEMI")) return Strictness::Semi;
  if (in.accept("ANTI") || in.accept("ONLY")) return Strictness::Anti;
  return in.accept("ASOF") ? Strictness::Asof : Strictness::Unspecified;
}

std::optional<Kind> kind(TokenCursor& in) {
  in.refuseAnyOf({"PASTE JOIN"});
  if (in.accept("INNER")) return Kind::Inner;
  if (in.accept("CROSS")) return Kind::Cross;
  if (in.accept("LEFT")) return Kind::Left;
  if (in.accept("RIGHT")) return Kind::Right;
  return in.accept("FULL") ? std::optional(Kind::Full) : std::nullopt;
}

/// Up to and with JOIN. The strictness may stand before or after the kind.
void joinWords(TokenCursor& in, ast::Join& join) {
  in.accept("GLOBAL");
  join.natural = in.accept("NATURAL");
  join.strictness = strictness(in);
  const std::optional<Kind> written = kind(in);
  const bool is_outer = written == Kind::Left || written == Kind::Right || written == Kind::Full;
  const bool said_outer = is_outer && in.accept("OUTER");
  if (join.strictness == Strictness::Unspecified) join.strictness = strictness(in);
  if (is_outer && !said_outer) in.accept("OUTER");
  const bool is_one_sided = join.strictness == Strictness::Semi || join.strictness == Strictness::Anti;
  join.kind = written.value_or(is_one_sided ? Kind::Left : Kind::Inner);
  if (is_one_sided && join.kind != Kind::Left && join.kind != Kind::Right) in.fail("LEFT or RIGHT with SEMI and ANTI");
  if (join.kind == Kind::Cross && (join.natural || join.strictness != Strictness::Unspecified)) {
    in.fail("no other word with CROSS JOIN");
  }
  in.expect("JOIN");
}

std::vector<ast::ExprPtr> list(TokenCursor& in) {
  std::vector<ast::ExprPtr> items;
  do {
    items.push_back(aliasedExpression(in));
  } while (in.accept(","));
  return items;
}

void joinCondition(TokenCursor& in, ast::Join& join) {
  if (in.accept("ON")) {
    join.on = aliasedExpression(in);
    return;
  }
  if (!in.accept("USING")) in.fail("ON or USING");
  const bool in_brackets = in.accept("(");
  join.columns = list(in);
  if (in_brackets) in.expect(")");
}

std::optional<ast::Join> nextJoin(TokenCursor& in) {
  if (in.accept(",")) return ast::Join{.kind = Kind::Cross, .comma = true, .source = aliasedSource(in)};
  if (in.accept("ARRAY JOIN") || in.accept("INNER ARRAY JOIN")) {
    return ast::Join{.kind = Kind::Array, .columns = list(in)};
  }
  if (in.accept("LEFT ARRAY JOIN")) return ast::Join{.kind = Kind::LeftArray, .columns = list(in)};
  if (!in.peek().isAnyOf({"JOIN", "INNER", "LEFT", "RIGHT", "FULL", "CROSS", "GLOBAL", "ANY", "ALL", "ASOF", "SEMI",
                          "ANTI", "PASTE", "NATURAL"})) {
    return std::nullopt;
  }
  ast::Join join;
  joinWords(in, join);
  join.source = aliasedSource(in);
  if (join.kind != Kind::Cross && !join.natural) joinCondition(in, join);
  return join;
}

void countSource(ast::Extent& extent, const ast::TableSource& source) {
  if (source.subquery) extent.addChild(source.subquery->extent);
}

/// After the `(`. A view keeps its name beside the call, and is told from a table function by `parameter = value`.
void callArguments(TokenCursor& in, ast::TableSource& source) {
  const bool is_view = in.peek().isName() && in.peekAhead().is("=");
  if (!is_view && !source.name.database.empty()) in.fail("a view's parameter, as name = value");
  std::vector<ast::ExprPtr> arguments = listUntil(in, ")");
  const bool names_format =
      !is_view && source.name.table == "file" && arguments.size() > 1 && arguments[1]->isBareName();
  if (names_format) arguments[1] = ast::makeLiteral(Value(arguments[1]->name));
  source.function = ast::makeCall(source.name.table, std::move(arguments));
  if (!is_view) source.name = {};
}

/// `(VALUES (1, 'a'), ...)` is short for `(SELECT * FROM values((1, 'a'), ...))`. From the first row on.
ast::SelectPtr listedRows(TokenCursor& in) {
  ast::Select query{.columns = {ast::makeExpr({.kind = ast::Expr::Kind::Asterisk})},
                    .from = ast::TableSource{.function = ast::makeCall("values", list(in))}};
  query.extent.addChild(query.from->function->extent);
  return std::make_shared<const ast::Select>(std::move(query));
}

/// `(a JOIN b ON ...)` is short for `(SELECT * FROM a JOIN b ON ...)`.
ast::SelectPtr bracketedJoins(TokenCursor& in) {
  const TokenCursor::Nesting nesting(in);
  ast::Select query{.columns = {ast::makeExpr({.kind = ast::Expr::Kind::Asterisk})}};
  fromClause(in, query);
  for (const ast::ExprPtr& child : query.expressions()) query.extent.addChild(child->extent);
  countSource(query.extent, *query.from);
  in.checkExtent(query.extent);
  return std::make_shared<const ast::Select>(std::move(query));
}
}  // namespace

ast::TableName tableName(TokenCursor& in) {
  std::string first = in.expectName("a table name");
  if (!in.accept(".")) return {.table = std::move(first)};
  return {std::move(first), in.expectName("a table name")};
}

ast::TableSource tableSource(TokenCursor& in) {
  ast::TableSource source;
  if (in.accept("(")) {
    if (in.at("EXPLAIN")) in.refuse("EXPLAIN as a subquery");
    if (in.at("VALUES (")) {
      in.take();
      source.subquery = listedRows(in);
    } else {
      source.subquery = in.peek().isName() && !startsSelect(in) ? bracketedJoins(in) : subquery(in);
    }
    in.expect(")");
  } else if (in.accept("VIEW (")) {
    source.subquery = subquery(in);
    in.expect(")");
  } else if (in.peek().kind == Token::Kind::String) {
    source.function = ast::makeCall("file", {ast::makeLiteral(Value(in.expectString("a path")))});
  } else {
    source.name = tableName(in);
    if (in.accept("(")) callArguments(in, source);
  }
  return source;
}

void fromClause(TokenCursor& in, ast::Select& query) {
  query.from = aliasedSource(in);
  while (std::optional<ast::Join> join = nextJoin(in)) {
    countSource(query.extent, join->source);
    query.joins.push_back(std::move(*join));
  }
}
}  // namespace stoa::grammar
