// Parses the expressions that are written with keywords, such as CASE and EXTRACT, into ordinary calls.
#include "sql/grammar.h"
#include "sql/literals.h"

namespace stoa::grammar {
namespace {
using ast::ExprPtr;
using ast::makeCall;
using Kind = Token::Kind;

ExprPtr stringLiteral(std::string_view text) { return ast::makeLiteral(Value(text)); }

struct TimeUnit {
  std::string_view keyword;  ///< May also be written with an S, or after SQL_TSI_.
  std::string_view short_keyword;
  std::string_view name;
  std::string_view interval_function;
  std::string_view extract_function;
};

constexpr TimeUnit kTimeUnits[] = {
    {"NANOSECOND", "NS", "nanosecond", "toIntervalNanosecond", "toNanosecond"},
    {"MICROSECOND", "MCS", "microsecond", "toIntervalMicrosecond", "toMicrosecond"},
    {"MILLISECOND", "MS", "millisecond", "toIntervalMillisecond", "toMillisecond"},
    {"SECOND", "SS", "second", "toIntervalSecond", "toSecond"},
    {"MINUTE", "MI", "minute", "toIntervalMinute", "toMinute"},
    {"HOUR", "HH", "hour", "toIntervalHour", "toHour"},
    {"DAY", "DD", "day", "toIntervalDay", "toDayOfMonth"},
    {"WEEK", "WK", "week", "toIntervalWeek", "toISOWeek"},
    {"MONTH", "MM", "month", "toIntervalMonth", "toMonth"},
    {"QUARTER", "QQ", "quarter", "toIntervalQuarter", "toQuarter"},
    {"YEAR", "YYYY", "year", "toIntervalYear", "toYear"},
};

const TimeUnit* findTimeUnit(const Token& token) {
  for (const TimeUnit& unit : kTimeUnits) {
    const std::string keyword(unit.keyword);
    if (token.isAnyOf({keyword, keyword + "S", "SQL_TSI_" + keyword, unit.short_keyword})) return &unit;
  }
  return nullptr;
}

const TimeUnit& expectTimeUnit(TokenCursor& in) {
  const TimeUnit* unit = findTimeUnit(in.peek());
  if (unit == nullptr) in.fail("a unit of time, such as DAY");
  in.take();
  return *unit;
}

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

/// INTERVAL 2 DAY, INTERVAL '2' DAY or INTERVAL '2 days'.
ExprPtr interval(TokenCursor& in) {
  if (in.peek().kind != Kind::String) {
    ExprPtr count = expression(in);
    return makeCall(std::string(expectTimeUnit(in).interval_function), {count});
  }
  const std::string text = decodeQuoted(in.peek().text).value_or("");
  const bool negative = nextToken(text, 0).is("-");
  const Token digits = nextToken(text, negative ? nextToken(text, 0).end() : 0);
  const Token word = nextToken(text, digits.end());
  const std::optional<Value> count = digits.kind == Kind::Number ? decodeNumber(digits.text, negative) : std::nullopt;
  const TimeUnit* unit = findTimeUnit(word);
  if (!count || (unit == nullptr && word.kind != Kind::End)) in.fail("an interval such as '2 days'");
  if (nextToken(text, word.end()).kind != Kind::End) in.refuse("An INTERVAL of several units");
  in.take();
  return makeCall(std::string((unit != nullptr ? *unit : expectTimeUnit(in)).interval_function),
                  {ast::makeLiteral(*count)});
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
  if (in.peek().kind != Kind::Word || !in.peekAhead().is("FROM")) return makeCall("extract", listUntil(in, ")"));
  constexpr std::pair<std::string_view, std::string_view> kOtherFields[] = {{"EPOCH FROM", "toUnixTimestamp"},
                                                                            {"DOY FROM", "toDayOfYear"},
                                                                            {"ISODOW FROM", "toDayOfWeek"},
                                                                            {"ISOYEAR FROM", "toISOYear"}};
  for (const auto& [phrase, function] : kOtherFields) {
    if (in.accept(phrase)) return finishCall(in, std::string(function), {aliasedExpression(in)});
  }
  if (in.accept("DOW FROM")) return finishCall(in, "toDayOfWeek", {aliasedExpression(in), ast::makeLiteral(Value(2U))});
  const TimeUnit& unit = expectTimeUnit(in);
  in.expect("FROM");
  return finishCall(in, std::string(unit.extract_function), {aliasedExpression(in)});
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

/// DATE_ADD(unit, count, time) or DATE_ADD(time, interval).
ExprPtr shiftTime(TokenCursor& in, std::string_view function) {
  const bool has_unit = findTimeUnit(in.peek()) != nullptr && !in.peekAhead(2).is("INTERVAL") && in.peekAhead().is(",");
  if (!has_unit) return makeCall(std::string(function), listUntil(in, ")"));
  const TimeUnit& unit = expectTimeUnit(in);
  in.expect(",");
  ExprPtr amount = makeCall(std::string(unit.interval_function), {aliasedExpression(in)});
  in.expect(",");
  return finishCall(in, std::string(function), {aliasedExpression(in), amount});
}

ExprPtr dateDiff(TokenCursor& in) {
  if (findTimeUnit(in.peek()) == nullptr || !in.peekAhead().is(",")) return makeCall("dateDiff", listUntil(in, ")"));
  return finishCall(in, "dateDiff", {stringLiteral(expectTimeUnit(in).name)});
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
  if (next.is("-")) return in.peekAhead(3).is("WHEN") || findTimeUnit(in.peekAhead(3)) != nullptr;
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
  const auto rule = callRule(in.peek());
  if (rule == nullptr || !in.peekAhead().is("(")) return nullptr;
  in.take();
  in.take();
  return rule(in);
}
}  // namespace stoa::grammar
