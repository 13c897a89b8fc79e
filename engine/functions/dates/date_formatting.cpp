// Dates and times as text of the user's choosing: formatDateTime, dateName and monthName.
#include "common/text/ascii.h"
#include "common/text/escaping.h"
#include "common/text/scalar_writing.h"
#include "common/time/calendar_names.h"
#include "common/vectors/string_builder.h"
#include "engine/functions/dates/time_argument.h"
#include "engine/functions/dates/time_format.h"
#include "engine/functions/dates/zoned_functions.h"

namespace stoa {
namespace {
struct Moment {
  Int32 day;
  CivilDate date;
  UInt32 seconds;  ///< Since midnight.
  Int32 offset;

  UInt32 hour() const { return seconds / kSecondsPerHour; }
  UInt32 minute() const { return seconds / kSecondsPerMinute % 60; }
  std::string_view monthName() const { return kMonthNames[date.month - 1]; }
  std::string_view weekdayName() const { return kWeekdayNames[dayOfWeek(day) - 1]; }
};

/// Writes at most kMaxScalarBytes.
using FieldWriter = char* (*)(const Moment& at, char* out);

char* put(std::string_view text, char* out) { return std::copy(text.begin(), text.end(), out); }
char* writeOffset(const Moment& at, char* out) {
  const UInt32 minutes = std::abs(at.offset) / kSecondsPerMinute;
  return writeTwoDigits(minutes % 60, writeTwoDigits(minutes / 60, put(at.offset < 0 ? "-" : "+", out)));
}
char* writeDayOfYear(const Moment& at, char* out) {
  return writeTwoDigits(dayOfYear(at.day) % 100, writeNumber(dayOfYear(at.day) / 100, out));
}

/// formatDateTime knows a field by its `letter`, and dateName by its `part`.
struct Field {
  char letter;
  FieldWriter write;
  std::string_view part;
};

constexpr Field kFields[] = {
    {'a', [](const Moment& at, char* out) { return put(at.weekdayName().substr(0, kShortNameLength), out); }},
    {'b', [](const Moment& at, char* out) { return put(at.monthName().substr(0, kShortNameLength), out); }},
    {'C', [](const Moment& at, char* out) { return writeTwoDigits(at.date.year / 100, out); }},
    {'d', [](const Moment& at, char* out) { return writeTwoDigits(at.date.day, out); }},
    {'e', [](const Moment& at, char* out) { return writeNumber(at.date.day, out); }, "day"},
    {'f', [](const Moment& /*at*/, char* out) { return put("000000", out); }},
    {'g', [](const Moment& at, char* out) { return writeTwoDigits(isoYear(at.day) % 100, out); }},
    {'G', [](const Moment& at, char* out) { return writeNumber(isoYear(at.day), out); }},
    {'H', [](const Moment& at, char* out) { return writeTwoDigits(at.hour(), out); }},
    {'i', [](const Moment& at, char* out) { return writeTwoDigits(at.minute(), out); }},
    {'I', [](const Moment& at, char* out) { return writeTwoDigits((at.hour() + 11) % 12 + 1, out); }},
    {'j', writeDayOfYear},
    {'m', [](const Moment& at, char* out) { return writeTwoDigits(at.date.month, out); }},
    {'M', [](const Moment& at, char* out) { return put(at.monthName(), out); }, "month"},
    {'p', [](const Moment& at, char* out) { return put(at.hour() < 12 ? "AM" : "PM", out); }},
    {'Q', [](const Moment& at, char* out) { return writeNumber((at.date.month + 2) / 3, out); }, "quarter"},
    {'S', [](const Moment& at, char* out) { return writeTwoDigits(at.seconds % 60, out); }},
    {'u', [](const Moment& at, char* out) { return writeNumber(dayOfWeek(at.day), out); }},
    {'V', [](const Moment& at, char* out) { return writeTwoDigits(isoWeek(at.day), out); }},
    {'w', [](const Moment& at, char* out) { return writeNumber(dayOfWeek(at.day) % 7, out); }},
    {'W', [](const Moment& at, char* out) { return put(at.weekdayName(), out); }, "weekday"},
    {'y', [](const Moment& at, char* out) { return writeTwoDigits(at.date.year % 100, out); }},
    {'Y', [](const Moment& at, char* out) { return writeNumber(at.date.year, out); }, "year"},
    {'z', writeOffset},
    {0, [](const Moment& at, char* out) { return writeNumber(isoWeek(at.day), out); }, "week"},
    {0, [](const Moment& at, char* out) { return writeNumber(dayOfYear(at.day), out); }, "dayofyear"},
    {0, [](const Moment& at, char* out) { return writeNumber(at.hour(), out); }, "hour"},
    {0, [](const Moment& at, char* out) { return writeNumber(at.minute(), out); }, "minute"},
    {0, [](const Moment& at, char* out) { return writeNumber(at.seconds % 60, out); }, "second"},
};

/// Literal text, and then a field unless it is null.
struct Piece {
  std::string text;
  FieldWriter write = nullptr;
};

FieldWriter writerFor(char letter) {
  for (const Field& field : kFields) {
    if (field.letter == letter) return field.write;
  }
  rejectSpecifier(letter);
}

BoundFunction formatter(const TimeArgument& argument, size_t index, std::vector<Piece> pieces) {
  size_t max_bytes = 0;
  for (const Piece& piece : pieces) max_bytes += piece.text.size() + kMaxScalarBytes;
  return {TypeId::String, [=, pieces = std::move(pieces)](Vectors in, size_t rows) {
            StringBuilder results(rows);
            for (size_t row = 0; row < rows; ++row) {
              const Int64 value = argument.valueAt(in[index], row);
              const Int64 local = argument.localTime(value);
              const Int32 day = dayOfSeconds(local);
              const Moment at{day, civilDate(day), timeOfDay(local),
                              argument.is_date ? 0 : static_cast<Int32>(local - value)};
              results.appendWith(max_bytes, [&](char* start) {
                char* out = start;
                for (const auto& [text, write] : pieces) out = write ? write(at, put(text, out)) : put(text, out);
                return out - start;
              });
            }
            return std::move(results).finish();
          }};
}

Binding bindFormatDateTime(Call& call) {
  call.expectCount(2, 3);
  const TimeArgument argument = call.size() == 3 ? TimeArgument::ofDateTime(call, 0, 2) : TimeArgument::of(call, 0, 2);
  std::vector<Piece> pieces;
  for (const auto& [text, letter] : splitTimeFormat(call.constantString(1))) {
    pieces.push_back({text, letter ? writerFor(letter) : nullptr});
  }
  return formatter(argument, 0, std::move(pieces));
}

Binding bindDateName(Call& call) {
  call.expectCount(2, 3);
  const std::string& part = call.constantString(0);
  for (const Field& field : kFields) {
    if (part.empty() || !equalsIgnoringCase(part, field.part)) continue;
    const bool of_clock = field.part == "hour" || field.part == "minute" || field.part == "second";
    return formatter(of_clock ? TimeArgument::ofDateTime(call, 1, 2) : TimeArgument::of(call, 1, 2), 1,
                     {{"", field.write}});
  }
  throw Error(ErrorCode::BAD_ARGUMENTS, "{} is not a part of a date, such as 'month' or 'weekday'", quoteExcerpt(part));
}

Binding bindMonthName(Call& call) {
  call.expectCount(1);
  return formatter(TimeArgument::of(call, 0, 1), 0, {{"", writerFor('M')}});
}
}  // namespace

void registerDateFormatting(FunctionRegistry& registry) {
  addZoned(registry, "formatDateTime", "A date or time as text, by a format with MySQL's % specifiers.",
           bindFormatDateTime)
      .alias("DATE_FORMAT")
      .anyCase();
  addZoned(registry, "dateName", "One part of a date or time as text, such as its 'weekday'.", bindDateName).anyCase();
  addZoned(registry, "monthName", "The English name of the month.", bindMonthName).anyCase();
}
}  // namespace stoa
