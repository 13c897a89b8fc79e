// Parses the expressions that are written with keywords, such as CASE and EXTRACT, into ordinary calls.
#include "sql/grammar.h"
#include "sql/time_grammar.h"

namespace stoa::grammar {
namespace {
using ast::ExprPtr;
using ast::makeCall;
using Kind = Token::Kind;

ExprPtr stringLiteral(std::string_view text) { return ast::makeLiteral(Value(text)); }

/// Takes the other arguments, if any, and the closing bracket.
ExprPtr finishCall(TokenCursor& in, std::string function, std::vector<ExprPtr> arguments) {
  while (in.accept(",")) arguments.push_back(aliasedExpression(in));
  in.expect(")");
  return makeCall(std::move(function), std::move(arguments));
}

ExprPtr caseWhen(TokenCursor& in) {
  const bool has_subject = !in.at("WHEN");
  std::vector<ExprPtr> arguments;
  if (has_subject) arguments.push_back(expression(in));
  do {
    in.expect("WHEN");
    arguments.push_back(expression(in));
    in.expect("THEN");
    arguments.push_back(expression(in));
  } while (in.at("WHEN"));
  arguments.push_back(in.accept("ELSE") ? expression(in) : ast::makeLiteral(Value()));
  in.expect("END");
  return makeCall(has_subject ? "caseWithExpression" : "multiIf", std::move(arguments));
}

ExprPtr cast(TokenCursor& in) {
  ExprPtr value = expression(in);
  if (in.at("AS") && in.peekAhead(2).isAnyOf({"AS", ","})) value = withAlias(in, value);
  if (in.accept("AS")) return finishCall(in, "CAST", {value, stringLiteral(type(in))});
  if (!in.at(",")) in.fail("AS or ','");
  return finishCall(in, "CAST", {value});
}

/// EXTRACT(unit FROM time), or the function that matches a regular expression.
ExprPtr extract(TokenCursor& in) {
  const bool has_field = in.peek().kind == Kind::Word && in.peekAhead().is("FROM");
  return has_field ? extractField(in) : makeCall("extract", listUntil(in, ")"));
}

ExprPtr substring(TokenCursor& in) {
  std::vector<ExprPtr> arguments{aliasedExpression(in)};
  if (in.accept("FROM") || in.accept(",")) arguments.push_back(aliasedExpression(in));
  if (arguments.size() == 2 && in.accept("FOR")) arguments.push_back(aliasedExpression(in));
  return finishCall(in, "substring", std::move(arguments));
}

ExprPtr trim(TokenCursor& in) {
  constexpr std::pair<std::string_view, std::string_view> kSides[] = {
      {"BOTH", "trimBoth"}, {"LEADING", "trimLeft"}, {"TRAILING", "trimRight"}};
  for (const auto& [side, function] : kSides) {
    if (!in.accept(side)) continue;
    if (in.accept("FROM")) return finishCall(in, std::string(function), {aliasedExpression(in)});
    ExprPtr characters = aliasedExpression(in);
    in.expect("FROM");
    return finishCall(in, std::string(function), {aliasedExpression(in), characters});
  }
  return makeCall("trimBoth", listUntil(in, ")"));
}

ExprPtr position(TokenCursor& in) {
  std::vector<ExprPtr> arguments = listUntil(in, ")");
  if (arguments.size() == 1 && arguments[0]->isCall("in") && arguments[0]->is_operator) {
    arguments = {arguments[0]->arguments[1], arguments[0]->arguments[0]};
  }
  return makeCall("position", std::move(arguments));
}

/// The rule for what follows `name(`, or null for an ordinary function.
auto callRule(const Token& name) -> ExprPtr (*)(TokenCursor&) {
  if (name.is("CAST")) return cast;
  if (name.is("EXTRACT")) return extract;
  if (name.is("SUBSTRING")) return substring;
  if (name.is("POSITION")) return position;
  if (name.is("TRIM")) return trim;
  if (name.is("LTRIM")) return [](TokenCursor& in) { return makeCall("trimLeft", listUntil(in, ")")); };
  if (name.is("RTRIM")) return [](TokenCursor& in) { return makeCall("trimRight", listUntil(in, ")")); };
  if (name.isAnyOf({"DATEPART", "DATE_PART"})) return datePart;
  if (name.isAnyOf({"DATEDIFF", "DATE_DIFF", "TIMESTAMPDIFF", "TIMESTAMP_DIFF"})) return dateDiff;
  if (name.isAnyOf({"DATEADD", "DATE_ADD", "TIMESTAMPADD", "TIMESTAMP_ADD"})) {
    return [](TokenCursor& in) { return shiftTime(in, "plus"); };
  }
  if (name.isAnyOf({"DATESUB", "DATE_SUB", "TIMESTAMPSUB", "TIMESTAMP_SUB"})) {
    return [](TokenCursor& in) { return shiftTime(in, "minus"); };
  }
  return nullptr;
}

/// Whether the word before `in`'s next token is a keyword with an operand, and not a column's name.
bool operandFollows(const TokenCursor& in) {
  const Token next = in.peekAhead();
  if (next.is("-")) return in.peekAhead(3).is("WHEN") || isTimeUnit(in.peekAhead(3));
  if (next.kind == Kind::Sign) return next.isAnyOf({"(", "[", "{"});
  return next.kind != Kind::End &&
         !next.isAnyOf({"FROM",   "AS",    "AND",   "OR",  "IN",   "IS",   "BETWEEN", "LIKE", "WHERE",  "GROUP",
                        "HAVING", "ORDER", "LIMIT", "ASC", "DESC", "THEN", "ELSE",    "END",  "FORMAT", "SETTINGS"});
}
}  // namespace

ExprPtr keywordForm(TokenCursor& in) {
  if (in.peek().isAnyOf({"CASE", "INTERVAL"}) && operandFollows(in)) {
    return in.take().is("CASE") ? caseWhen(in) : interval(in);
  }
  if (in.peek().isAnyOf({"DATE", "TIMESTAMP"}) && in.peekAhead().kind == Kind::String) {
    const bool is_date = in.take().is("DATE");
    return makeCall(is_date ? "toDate" : "toDateTime", {stringLiteral(in.expectString("a date"))});
  }
  if (in.at("EXISTS (") && startsSelect(in, 2)) {
    in.take();
    return makeCall("exists", {operand(in)});
  }
  const auto rule = callRule(in.peek());
  if (rule == nullptr || !in.peekAhead().is("(")) return nullptr;
  in.take();
  in.take();
  return rule(in);
}
}  // namespace stoa::grammar
