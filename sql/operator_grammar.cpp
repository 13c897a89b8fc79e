// Parses operators by precedence, and aliases.
#include <algorithm>
#include "sql/grammar.h"
#include "sql/time_grammar.h"

namespace stoa::grammar {
namespace {
using ast::Expr;
using ast::ExprPtr;

Precedence tighterThan(Precedence precedence) { return static_cast<Precedence>(static_cast<int>(precedence) + 1); }

/// Words that may follow an expression or a table, and so cannot be an alias without AS.
bool isReserved(const Token& word) {
  return word.isAnyOf({"FROM",   "WHERE",  "GROUP",     "ORDER",   "LIMIT", "HAVING", "PREWHERE", "FORMAT", "SETTINGS",
                       "OFFSET", "FETCH",  "UNION",     "EXCEPT",  "INTO",  "WITH",   "WINDOW",   "SELECT", "QUALIFY",
                       "FINAL",  "SAMPLE", "INTERSECT", "JOIN",    "INNER", "LEFT",   "RIGHT",    "FULL",   "CROSS",
                       "ARRAY",  "GLOBAL", "ANY",       "ALL",     "ASOF",  "SEMI",   "ANTI",     "PASTE",  "NATURAL",
                       "ON",     "USING",  "NOT",       "BETWEEN", "LIKE",  "ILIKE",  "IS",       "AND",    "OR"});
}

ExprPtr prefixed(TokenCursor& in) {
  const TokenCursor::Nesting nesting(in);
  if (in.accept("NOT")) return makeOperator("not", {expression(in, Precedence::Not)});
  const bool is_sign = in.peek().isAnyOf({"-", "+"});
  if (!is_sign || in.peekAhead().kind == Token::Kind::Number || in.peekAhead().isAnyOf({"INF", "INFINITY", "NAN"})) {
    return operand(in);
  }
  return in.take().is("-") ? makeOperator("negate", {prefixed(in)}) : prefixed(in);
}

ExprPtr between(TokenCursor& in, const ExprPtr& value, bool negated) {
  ExprPtr low = expression(in, tighterThan(Precedence::Between));
  in.expect("AND");
  ExprPtr high = expression(in, tighterThan(Precedence::Between));
  return makeOperator(negated ? "or" : "and", {makeOperator(negated ? "less" : "greaterOrEquals", {value, low}),
                                               makeOperator(negated ? "greater" : "lessOrEquals", {value, high})});
}

ExprPtr ternary(TokenCursor& in, const ExprPtr& condition) {
  const TokenCursor::Nesting nesting(in);
  ExprPtr then = expression(in, Precedence::Ternary);
  in.expect(":");
  return ast::makeCall("if", {condition, then, expression(in, Precedence::Ternary)});
}

ExprPtr truthTest(TokenCursor& in, const ExprPtr& value) {
  const bool negated = in.accept("NOT");
  if (!in.peek().isAnyOf({"TRUE", "FALSE"})) in.fail("NULL, TRUE, FALSE or DISTINCT FROM");
  return makeOperator(negated ? "isDistinctFrom" : "isNotDistinctFrom", {value, operand(in)});
}

ExprPtr lambda(TokenCursor& in, const ExprPtr& head) {
  const TokenCursor::Nesting nesting(in);
  std::vector<ExprPtr> names = ast::keyElements(head);
  if (!std::all_of(names.begin(), names.end(), [](const ExprPtr& name) { return name->isBareName(); })) {
    in.fail("only names before '->'");
  }
  return makeOperator("lambda", {makeOperator("tuple", std::move(names)), expression(in)});
}

/// From the ESCAPE after a LIKE pattern.
ExprPtr withBackslashEscapes(TokenCursor& in, const Expr& pattern) {
  if (pattern.value.kind() != Value::Kind::String) in.refuse("ESCAPE after a pattern that is no literal");
  in.take();
  const std::string escape = in.expectString("a character");
  if (escape.size() != 1) throw Error(ErrorCode::BAD_ARGUMENTS, "ESCAPE takes one ASCII character");
  const std::string& written = pattern.value.string();
  std::string text;
  for (size_t i = 0; i < written.size(); ++i) {
    const bool is_escaped = written[i] == escape[0];
    if (is_escaped && (++i == written.size() || !(written[i] == escape[0] || written[i] == '%' || written[i] == '_'))) {
      throw Error(ErrorCode::CANNOT_PARSE_ESCAPE_SEQUENCE, "In a LIKE pattern, only %, _ or {0} may follow {0}",
                  escape);
    }
    if (written[i] == '\\' || (is_escaped && (written[i] == '%' || written[i] == '_'))) text += '\\';
    text += written[i];
  }
  return ast::makeLiteral(Value(text));
}

ExprPtr applyOperator(TokenCursor& in, const Operator& op, const ExprPtr& left) {
  if (op.precedence == Precedence::Lambda) return lambda(in, left);
  if (op.form == Operator::Form::Postfix) return makeOperator(op.function, {left});
  if (in.peek().isAnyOf({"ANY", "SOME", "ALL"}) && in.peekAhead().is("(") && startsSelect(in, 2)) {
    return quantifiedComparison(in, op.function, left);
  }
  std::vector<ExprPtr> operands{left};
  do {
    operands.push_back(expression(in, tighterThan(op.precedence)));
  } while (op.form == Operator::Form::Chain && in.accept(op.phrase));
  if (op.phrase.ends_with("LIKE") && in.at("ESCAPE") && in.peekAhead().kind == Token::Kind::String) {
    operands[1] = withBackslashEscapes(in, *operands[1]);
  }
  return makeOperator(op.function, std::move(operands));
}

/// `left` as the first operand of the operator that comes next, or null if none does that binds tightly enough.
ExprPtr extend(TokenCursor& in, const ExprPtr& left, Precedence weakest) {
  if (in.peek().kind == Token::Kind::End || in.peek().isAnyOf({",", ")", "AS", "FROM"})) return nullptr;
  for (const Operator& op : kOperators) {
    if (!in.at(op.phrase)) continue;
    return op.precedence >= weakest && in.accept(op.phrase) ? applyOperator(in, op, left) : nullptr;
  }
  if (weakest <= Precedence::Between && in.accept("BETWEEN")) return between(in, left, false);
  if (weakest <= Precedence::Between && in.accept("NOT BETWEEN")) return between(in, left, true);
  if (weakest <= Precedence::Is && in.accept("IS")) return truthTest(in, left);
  if (weakest <= Precedence::Ternary && in.accept("?")) return ternary(in, left);
  return weakest <= Precedence::Multiply ? atTimeZone(in, left) : nullptr;
}
}  // namespace

ExprPtr makeOperator(std::string_view function, std::vector<ExprPtr> operands) {
  return ast::makeExpr(
      {.kind = Expr::Kind::Call, .is_operator = true, .name = std::string(function), .arguments = std::move(operands)});
}

ExprPtr expression(TokenCursor& in, Precedence weakest) {
  ExprPtr left = prefixed(in);
  while (true) {
    // A chain such as `1 + 1 + ...` grows a tree without recursing, so each step is checked.
    in.checkExtent(left->extent);
    ExprPtr longer = extend(in, left, weakest);
    if (!longer) return left;
    left = std::move(longer);
  }
}

std::string alias(TokenCursor& in, BareAlias bare) {
  const bool is_bare = bare == BareAlias::Allowed && in.peek().isName() && !isReserved(in.peek());
  return in.accept("AS") || is_bare ? in.expectName("an alias") : std::string();
}

ExprPtr withAlias(TokenCursor& in, ExprPtr node, BareAlias bare) {
  if (node->kind == Expr::Kind::Asterisk) return node;
  std::string name = alias(in, bare);
  if (name.empty()) return node;
  if (!node->alias.empty()) in.refuse("A second alias for one expression");
  Expr renamed = *node;
  renamed.alias = std::move(name);
  return ast::makeExpr(std::move(renamed));
}

ExprPtr aliasedExpression(TokenCursor& in, BareAlias bare) { return withAlias(in, expression(in), bare); }

std::vector<ExprPtr> listUntil(TokenCursor& in, std::string_view closing) {
  std::vector<ExprPtr> items;
  while (!in.accept(closing)) {
    items.push_back(aliasedExpression(in));
    if (!in.accept(",") && !in.at(closing)) in.fail(fmt::format("',' or '{}'", closing));
  }
  return items;
}
}  // namespace stoa::grammar
