#include "sql/column_transformers.h"
#include <algorithm>
#include "sql/clause_text.h"
#include "sql/grammar.h"

namespace stoa::grammar {
namespace {
using ast::Expr;
using ast::ExprPtr;

/// One item, or several in brackets.
std::vector<ExprPtr> items(TokenCursor& in, ExprPtr (*item)(TokenCursor&)) {
  const bool bracketed = in.accept("(");
  std::vector<ExprPtr> list{item(in)};
  while (bracketed && in.accept(",")) list.push_back(item(in));
  if (bracketed) in.expect(")");
  return list;
}

ExprPtr stringLiteral(TokenCursor& in) { return ast::makeLiteral(Value(in.expectString("a string"))); }

ExprPtr nameOrPattern(TokenCursor& in) {
  if (in.peek().kind == Token::Kind::String) return stringLiteral(in);
  return ast::makeIdentifier(in.expectName("a column name"));
}

ExprPtr replacement(TokenCursor& in) {
  ExprPtr value = aliasedExpression(in);
  if (value->alias.empty()) in.fail("AS and a column name");
  return value;
}

/// `f` becomes `x -> f(x)`, and `f(p)` becomes `x -> f(p)(x)`.
ExprPtr applied(TokenCursor& in) {
  if (in.peek().kind == Token::Kind::String) return stringLiteral(in);
  if (in.at("(") || in.peekAhead().is("->")) return expression(in);
  const ExprPtr column = ast::makeIdentifier("_column");
  Expr call{.kind = Expr::Kind::Call, .name = in.expectName("a function"), .arguments = {column}};
  if (in.accept("(")) call.parameters = listUntil(in, ")");
  return makeOperator("lambda", {makeOperator("tuple", {column}), ast::makeExpr(std::move(call))});
}

ExprPtr applyTransformer(TokenCursor& in) {
  std::vector<ExprPtr> arguments = items(in, applied);
  const bool is_lambda = arguments[0]->isCall("lambda") && arguments[0]->is_operator;
  if (!is_lambda || arguments[0]->arguments[0]->arguments.size() != 1 ||
      arguments.size() > (arguments.back()->isLiteral() ? 2 : 1)) {
    in.fail("one function after APPLY, and at most a prefix for names");
  }
  return ast::makeCall("APPLY", std::move(arguments));
}

bool atSetDifference(const TokenCursor& in) {
  if (!in.peekAhead().isAnyOf({"(", "ALL", "DISTINCT"})) return startsSelect(in, 1);
  return startsSelect(in, 2) || in.peekAhead(2).is("(");
}

ExprPtr withTransformers(TokenCursor& in, Expr node) {
  while (in.peek().isAnyOf({"APPLY", "REPLACE"}) || (in.at("EXCEPT") && !atSetDifference(in))) {
    const std::string name = takeKeyword(in);
    if (name == "APPLY") {
      node.parameters.push_back(applyTransformer(in));
      continue;
    }
    const char* strict = in.accept("STRICT") ? " STRICT" : "";
    node.parameters.push_back(ast::makeCall(name + strict, items(in, name == "EXCEPT" ? nameOrPattern : replacement)));
  }
  return ast::makeExpr(std::move(node));
}
}  // namespace

ExprPtr asterisk(TokenCursor& in, std::vector<std::string> qualifiers) {
  if (in.peek().isAnyOf({"LIKE", "ILIKE"})) in.refuse("* LIKE");
  return withTransformers(in, {.kind = Expr::Kind::Asterisk, .qualifiers = std::move(qualifiers)});
}

ExprPtr columnMatcher(TokenCursor& in, std::vector<std::string> qualifiers) {
  Expr node{.kind = Expr::Kind::Asterisk, .qualifiers = std::move(qualifiers), .arguments = listUntil(in, ")")};
  const std::vector<ExprPtr>& list = node.arguments;
  const bool is_pattern = list.size() == 1 && list[0]->value.kind() == Value::Kind::String;
  const auto is_name = [](const ExprPtr& item) { return item->kind == Expr::Kind::Identifier; };
  if (!is_pattern && (list.empty() || !std::ranges::all_of(list, is_name))) in.fail("a pattern or names in COLUMNS");
  return withTransformers(in, std::move(node));
}
}  // namespace stoa::grammar

namespace stoa {
std::string formatAsterisk(const ast::Expr& asterisk) {
  using clause_text::formatList;
  std::string text = asterisk.arguments.empty() ? "*" : "COLUMNS(" + formatList(asterisk.arguments) + ')';
  for (const ast::ExprPtr& transformer : asterisk.parameters) {
    text += ' ' + transformer->name + " (" + formatList(transformer->arguments) + ')';
  }
  return text;
}
}  // namespace stoa
