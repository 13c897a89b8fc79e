// The fields are collected first and put together at the end, so their order in the format does not matter.
#include "engine/functions/dates/time_parser.h"

#include <array>
#include "common/text/scalar_parsing.h"
#include "common/time/calendar_names.h"
#include "common/time/time_zone.h"

namespace stoa {
namespace {
using enum TimeField;

struct Range {
  Int32 min;
  Int32 max;
  size_t digits;
};
/// Of the numeric fields, in their order.
constexpr Range kRanges[] = {{0, 99, 2}, {0, 9999, 4}, {0, 99, 2},  {0, 9999, 4}, {0, 99, 2}, {1, 4, 1},
                             {1, 12, 2}, {1, 53, 2},   {1, 366, 3}, {1, 31, 2},   {1, 7, 1},  {0, 6, 1},
                             {0, 23, 2}, {1, 24, 2},   {0, 11, 2},  {1, 12, 2},   {0, 59, 2}, {0, 59, 2}};
static_assert(std::size(kRanges) == static_cast<size_t>(Second) + 1);

/// What has been read of one text.
class Fields {
 public:
  explicit Fields(const TimeZone& zone) : zone_(&zone) {}

  bool read(const FormatPiece& piece, TextCursor& text) {
    if (isNumeric(piece.field)) return readNumber(piece, text);
    switch (piece.field) {
      case Fraction:
        return readFraction(piece, text);
      case Era:
        return text.skipWord("AD");
      case MonthName:
        return readName(text, kMonthNames, Month);
      case WeekdayName:
        return readName(text, kWeekdayNames, Weekday);
      case HalfOfDay:
        at(HalfOfDay) = text.skipWord("PM") ? 12 : 0;
        return at(HalfOfDay) == 12 || text.skipWord("AM");
      case Offset:
        return takeUtcOffset(text, at(Offset).emplace());
      case ZoneName:
        zone_ = &TimeZone::byName(text.takeWhile([](char c) { return !isAsciiSpace(c); }));
        return true;
      default:
        return true;
    }
  }

  std::optional<Instant> time() {
    const std::optional<Int32> day = at(IsoWeek) || at(IsoYear) ? dayOfWeekDate() : dayOfDate();
    if (!day) return std::nullopt;
    const Int32 hour = at(HourOfHalf) ? *at(HourOfHalf) + at(HalfOfDay).value_or(0) : at(Hour).value_or(0);
    const Int32 seconds = hour * kSecondsPerHour + at(Minute).value_or(0) * kSecondsPerMinute + at(Second).value_or(0);
    const Int64 local = secondsOfDay(*day) + seconds;
    return Instant{at(Offset) ? local - *at(Offset) : zone_->toUnix(local),
                   static_cast<UInt32>(at(Fraction).value_or(0))};
  }

 private:
  static constexpr size_t kMaxDigits = 9;

  std::optional<Int32>& at(TimeField field) { return values_[static_cast<size_t>(field)]; }

  bool readNumber(const FormatPiece& piece, TextCursor& text) {
    const Range& range = kRanges[static_cast<size_t>(piece.field)];
    if (piece.field == Day && piece.width == 1) text.skip(' ');
    Int32 number = 0;
    if (!text.takeNumber(piece.min_digits, std::clamp(piece.width, range.digits, kMaxDigits), number)) return false;
    set(piece.field, number);
    return number >= range.min && number <= range.max;
  }

  /// Fields that say the same in other ways are kept as one of them.
  void set(TimeField field, Int32 number) {
    if (field == ShortYear || field == ShortIsoYear) {
      at(field == ShortYear ? Year : IsoYear) = number + (number < 70 ? 2000 : 1900);
    } else if (field == WeekdayFromSunday) {
      at(Weekday) = (number + 6) % 7 + 1;
    } else if (field == HourFromOne) {
      at(Hour) = number % 24;
    } else if (field == HourOfHalfFromOne) {
      at(HourOfHalf) = number % 12;
    } else {
      at(field) = number;
    }
  }

  bool readFraction(const FormatPiece& piece, TextCursor& text) {
    const size_t before = text.rest().size();
    Int32& nanoseconds = at(Fraction).emplace();
    if (!text.takeNumber(1, std::min(piece.width, kMaxDigits), nanoseconds)) return false;
    for (size_t digits = before - text.rest().size(); digits < kMaxDigits; ++digits) nanoseconds *= 10;
    text.takeWhile(isAsciiDigit);
    return true;
  }

  /// Whole or short.
  bool readName(TextCursor& text, std::span<const std::string_view> names, TimeField field) {
    for (size_t index = 0; index < names.size(); ++index) {
      if (!text.skipWord(names[index]) && !text.skipWord(names[index].substr(0, kShortNameLength))) continue;
      at(field) = static_cast<Int32>(index) + 1;
      return true;
    }
    return false;
  }

  Int32 year() { return at(Year).value_or(at(Century) ? *at(Century) * 100 : 1970); }

  std::optional<Int32> dayOfDate() {
    const CivilDate date{year(), at(Month).value_or(1), at(Day).value_or(1)};
    const Int32 day = at(DayOfYear) ? dayOf({date.year, 1, *at(DayOfYear)}) : dayOf(date);
    return isValid(date) && civilDate(day).year == date.year ? std::optional(day) : std::nullopt;
  }

  std::optional<Int32> dayOfWeekDate() {
    const Int32 first = mondayOf(dayOf({at(IsoYear).value_or(year()), 1, 4}));
    return first + (at(IsoWeek).value_or(1) - 1) * 7 + at(Weekday).value_or(1) - 1;
  }

  const TimeZone* zone_;
  std::array<std::optional<Int32>, static_cast<size_t>(None)> values_;
};
}  // namespace

std::optional<Instant> parseTime(std::string_view text, const TimeFormat& format, const TimeZone& zone) {
  TextCursor cursor(text);
  Fields fields(zone);
  for (const FormatPiece& piece : format) {
    if (cursor.take(piece.text.size()) != piece.text || !fields.read(piece, cursor)) return std::nullopt;
  }
  return cursor.atEnd() ? fields.time() : std::nullopt;
}
}  // namespace stoa
