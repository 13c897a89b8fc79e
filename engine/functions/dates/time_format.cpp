// Splits formats into their fields, and expands their abbreviations.
#include "engine/functions/dates/time_format.h"

#include <algorithm>
#include "common/error.h"
#include "common/text/escaping.h"
#include "common/text/text_cursor.h"

namespace stoa {
namespace {
using enum TimeField;

struct Specifier {
  char letter;
  TimeField field;
  size_t width = 1;
  size_t min_digits = 1;
};

constexpr Specifier kMySqlSpecifiers[] = {{'a', WeekdayName},
                                          {'b', MonthName},
                                          {'C', Century, 2, 2},
                                          {'d', Day, 2, 2},
                                          {'e', Day},
                                          {'f', Fraction, 6},
                                          {'g', ShortIsoYear, 2, 2},
                                          {'G', IsoYear, 4, 4},
                                          {'H', Hour, 2},
                                          {'i', Minute, 2, 2},
                                          {'I', HourOfHalfFromOne, 2},
                                          {'j', DayOfYear, 3, 3},
                                          {'m', Month, 2},
                                          {'M', MonthName, kLongName},
                                          {'p', HalfOfDay},
                                          {'Q', Quarter},
                                          {'S', Second, 2, 2},
                                          {'u', Weekday},
                                          {'V', IsoWeek, 2, 2},
                                          {'w', WeekdayFromSunday},
                                          {'W', WeekdayName, kLongName},
                                          {'y', ShortYear, 2, 2},
                                          {'Y', Year, 4, 4},
                                          {'z', Offset}};

constexpr std::pair<char, std::string_view> kMySqlAbbreviations[] = {
    {'c', "%m"}, {'D', "%m/%d/%y"}, {'F', "%Y-%m-%d"}, {'h', "%I"}, {'k', "%H"}, {'l', "%I"},
    {'n', "\n"}, {'r', "%I:%i %p"}, {'R', "%H:%i"},    {'s', "%S"}, {'t', "\t"}, {'T', "%H:%i:%S"}};

/// The width is how often the letter is repeated.
constexpr Specifier kJodaSpecifiers[] = {
    {'a', HalfOfDay}, {'C', Century},     {'d', Day},        {'D', DayOfYear},
    {'e', Weekday},   {'E', WeekdayName}, {'G', Era},        {'h', HourOfHalfFromOne},
    {'H', Hour},      {'k', HourFromOne}, {'K', HourOfHalf}, {'m', Minute},
    {'M', Month},     {'s', Second},      {'S', Fraction},   {'w', IsoWeek},
    {'x', IsoYear},   {'y', Year},        {'Y', Year},       {'z', ZoneName},
    {'Z', Offset}};

/// The last piece has no field yet, before and after.
void addField(const Specifier& specifier, TimeFormat& pieces) {
  pieces.back() = {std::move(pieces.back().text), specifier.field, specifier.width, specifier.min_digits};
  pieces.emplace_back();
}

[[noreturn]] void rejectSpecifier(char letter) {
  const std::string specifier = quoteExcerpt(letter ? std::string{'%', letter} : "%");
  if (std::string_view("UvxX").find(letter) != std::string_view::npos) {
    throw Error(ErrorCode::NOT_IMPLEMENTED, "The specifier {} is not implemented", specifier);
  }
  throw Error(ErrorCode::BAD_ARGUMENTS, "A time format has no specifier {}. Write %% for a percent sign", specifier);
}

void appendMySqlPieces(std::string_view format, TimeFormat& pieces) {
  for (TextCursor text(format); !text.atEnd();) {
    pieces.back().text += text.takeWhile([](char c) { return c != '%'; });
    if (!text.skip('%')) return;
    const char letter = text.peek();
    text.take(1);
    const auto* abbreviation =
        std::ranges::find(kMySqlAbbreviations, letter, &std::pair<char, std::string_view>::first);
    const auto* specifier = std::ranges::find(kMySqlSpecifiers, letter, &Specifier::letter);
    if (letter == '%') {
      pieces.back().text += letter;
    } else if (abbreviation != std::end(kMySqlAbbreviations)) {
      appendMySqlPieces(abbreviation->second, pieces);
    } else if (specifier != std::end(kMySqlSpecifiers)) {
      addField(*specifier, pieces);
    } else {
      rejectSpecifier(letter);
    }
  }
}

/// After an opening quote. Two quotes stand for one, inside quotes or not.
std::string takeQuoted(TextCursor& text) {
  if (text.skip('\'')) return "'";
  std::string literal;
  while (true) {
    literal += text.takeWhile([](char c) { return c != '\''; });
    if (!text.skip('\'')) throw Error(ErrorCode::BAD_ARGUMENTS, "A quote in a time format is not closed");
    if (!text.skip('\'')) return literal;
    literal += '\'';
  }
}

Specifier takeJodaSpecifier(TextCursor& text) {
  const char letter = text.peek();
  const size_t width = text.takeWhile([letter](char c) { return c == letter; }).size();
  const auto* found = std::ranges::find(kJodaSpecifiers, letter, &Specifier::letter);
  if (found == std::end(kJodaSpecifiers)) {
    throw Error(ErrorCode::NOT_IMPLEMENTED, "The letter {} of a Joda format is not implemented. Put text in quotes",
                letter);
  }
  if (found->field == Month && width > 2) return {letter, MonthName, width};
  if (found->field == Year && width == 2) return {letter, ShortYear, width, 2};
  return {letter, found->field, width};
}
}  // namespace

TimeFormat splitMySqlFormat(std::string_view format) {
  TimeFormat pieces(1);
  appendMySqlPieces(format, pieces);
  return pieces;
}

TimeFormat splitJodaFormat(std::string_view format) {
  TimeFormat pieces(1);
  for (TextCursor text(format); !text.atEnd();) {
    if (isAsciiLetter(text.peek())) {
      addField(takeJodaSpecifier(text), pieces);
    } else {
      pieces.back().text += text.skip('\'') ? takeQuoted(text) : std::string(text.take(1));
    }
  }
  return pieces;
}
}  // namespace stoa
