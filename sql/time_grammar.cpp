// Parses INTERVAL, EXTRACT, DATE_ADD and their kin.
#include "sql/time_grammar.h"

#include "common/text/scalar_parsing.h"
#include "common/time/time_unit.h"
#include "sql/literals.h"

namespace stoa::grammar {
namespace {
using ast::ExprPtr;
using ast::makeCall;
using Kind = Token::Kind;

ExprPtr literal(UInt64 number) { return ast::makeLiteral(Value(number)); }

/// ODBC writes SQL_TSI_ before a unit.
const TimeUnit* findUnit(std::string_view word) {
  TextCursor text(word);
  text.skipWord("SQL_TSI_");
  return TimeUnit::find(text.rest());
}
const TimeUnit* findUnit(const Token& token) { return token.kind == Kind::Word ? findUnit(token.text) : nullptr; }
const TimeUnit* findUnit(const ExprPtr& argument) {
  return argument->isBareName() ? findUnit(argument->name) : nullptr;
}

const TimeUnit& expectUnit(TokenCursor& in) {
  const TimeUnit* unit = findUnit(in.peek());
  if (unit == nullptr) in.fail("a unit of time, such as DAY");
  in.take();
  return *unit;
}

ExprPtr intervalOf(const TimeUnit& unit, const ExprPtr& count) {
  return makeCall(fmt::format("toInterval{}", unit.name()), {count});
}

ExprPtr oneOrTuple(std::vector<ExprPtr> intervals) {
  return intervals.size() == 1 ? intervals[0] : makeOperator("tuple", std::move(intervals));
}

/// Takes a number with its sign from `text` at `offset`. Null if there is none.
ExprPtr takeCount(std::string_view text, size_t& offset) {
  const Token sign = nextToken(text, offset);
  const Token digits = sign.isAnyOf({"-", "+"}) ? nextToken(text, sign.end()) : sign;
  const std::optional<Value> count =
      digits.kind == Kind::Number ? decodeNumber(digits.text, sign.is("-")) : std::nullopt;
  offset = digits.end();
  return count ? ast::makeLiteral(*count) : nullptr;
}

/// '2 days' or '1 day 2 hours'. Null for other text.
ExprPtr spelledInterval(std::string_view text) {
  std::vector<ExprPtr> intervals;
  size_t offset = 0;
  do {
    const ExprPtr count = takeCount(text, offset);
    const Token word = nextToken(text, offset);
    const TimeUnit* unit = findUnit(word);
    if (!count || unit == nullptr) return nullptr;
    intervals.push_back(intervalOf(*unit, count));
    offset = word.end();
  } while (nextToken(text, offset).kind != Kind::End);
  return oneOrTuple(std::move(intervals));
}

/// The standard's '1-2' YEAR TO MONTH, '1 02:03:04' DAY TO SECOND and their like. Null if the text does not fit.
ExprPtr compoundInterval(std::string_view whole, IntervalUnit first, IntervalUnit last) {
  using enum IntervalUnit;
  const bool of_months = first == Year && last == Month;
  if (!of_months && (first > Day || last < Second || first <= last)) return nullptr;
  TextCursor text(whole);
  const bool negative = text.skip('-');
  if (!negative) text.skip('+');
  std::vector<ExprPtr> intervals;
  for (const IntervalUnit unit : {Year, Month, Day, Hour, Minute, Second}) {
    if (unit > first || unit < last) continue;
    if (unit != first && !text.skip(unit == Month ? '-' : unit == Hour ? ' ' : ':')) return nullptr;
    const std::string_view digits = text.takeWhile(isAsciiDigit);
    const std::optional<Value> count = digits.empty() ? std::nullopt : decodeNumber(digits, negative);
    if (!count) return nullptr;
    intervals.push_back(intervalOf(TimeUnit::of(unit), ast::makeLiteral(*count)));
  }
  return text.atEnd() ? oneOrTuple(std::move(intervals)) : nullptr;
}

/// The number, from 1, of the run of `years` that holds the time.
ExprPtr runOfYears(const ExprPtr& time, UInt64 years) {
  const ExprPtr before = makeOperator("minus", {makeCall("toYear", {time}), literal(1)});
  return makeOperator("plus", {makeCall("intDiv", {before, literal(years)}), literal(1)});
}

ExprPtr partOfOffset(const ExprPtr& time, bool minutes) {
  const auto seconds = [](UInt64 count) { return makeCall("toInt64", {literal(count)}); };
  const ExprPtr offset = makeCall("timezoneOffset", {time});
  if (!minutes) return makeCall("intDiv", {offset, seconds(kSecondsPerHour)});
  return makeCall("intDiv", {makeOperator("modulo", {offset, seconds(kSecondsPerHour)}), seconds(kSecondsPerMinute)});
}

/// Null if there is no such field.
ExprPtr fieldOf(std::string_view field, const ExprPtr& time) {
  const auto is = [&](std::string_view name) { return equalsIgnoringCase(field, name); };
  if (is("epoch")) return makeCall("toUnixTimestamp", {time});
  if (is("doy")) return makeCall("toDayOfYear", {time});
  if (is("dow")) return makeCall("toDayOfWeek", {time, literal(2)});
  if (is("isodow")) return makeCall("toDayOfWeek", {time});
  if (is("isoyear")) return makeCall("toISOYear", {time});
  if (is("decade")) return makeCall("intDiv", {makeCall("toYear", {time}), literal(10)});
  if (is("century") || is("millennium")) return runOfYears(time, is("century") ? 100 : 1000);
  if (is("timezone_hour") || is("timezone_minute")) return partOfOffset(time, is("timezone_minute"));
  const TimeUnit* unit = findUnit(field);
  if (unit == nullptr) return nullptr;
  if (unit->id == IntervalUnit::Day) return makeCall("toDayOfMonth", {time});
  return makeCall(unit->id == IntervalUnit::Week ? "toISOWeek" : fmt::format("to{}", unit->name()), {time});
}

/// From the field's name to the closing bracket.
ExprPtr finishField(TokenCursor& in, std::string_view field, std::string_view separator) {
  if (!fieldOf(field, literal(0))) in.fail("a field of a date or time, such as YEAR");
  in.take();
  in.expect(separator);
  const ExprPtr time = aliasedExpression(in);
  in.expect(")");
  return fieldOf(field, time);
}
}  // namespace

bool isTimeUnit(const Token& token) { return findUnit(token) != nullptr; }

ExprPtr interval(TokenCursor& in) {
  if (in.peek().kind != Kind::String || in.peekAhead().is("||")) {
    const ExprPtr count = expression(in);
    return intervalOf(expectUnit(in), count);
  }
  const std::string text = decodeQuoted(in.take().text).value_or("");
  if (ExprPtr spelled = spelledInterval(text)) return spelled;
  if (!isTimeUnit(in.peek())) in.fail("an interval such as '2 days', or a unit of time");
  const TimeUnit& unit = expectUnit(in);
  if (in.at("TO") && isTimeUnit(in.peekAhead()) && in.accept("TO")) {
    ExprPtr compound = compoundInterval(text, unit.id, expectUnit(in).id);
    if (!compound) in.fail("an interval such as '1-2' YEAR TO MONTH or '1 02:03:04' DAY TO SECOND");
    return compound;
  }
  size_t offset = 0;
  const ExprPtr count = takeCount(text, offset);
  const bool is_number = count && nextToken(text, offset).kind == Kind::End;
  return intervalOf(unit, is_number ? count : ast::makeLiteral(Value(text)));
}

ExprPtr atTimeZone(TokenCursor& in, const ExprPtr& value) {
  if (in.accept("AT LOCAL")) return makeCall("toTimeZone", {value, makeCall("timeZone", {})});
  return in.accept("AT TIME ZONE") ? makeCall("toTimeZone", {value, operand(in)}) : nullptr;
}

ExprPtr extractField(TokenCursor& in) { return finishField(in, in.peek().text, "FROM"); }

ExprPtr datePart(TokenCursor& in) {
  if (in.peek().kind != Kind::String) in.fail("the name of a field in quotes, such as 'year'");
  return finishField(in, decodeQuoted(in.peek().text).value_or(""), ",");
}

ExprPtr shiftTime(TokenCursor& in, std::string_view function) {
  std::vector<ExprPtr> arguments = listUntil(in, ")");
  if (const TimeUnit* unit = arguments.size() == 3 ? findUnit(arguments[0]) : nullptr) {
    arguments = {arguments[2], intervalOf(*unit, arguments[1])};
  }
  return makeCall(std::string(function), std::move(arguments));
}

ExprPtr dateDiff(TokenCursor& in) {
  std::vector<ExprPtr> arguments = listUntil(in, ")");
  if (const TimeUnit* unit = arguments.empty() ? nullptr : findUnit(arguments[0])) {
    arguments[0] = ast::makeLiteral(Value(toLowerAscii(unit->name())));
  }
  return makeCall("dateDiff", std::move(arguments));
}
}  // namespace stoa::grammar
