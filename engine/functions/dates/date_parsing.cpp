// parseDateTime: reads times in a format of the user's choosing.
#include "common/text/escaping.h"
#include "common/text/scalar_parsing.h"
#include "common/time/calendar_names.h"
#include "engine/functions/casts/conversion.h"
#include "engine/functions/dates/time_argument.h"
#include "engine/functions/dates/time_format.h"
#include "engine/functions/dates/zoned_functions.h"
#include "engine/functions/vectorize.h"

namespace stoa {
namespace {
/// What has been read of one text.
struct Fields {
  CivilDate date{2000, 1, 1};
  std::optional<Int32> day_of_year;
  Int32 hour = 0;
  Int32 minute = 0;
  Int32 second = 0;
  bool twelve_hours = false;
  bool afternoon = false;
  std::optional<Int32> offset;

  std::optional<UInt32> time(const TimeZone& zone) const {
    if (!isValid(date) || hour > 23 || minute > 59 || second > 59) return std::nullopt;
    const Int32 day = day_of_year ? dayOf({date.year, 1, *day_of_year}) : dayOf(date);
    if (civilDate(day).year != date.year) return std::nullopt;
    const Int32 hours = twelve_hours ? hour % 12 + (afternoon ? 12 : 0) : hour;
    const Int64 local = secondsOfDay(day) + (hours * kSecondsPerHour + minute * kSecondsPerMinute + second);
    const Int64 seconds = offset ? local - *offset : zone.toUnix(local);
    return seconds == clampToDateTime(seconds) ? std::optional<UInt32>(seconds) : std::nullopt;
  }
};

/// Takes one of the names, cut to `length`. Returns its position from 1, or 0.
Int32 takeName(TextCursor& text, std::span<const std::string_view> names, size_t length = SIZE_MAX) {
  for (size_t index = 0; index < names.size(); ++index) {
    if (text.skipWord(names[index].substr(0, length))) return static_cast<Int32>(index) + 1;
  }
  return 0;
}

bool takeMonthName(TextCursor& text, Fields& fields, size_t length) {
  fields.date.month = takeName(text, kMonthNames, length);
  return fields.date.month != 0;
}
bool takePaddedDay(TextCursor& text, Fields& fields) {
  text.skip(' ');
  return text.takeNumber(1, 2, fields.date.day);
}
bool takeShortYear(TextCursor& text, Fields& fields) {
  if (!text.takeNumber(2, 2, fields.date.year)) return false;
  fields.date.year += fields.date.year < 70 ? 2000 : 1900;
  return true;
}
bool takeHourOfTwelve(TextCursor& text, Fields& fields) {
  fields.twelve_hours = true;
  return text.takeNumber(1, 2, fields.hour) && fields.hour >= 1 && fields.hour <= 12;
}
bool takeHalfOfDay(TextCursor& text, Fields& fields) {
  fields.afternoon = text.skipWord("PM");
  return fields.afternoon || text.skipWord("AM");
}

using FieldReader = bool (*)(TextCursor& text, Fields& fields);
constexpr std::pair<char, FieldReader> kReaders[] = {
    {0, [](TextCursor& /*text*/, Fields& /*fields*/) { return true; }},
    {'a', [](TextCursor& text, Fields& /*fields*/) { return takeName(text, kWeekdayNames, kShortNameLength) != 0; }},
    {'b', [](TextCursor& text, Fields& fields) { return takeMonthName(text, fields, kShortNameLength); }},
    {'d', [](TextCursor& text, Fields& fields) { return text.takeNumber(2, 2, fields.date.day); }},
    {'e', takePaddedDay},
    {'f', [](TextCursor& text, Fields& /*fields*/) { return !text.takeWhile(isAsciiDigit).empty(); }},
    {'H', [](TextCursor& text, Fields& fields) { return text.takeNumber(1, 2, fields.hour); }},
    {'i', [](TextCursor& text, Fields& fields) { return text.takeNumber(2, 2, fields.minute); }},
    {'I', takeHourOfTwelve},
    {'j', [](TextCursor& text, Fields& fields) { return text.takeNumber(3, 3, fields.day_of_year.emplace()); }},
    {'m', [](TextCursor& text, Fields& fields) { return text.takeNumber(1, 2, fields.date.month); }},
    {'M', [](TextCursor& text, Fields& fields) { return takeMonthName(text, fields, SIZE_MAX); }},
    {'p', takeHalfOfDay},
    {'S', [](TextCursor& text, Fields& fields) { return text.takeNumber(2, 2, fields.second); }},
    {'W', [](TextCursor& text, Fields& /*fields*/) { return takeName(text, kWeekdayNames) != 0; }},
    {'y', takeShortYear},
    {'Y', [](TextCursor& text, Fields& fields) { return text.takeNumber(4, 4, fields.date.year); }},
    {'z', [](TextCursor& text, Fields& fields) { return takeUtcOffset(text, fields.offset.emplace()); }},
};

class TimeParser {
 public:
  TimeParser(std::string_view format, const TimeZone& zone) : zone_(&zone) {
    for (const auto& [text, letter] : splitTimeFormat(format)) {
      const auto* found = std::find_if(std::begin(kReaders), std::end(kReaders),
                                       [&](const auto& entry) { return entry.first == letter; });
      if (found == std::end(kReaders)) rejectSpecifier(letter);
      pieces_.emplace_back(text, found->second);
    }
  }

  std::optional<UInt32> operator()(std::string_view whole) const {
    TextCursor text(whole);
    Fields fields;
    for (const auto& [literal, read] : pieces_) {
      if (text.take(literal.size()) != literal || !read(text, fields)) return std::nullopt;
    }
    return text.atEnd() ? fields.time(*zone_) : std::nullopt;
  }

 private:
  const TimeZone* zone_;
  std::vector<std::pair<std::string, FieldReader>> pieces_;
};

BoundFunction bindParse(Call& call, bool or_null) {
  call.expectCount(1, 3);
  call.expectTypes(call.type(0).isString(), "a String, a format and a time zone");
  const std::string format = call.size() > 1 ? call.constantString(1) : "%F %T";
  const DataType type = dateTimeInZone(call, 2);
  const TimeParser parse(format, TimeZone::of(type, *call.context().time_zone));
  if (or_null) return {type.withNullable(), kernelOf(parse)};
  const auto parse_or_fail = [parse, format](std::string_view text) {
    if (const std::optional<UInt32> time = parse(text)) return *time;
    throw Error(ErrorCode::CANNOT_PARSE_DATETIME, "{} is no DateTime in the format {}", quoteExcerpt(text),
                quoteExcerpt(format));
  };
  return {.result = type, .kernel = kernelOf(parse_or_fail), .can_throw = true};
}
}  // namespace

void registerDateParsing(FunctionRegistry& registry) {
  addZoned(registry, "parseDateTime", "The DateTime that a string spells in a format of formatDateTime.",
           [](Call& call) { return bindParse(call, false); });
  addZoned(registry, "parseDateTimeOrNull", "parseDateTime, or NULL if the string does not fit the format.",
           [](Call& call) { return bindParse(call, true); })
      .alias("str_to_date")
      .anyCase();
  addZoned(registry, "parseDateTimeOrZero", "parseDateTime, or zero if the string does not fit the format.",
           [](Call& call) { return zeroForNull(bindParse(call, true)); });
}
}  // namespace stoa
