// A form is accepted only if it has one meaning, given what is known of its column.
#include "engine/formats/input/text/spelling.h"
#include <algorithm>
#include <cmath>
#include <limits>
#include "common/error.h"
#include "common/text/scalar_parsing.h"
#include "common/time/calendar.h"
#include "engine/formats/input/text/nested_digits.h"

namespace stoa {
namespace {
constexpr size_t kNotFound = std::string_view::npos;
constexpr std::string_view kNoBreakSpace = "\u00A0";
constexpr std::string_view kNullWords[] = {"", "null", "na", "n/a", "#n/a", "<na>", "none", "nil", "nat", "-", "\\n"};
constexpr std::string_view kGroupMarks[] = {",", ".", " ", "'", kNoBreakSpace, "\u202F", "\u2009", "\u2019"};
constexpr std::string_view kMonths[] = {"january", "february", "march",     "april",   "may",      "june",
                                        "july",    "august",   "september", "october", "november", "december"};
constexpr std::string_view kWeekdays[] = {"Mon, ", "Tue, ", "Wed, ", "Thu, ", "Fri, ", "Sat, ", "Sun, "};

bool isZeroDate(std::string_view text) {
  return text.starts_with("0000-00-00") && text.find_first_not_of("0-:. ") == kNotFound;
}

/// Spreadsheets count days: 45366.5 is a noon in 2024, and would be read as seconds of 1 January 1970.
bool isLikeDayNumber(std::string_view text) {
  constexpr size_t kDigits = 5;
  const bool has_size = text.size() == kDigits || (text.size() > kDigits && text[kDigits] == '.');
  return has_size && (text[0] == '3' || text[0] == '4') && std::ranges::all_of(text.substr(0, kDigits), isAsciiDigit);
}

bool isExponentMark(char byte) { return toLowerAscii(byte) == 'e'; }

template <class Float>
bool overflows(std::string_view number) {
  const bool is_small =
      number.size() <= std::numeric_limits<Float>::max_exponent10 && std::ranges::none_of(number, isExponentMark);
  Float value = 0;
  return !is_small && parseNumber(number, value) && std::isinf(value);
}

/// Takes the digits before the decimal mark, which may be in groups of three.
bool takeWholePart(TextCursor& text, char decimal_mark, std::string& plain) {
  const std::string_view first = text.takeWhile(isAsciiDigit);
  plain += first;
  const auto* mark = std::ranges::find_if(kGroupMarks, [&](auto known) { return text.rest().starts_with(known); });
  if (mark == std::end(kGroupMarks) || text.peek() == decimal_mark) return true;
  if (first.empty() || first.size() > 3 || first[0] == '0') return false;
  while (text.skipWord(*mark)) {
    const std::string_view group = text.takeWhile(isAsciiDigit);
    if (group.size() != 3) return false;
    plain += group;
  }
  return true;
}

bool takeMonthName(TextCursor& text, Int32& month) {
  const std::string word = toLowerAscii(text.takeWhile(isAsciiLetter));
  const auto* found = std::ranges::find_if(kMonths, [&](std::string_view name) {
    return name == word || (word.size() == 3 && name.starts_with(word)) || (word == "sept" && name.starts_with(word));
  });
  month = static_cast<Int32>(found - std::begin(kMonths)) + 1;
  return found != std::end(kMonths);
}

/// Takes 3/4/2024, 03.04.2024, 3 Apr 2024, 03-Apr-2024 or April 3, 2024, perhaps after a weekday.
bool takeYearLast(TextCursor& text, DateOrder order, CivilDate& date) {
  for (const std::string_view weekday : kWeekdays) {
    if (text.skipWord(weekday)) break;
  }
  if (isAsciiLetter(text.peek())) {
    if (!takeMonthName(text, date.month) || !text.skip(' ') || !text.takeNumber(1, 2, date.day)) return false;
    text.skip(',');
    return text.skip(' ') && text.takeNumber(4, 4, date.year);
  }
  if (!text.takeNumber(1, 2, date.day)) return false;
  const char mark = text.peek();
  if (std::string_view("/.- ").find(mark) == kNotFound || !text.skip(mark)) return false;
  const bool is_named = isAsciiLetter(text.peek());
  if (is_named ? !takeMonthName(text, date.month) : mark == ' ' || !text.takeNumber(1, 2, date.month)) return false;
  if (!text.skip(mark) || !text.takeNumber(4, 4, date.year)) return false;
  if (is_named || date.day == date.month) return true;
  // No country that writes points between them puts the month first.
  if (mark == '.' && order != DateOrder::MonthFirst) return true;
  if (order == DateOrder::Unknown && date.day <= 12 && date.month <= 12) return false;
  if (order == DateOrder::MonthFirst || (order == DateOrder::Unknown && date.month > 12))
    std::swap(date.day, date.month);
  return true;
}

/// What follows a date, on the 24-hour clock and with a point before its fraction.
std::optional<std::string> plainTimeOfDay(TextCursor text) {
  if (text.atEnd()) return "";
  text.skip(',');
  Int32 hour = 0;
  if (!(text.skip(' ') || text.skip('T') || text.skip(':')) || !text.takeNumber(1, 2, hour)) return std::nullopt;
  std::string rest(
      text.takeWhile([](char byte) { return isAsciiDigit(byte) || byte == ':' || byte == '.' || byte == ','; }));
  std::ranges::replace(rest, ',', '.');
  TextCursor suffix(withoutBlanks(text.rest()));
  if (const bool is_late = suffix.skipWord("PM"); is_late || suffix.skipWord("AM")) {
    if (hour < 1 || hour > 12) return std::nullopt;
    hour = hour % 12 + (is_late ? 12 : 0);
  }
  return fmt::format(" {:02}{}{}", hour, rest, suffix.rest() == "GMT" ? "UTC" : suffix.rest());
}

std::optional<std::string> evidentNumber(std::string_view text, char decimal_mark) {
  if (decimal_mark != '\0') return plainNumber(text, decimal_mark);
  const std::optional<std::string> with_point = plainNumber(text, '.');
  const std::optional<std::string> with_comma = plainNumber(text, ',');
  if (with_point && with_comma && with_point != with_comma) return std::nullopt;
  return with_point ? with_point : with_comma;
}

/// 12.0 and 1.2e1 as 12.
std::optional<std::string> asInteger(const std::string& number) {
  constexpr int kMaxDigits = 20;
  Digits digits(number);
  if (digits.scale() > 0 || digits.whole() > kMaxDigits) return std::nullopt;
  digits.significant.resize(std::max(digits.whole(), 1), '0');
  return (number.starts_with('-') ? "-" : "") + digits.significant;
}

template <class Float>
bool keepsDigits(std::string_view number, const Digits& digits) {
  Float value = 0;
  if (!parseNumber(number, value) || !std::isfinite(value)) return false;
  if (Digits(fmt::format("{}", value)) == digits) return true;
  // As programs print a float to a fixed precision.
  return number.find_first_of("eE") != kNotFound &&
         Digits(fmt::format("{:.{}e}", value, digits.significant.size() - 1)) == digits;
}
}  // namespace

std::string_view withoutBlanks(std::string_view text) {
  while (text.starts_with(' ') || text.starts_with(kNoBreakSpace)) text.remove_prefix(text[0] == ' ' ? 1 : 2);
  while (text.ends_with(' ') || text.ends_with(kNoBreakSpace)) text.remove_suffix(text.back() == ' ' ? 1 : 2);
  return text;
}

bool isNullWord(std::string_view text) {
  return isZeroDate(text) ||
         std::ranges::any_of(kNullWords, [&](std::string_view word) { return equalsIgnoringCase(text, word); });
}

std::optional<std::string> plainNumber(std::string_view whole, char decimal_mark) {
  TextCursor text(whole);
  std::string plain;
  if (text.skip('-') || text.skipWord("\u2212")) {
    plain = "-";
  } else {
    text.skip('+');
  }
  if (!takeWholePart(text, decimal_mark, plain)) return std::nullopt;
  if (text.skip(decimal_mark)) plain.append(".").append(text.takeWhile(isAsciiDigit));
  if (std::ranges::none_of(plain, isAsciiDigit)) return std::nullopt;
  const std::string_view exponent = text.rest();
  if (text.skipWord("e")) {
    if (!text.skip('-')) text.skip('+');
    if (Int32 power = 0; !text.takeNumber(1, 4, power)) return std::nullopt;
  }
  if (!text.atEnd()) return std::nullopt;
  return plain.append(exponent);
}

std::optional<std::string> plainTime(std::string_view whole, DateOrder order) {
  TextCursor text(whole);
  CivilDate date{};
  const bool is_year_first = whole.size() > 4 && std::ranges::all_of(whole.substr(0, 4), isAsciiDigit);
  if (is_year_first && (isAsciiDigit(whole[4]) || (whole[4] == '.' && whole.size() < 10))) return std::nullopt;
  if (!(is_year_first ? takeDate(text, date) : takeYearLast(text, order, date)) || !isValid(date)) return std::nullopt;
  const std::optional<std::string> time = plainTimeOfDay(text);
  if (!time) return std::nullopt;
  return fmt::format("{:04}-{:02}-{:02}{}", date.year, date.month, date.day, *time);
}

Digits::Digits(std::string_view number) {
  const size_t exponent_at = std::min(number.find_first_of("eE"), number.size());
  bool in_fraction = false;
  for (const char byte : number.substr(0, exponent_at)) {
    in_fraction |= byte == '.';
    if (!isAsciiDigit(byte)) continue;
    if (!in_fraction) ++point;
    if (byte == '0' && significant.empty()) {
      --point;
    } else {
      significant += byte;
    }
  }
  significant.resize(significant.find_last_not_of('0') + 1);
  Int16 exponent = 0;
  if (exponent_at < number.size() && !parseNumber(number.substr(exponent_at + 1), exponent)) exponent = INT16_MAX;
  point = significant.empty() ? 0 : point + exponent;
}

int Digits::scale() const { return std::max(static_cast<int>(significant.size()) - point, 0); }

bool fitsFloat(std::string_view number, TypeId type) {
  const size_t safe_digits = type == TypeId::Float32 ? 6 : 15;
  if (number.size() <= safe_digits && std::ranges::none_of(number, isExponentMark)) return true;
  const Digits digits(number);
  if (digits.significant.empty()) return true;
  return type == TypeId::Float32 ? keepsDigits<Float32>(number, digits) : keepsDigits<Float64>(number, digits);
}

int scaleOfTime(std::string_view time) {
  constexpr size_t kSecondDigits = 10;
  if (time.size() > kSecondDigits && std::ranges::all_of(time, isAsciiDigit)) {  // Milliseconds, or finer.
    const bool is_finer = (time.size() - kSecondDigits) % 3 == 0;
    return is_finer ? static_cast<int>(time.substr(kSecondDigits).find_last_not_of('0') + 1) : 0;
  }
  const size_t point = time.rfind('.');
  if (point == kNotFound || (point != time.find('.') && time.find(':') > point)) return 0;  // As in 2024.03.05.
  const std::string_view fraction = TextCursor(time.substr(point + 1)).takeWhile(isAsciiDigit);
  return static_cast<int>(fraction.find_last_not_of('0') + 1);
}

const DataType& innermostElement(const DataType& type) {
  return type.id() == TypeId::Array ? innermostElement(type.children()[0]) : type;
}

std::optional<std::string> respell(std::string_view text, const DataType& type, Spelling spelling) {
  if (type.isDateOrTime()) {
    std::optional<std::string> time = plainTime(text, spelling.date_order);
    for (const std::string_view midnight : {" 00:00", " 00:00:00", " 00:00:00.000"}) {
      if (time && time->ends_with(midnight)) time->resize(time->size() - midnight.size());
    }
    return time;
  }
  if (type.isInteger() && equalsIgnoringCase(text, "true")) return "1";
  if (type.isInteger() && equalsIgnoringCase(text, "false")) return "0";
  if ((!type.isNumber() && !type.isDecimal()) || std::ranges::none_of(text, isAsciiDigit)) return std::string(text);
  const std::optional<std::string> number = evidentNumber(text, spelling.decimal_mark);
  return number && type.isInteger() ? asInteger(*number) : number;
}

bool losesDigits(std::string_view text, const DataType& type) {
  if (type.isTime()) return scaleOfTime(text) > type.scale();
  if (type.isDecimal()) return Digits(text).scale() > type.scale();
  if (innermostElement(type).isNested()) return roundsAnElement(text, type);
  if (type.id() != TypeId::Array) return type.isFloat() && !fitsFloat(text, type.id());
  for (size_t end = 0; !text.empty(); text.remove_prefix(std::min(end + 1, text.size()))) {
    end = std::min(text.find_first_of("[],'"), text.size());
    if (losesDigits(text.substr(0, end), innermostElement(type))) return true;
  }
  return false;
}

bool isMisread(std::string_view text, const DataType& type) {
  if (type.isDateOrTime()) return isZeroDate(text) || isLikeDayNumber(text);
  return type.isFloat() && (type.id() == TypeId::Float32 ? overflows<Float32>(text) : overflows<Float64>(text));
}

std::string explainRefusal(std::string_view text, const DataType& type, Spelling spelling) {
  text = withoutBlanks(text);
  const std::optional<std::string> plain = respell(text, type, spelling);
  if (type.isDateOrTime() && isLikeDayNumber(text)) {
    return ": it looks like a spreadsheet's number for a day. Save the column as dates";
  }
  if (plain && type.isFloat() && isMisread(*plain, type)) return ": it is too large";
  if (holdsExactDigits(type) && (plain || std::ranges::all_of(text, isAsciiDigit)) &&
      losesDigits(plain ? *plain : text, type)) {
    return ": it has more digits after the point, and would be rounded";
  }
  if (!plain && type.isDateOrTime() &&
      (plainTime(text, DateOrder::DayFirst) || plainTime(text, DateOrder::MonthFirst))) {
    return ": it is ambiguous whether the day or the month comes first. Say --date-order dmy or mdy";
  }
  const bool is_numeric = type.isNumber() || type.isDecimal();
  if (is_numeric && !evidentNumber(text, spelling.decimal_mark) && (plainNumber(text, '.') || plainNumber(text, ','))) {
    return ": it is ambiguous whether a point or a comma is the decimal mark. Say which with --decimal";
  }
  return isNullWord(text) ? ". If it stands for NULL, the column must be Nullable" : "";
}
}  // namespace stoa
