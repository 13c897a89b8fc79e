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
using enum TimeField;

/// One value of the argument, taken apart.
struct Moment {
  const TimeArgument& argument;
  Int64 value;
  Int32 day;
  CivilDate date;
  UInt32 seconds;  ///< Since midnight.

  UInt32 hour() const { return seconds / kSecondsPerHour; }
};

UInt32 numberOf(TimeField field, const Moment& at) {
  switch (field) {
    case Century:
      return at.date.year / 100;
    case Year:
      return at.date.year;
    case ShortYear:
      return at.date.year % 100;
    case IsoYear:
      return std::max(isoYear(at.day), 0);
    case ShortIsoYear:
      return std::max(isoYear(at.day), 0) % 100;
    case Quarter:
      return (at.date.month + 2) / 3;
    case Month:
      return at.date.month;
    case IsoWeek:
      return isoWeek(at.day);
    case DayOfYear:
      return dayOfYear(at.day);
    case Day:
      return at.date.day;
    case Weekday:
      return dayOfWeek(at.day);
    case WeekdayFromSunday:
      return dayOfWeek(at.day) % 7;
    case Hour:
      return at.hour();
    case HourFromOne:
      return (at.hour() + 23) % 24 + 1;
    case HourOfHalf:
      return at.hour() % 12;
    case HourOfHalfFromOne:
      return (at.hour() + 11) % 12 + 1;
    case Minute:
      return at.seconds / kSecondsPerMinute % 60;
    default:
      return at.seconds % 60;
  }
}

char* put(std::string_view text, char* out) { return std::copy(text.begin(), text.end(), out); }

char* writePadded(UInt32 number, size_t width, char* out) {
  if (width == 2 && number < 100) return writeTwoDigits(number, out);
  size_t digits = 1;
  for (UInt32 rest = number; rest >= 10; rest /= 10) ++digits;
  return writeNumber(number, std::fill_n(out, width - std::min(width, digits), '0'));
}

char* writeOffset(const Moment& at, char* out) {
  const Int32 offset = at.argument.is_date ? 0 : at.argument.zone->offsetAt(at.argument.time(at.value));
  const UInt32 minutes = std::abs(offset) / kSecondsPerMinute;
  return writeTwoDigits(minutes % 60, writeTwoDigits(minutes / 60, put(offset < 0 ? "-" : "+", out)));
}

char* writeField(const FormatPiece& piece, const Moment& at, char* out) {
  if (isNumeric(piece.field)) return writePadded(numberOf(piece.field, at), piece.width, out);
  constexpr size_t kMaxFractionDigits = 9;
  const size_t name_length = piece.width < kLongName ? kShortNameLength : SIZE_MAX;
  switch (piece.field) {
    case Fraction:
      writePadded(at.argument.nanoseconds(at.value), kMaxFractionDigits, out);
      return out + std::min(piece.width, kMaxFractionDigits);
    case Era:
      return put(piece.width < kLongName ? "AD" : "Anno Domini", out);
    case MonthName:
      return put(kMonthNames[at.date.month - 1].substr(0, name_length), out);
    case WeekdayName:
      return put(kWeekdayNames[dayOfWeek(at.day) - 1].substr(0, name_length), out);
    case HalfOfDay:
      return put(at.hour() < 12 ? "AM" : "PM", out);
    case Offset:
      return writeOffset(at, out);
    case ZoneName:
      return put(at.argument.zone->name(), out);
    default:
      return out;
  }
}

BoundFunction formatter(const TimeArgument& argument, size_t index, TimeFormat format) {
  size_t max_bytes = 0;
  for (const FormatPiece& piece : format) {
    max_bytes += piece.text.size() + piece.width + kMaxScalarBytes + argument.zone->name().size();
  }
  return {TypeId::String, [=, format = std::move(format)](Vectors in, size_t rows) {
            StringBuilder results(rows);
            for (size_t row = 0; row < rows; ++row) {
              const Int64 value = argument.valueAt(in[index], row);
              const Int64 local = argument.localTime(value);
              const Int32 day = dayOfSeconds(local);
              const Moment at{argument, value, day, civilDate(day), timeOfDay(local)};
              results.appendWith(max_bytes, [&](char* start) {
                char* out = start;
                for (const FormatPiece& piece : format) out = writeField(piece, at, put(piece.text, out));
                return out - start;
              });
            }
            return std::move(results).finish();
          }};
}

FunctionBinder formatWith(TimeFormat (*split)(std::string_view)) {
  return [split](Call& call) {
    call.expectCount(2, 3);
    const TimeArgument argument = TimeArgument::of(call, 0, 2);
    TimeFormat format = split(call.constantString(1));
    for (const FormatPiece& piece : format) {
      if (piece.field != ZoneName) continue;
      if (piece.width < kLongName)
        throw Error(ErrorCode::NOT_IMPLEMENTED, "Short names of time zones are not implemented");
      dependOnQueryZone(call);
    }
    return formatter(argument, 0, std::move(format));
  };
}

Binding bindDateName(Call& call) {
  constexpr std::pair<std::string_view, TimeField> kParts[] = {
      {"year", Year}, {"quarter", Quarter},     {"month", MonthName}, {"week", IsoWeek},  {"dayofyear", DayOfYear},
      {"day", Day},   {"weekday", WeekdayName}, {"hour", Hour},       {"minute", Minute}, {"second", Second}};
  call.expectCount(2, 3);
  const std::string& part = call.constantString(0);
  for (const auto& [name, field] : kParts) {
    if (!equalsIgnoringCase(part, name)) continue;
    const bool of_clock = field >= Hour && field <= Second;
    return formatter(of_clock ? TimeArgument::ofTime(call, 1, 2) : TimeArgument::of(call, 1, 2), 1,
                     {{"", field, isNumeric(field) ? 1 : kLongName}});
  }
  throw Error(ErrorCode::BAD_ARGUMENTS, "{} is not a part of a date, such as 'month' or 'weekday'", quoteExcerpt(part));
}

Binding bindMonthName(Call& call) {
  call.expectCount(1);
  return formatter(TimeArgument::of(call, 0, 1), 0, {{"", MonthName, kLongName}});
}
}  // namespace

void registerDateFormatting(FunctionRegistry& registry) {
  addZoned(registry, "formatDateTime", "A date or time as text, by a format with MySQL's % specifiers.",
           formatWith(splitMySqlFormat))
      .alias("DATE_FORMAT")
      .anyCase();
  addZoned(registry, "formatDateTimeInJodaSyntax", "A date or time as text, by a format such as 'yyyy-MM-dd HH:mm'.",
           formatWith(splitJodaFormat))
      .alias("FORMAT_DATETIME")
      .anyCase();
  addZoned(registry, "dateName", "One part of a date or time as text, such as its 'weekday'.", bindDateName).anyCase();
  addZoned(registry, "monthName", "The English name of the month.", bindMonthName).anyCase();
}
}  // namespace stoa
