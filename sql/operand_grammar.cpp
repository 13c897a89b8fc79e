// Parses what operators apply to: literals, names, calls and brackets; and types.
#include <cctype>
#include "sql/column_transformers.h"
#include "sql/grammar.h"
#include "sql/literals.h"
#include "sql/query_parameters.h"

namespace stoa::grammar {
namespace {
using ast::Expr;
using ast::ExprPtr;
using Kind = Token::Kind;

ExprPtr identifier(TokenCursor& in) {
  Expr node{.kind = Expr::Kind::Identifier, .name = in.expectName("an expression")};
  while (in.at(".") && in.peekAhead().kind != Kind::Number) {
    in.take();
    node.qualifiers.push_back(std::move(node.name));
    if (in.accept("*")) return asterisk(in, std::move(node.qualifiers));
    if (in.accept("COLUMNS (")) return columnMatcher(in, std::move(node.qualifiers));
    node.name = in.expectName("a name");
  }
  return ast::makeExpr(std::move(node));
}

ExprPtr subqueryOperand(TokenCursor& in) {
  ExprPtr node = ast::makeExpr({.kind = Expr::Kind::Subquery, .subquery = subquery(in)});
  in.expect(")");
  return node;
}

/// After the `(`.
void callArguments(TokenCursor& in, Expr& call) {
  if (in.peek().isAnyOf({"DISTINCT", "ALL"}) && !in.peekAhead().isAnyOf({",", ")"})) {
    call.distinct = in.take().is("DISTINCT");
  }
  call.arguments = startsSelect(in) ? std::vector{subqueryOperand(in)} : listUntil(in, ")");
  const bool counts_rows = call.arguments.size() == 1 && call.arguments[0]->kind == Expr::Kind::Asterisk &&
                           call.arguments[0]->qualifiers.empty() && equalsIgnoringCase(call.name, "COUNT") &&
                           !call.distinct;
  if (counts_rows) call.arguments.clear();
}

ExprPtr call(TokenCursor& in) {
  if (in.accept("COLUMNS (")) return columnMatcher(in, {});
  Expr node{.kind = Expr::Kind::Call, .name = in.expectName("a function name")};
  if (equalsIgnoringCase(node.name, "grouping")) node.name = "grouping";
  in.expect("(");
  callArguments(in, node);
  if (in.accept("(")) {
    node.parameters = std::move(node.arguments);
    callArguments(in, node);
  }
  if (in.accept("FILTER ( WHERE")) {
    node.name += "If";
    node.arguments.push_back(expression(in));
    in.expect(")");
  }
  in.refuseAnyOf({"WITHIN GROUP"});
  nullsAndWindow(in, node);
  return ast::makeExpr(std::move(node));
}

/// After the `(`.
ExprPtr bracketed(TokenCursor& in) {
  if (startsSelect(in)) return subqueryOperand(in);
  if (in.accept(")")) return makeOperator("tuple", {});
  ExprPtr first = aliasedExpression(in);
  if (first->kind == Expr::Kind::Subquery && first->alias.empty() && atSetOperator(in)) {
    const auto query = std::make_shared<const ast::Select>(setOperations(in, *first->subquery));
    first = ast::makeExpr({.kind = Expr::Kind::Subquery, .subquery = query});
  }
  if (in.accept(")")) return first;
  if (!in.accept(",")) in.fail("',' or ')'");
  std::vector<ExprPtr> fields = listUntil(in, ")");
  fields.insert(fields.begin(), std::move(first));
  return makeOperator("tuple", std::move(fields));
}

/// In `0.1::T` the digits are cast, not the Float64 nearest to them.
ExprPtr numberOperand(TokenCursor& in) {
  const bool negative = in.at("-");
  const std::string_view digits = in.peekAhead(in.peek().kind == Kind::Sign ? 1 : 0).text;
  const std::optional<Value> value = number(in);
  if (!value) return nullptr;
  const bool as_text = in.at("::") && digits.find_first_not_of("0123456789.") == std::string_view::npos;
  return ast::makeLiteral(as_text ? Value(fmt::format("{}{}", negative ? "-" : "", digits)) : *value);
}

ExprPtr primary(TokenCursor& in) {
  if (in.peek().kind == Kind::String) return ast::makeLiteral(Value(in.expectString("a string")));
  if (ExprPtr literal = numberOperand(in)) return literal;
  if (in.accept("(")) return bracketed(in);
  if (in.accept("[")) return makeOperator("array", listUntil(in, "]"));
  if (in.accept("*")) return asterisk(in, {});
  if (in.at("{")) return in.peekAhead(3).is("IDENTIFIER") ? identifier(in) : queryParameter(in);
  if (in.accept("NULL")) return ast::makeLiteral(Value());
  if (in.peek().isAnyOf({"TRUE", "FALSE"}))
    return ast::makeExpr({.is_bool = true, .value = Value(in.take().is("TRUE"))});
  if (!in.peek().isName() || in.at("SELECT")) in.fail("an expression");
  if (ExprPtr form = keywordForm(in)) return form;
  return in.peekAhead().is("(") ? call(in) : identifier(in);
}

/// `left` with the subscript, field or cast that comes next, or null if none does.
ExprPtr suffixed(TokenCursor& in, const ExprPtr& left) {
  if (in.accept("::")) return ast::makeCall("CAST", {left, ast::makeLiteral(Value(type(in)))});
  if (in.accept("[")) {
    ExprPtr element = makeOperator("arrayElement", {left, aliasedExpression(in)});
    in.expect("]");
    return element;
  }
  if (!in.accept(".")) return nullptr;
  const std::optional<Value> position = number(in);
  return ast::makeCall("tupleElement",
                       {left, ast::makeLiteral(position ? *position : Value(in.expectName("a field")))});
}
}  // namespace

ExprPtr operand(TokenCursor& in) {
  ExprPtr node = primary(in);
  while (ExprPtr longer = suffixed(in, node)) {
    in.checkExtent(longer->extent);
    node = std::move(longer);
  }
  return node;
}

std::optional<Value> number(TokenCursor& in) {
  const bool negative = in.peek().is("-");
  const bool has_sign = negative || in.peek().is("+");
  const Token token = in.peekAhead(has_sign ? 1 : 0);
  if (token.kind != Kind::Number && !token.isAnyOf({"INF", "INFINITY", "NAN"})) return std::nullopt;
  if (has_sign) in.take();
  std::optional<Value> value = decodeNumber(token.text, negative);
  if (!value) in.fail("a number that Float64 can hold");
  in.take();
  return value;
}

std::string bracketedText(TokenCursor& in) {
  std::string text;
  size_t depth = 0;
  Token previous;
  do {
    const Token token = in.peek();
    if (token.kind > Kind::Sign || token.is(";")) in.fail("')'");
    depth += token.is("(") ? 1 : 0;
    depth -= token.is(")") ? 1 : 0;
    in.checkExtent({.height = depth});
    if (!token.isAnyOf({"(", ")", ","}) && !previous.isAnyOf({"(", "-"})) text += ' ';
    text += token.text;
    previous = in.take();
  } while (depth > 0);
  return text;
}

std::string type(TokenCursor& in) {
  if (!in.peek().isName()) in.fail("a type");
  std::string text = in.expectName("a type");
  while (true) {
    if (in.at("(")) {
      text += bracketedText(in);
    } else if (in.peek().isAnyOf(
                   {"PRECISION", "VARYING", "SIGNED", "UNSIGNED", "LARGE", "OBJECT", "CHAR", "CHARACTER"})) {
      text += ' ';
      text += in.take().text;
    } else {
      return text;
    }
  }
}

std::string takeKeyword(TokenCursor& in) {
  std::string word(in.take().text);
  for (char& letter : word) letter = static_cast<char>(std::toupper(static_cast<UInt8>(letter)));
  return word;
}
}  // namespace stoa::grammar
