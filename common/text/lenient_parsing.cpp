// A best-effort time is read token by token. The length of a run of digits, and what follows it, say what it is.
#include "common/text/lenient_parsing.h"

#include <utility>
#include "common/text/scalar_parsing.h"
#include "common/time/calendar_names.h"
#include "common/time/time_zone.h"

namespace stoa {
namespace {
/// The position of `word`, whole or short, from 1; or 0.
Int32 findName(std::span<const std::string_view> names, std::string_view word) {
  for (size_t index = 0; index < names.size(); ++index) {
    if (word.size() >= kShortNameLength && equalsIgnoringCase(word, names[index].substr(0, word.size()))) {
      return static_cast<Int32>(index) + 1;
    }
  }
  return 0;
}

class TimeReader {
 public:
  TimeReader(std::string_view text, bool month_first, bool checks_clock)
      : text_(text), month_first_(month_first), checks_clock_(checks_clock) {}

  std::optional<Instant> read(const TimeZone& zone) {
    while (!text_.atEnd()) {
      if (!readToken()) return std::nullopt;
    }
    if (!year_) return std::nullopt;
    if (year_ == 0 && month_ == 0 && day_ == 0) return Instant();
    const CivilDate date{*year_, month_.value_or(1), day_.value_or(1)};
    if (!isValid(date)) return std::nullopt;
    const Int64 local = secondsOfDay(dayOf(date)) + time_.value_or(0);
    return Instant{offset_ ? local - *offset_ : zone.toUnix(local), nanoseconds_};
  }

 private:
  static bool setOnce(std::optional<Int32>& field, Int32 value) { return !std::exchange(field, value); }
  bool skipDateSeparator() { return text_.skip('-') || text_.skip('/') || text_.skip('.'); }

  bool readToken() {
    const char next = text_.peek();
    if (isAsciiDigit(next)) return readNumber(TextCursor(text_).takeWhile(isAsciiDigit).size());
    if (isAsciiLetter(next)) return readWord(text_.takeWhile(isAsciiLetter));
    if (next != '+' && next != '-') return text_.skip(' ') || text_.skip(',');
    Int32 offset = 0;
    return time_ && takeUtcOffset(text_, offset) && std::exchange(offset_, offset).value_or(0) == 0;
  }

  bool readNumber(size_t digits) {
    if (digits <= 2) return readShortNumber();
    if (year_) return (digits == 4 || digits == 6) && readPackedTime();
    if (digits != 4 && digits != 6 && digits != 8 && digits != 14) return false;
    if (!readField(year_, 4)) return false;
    for (std::optional<Int32>* field : {&month_, &day_}) {
      if (digits == 4 ? !skipDateSeparator() : !isAsciiDigit(text_.peek())) return true;
      if (!(field == &month_ ? readMonth() : readField(day_, 2))) return false;
    }
    return true;
  }

  bool readField(std::optional<Int32>& field, size_t max_digits) {
    Int32 value = 0;
    return text_.takeNumber(1, max_digits, value) && setOnce(field, value);
  }

  bool readMonth() {
    if (isAsciiDigit(text_.peek())) return readField(month_, 2);
    return setOnce(month_, findName(kMonthNames, text_.takeWhile(isAsciiLetter)));
  }

  /// An hour, a day, or the start of a date with the day first.
  bool readShortNumber() {
    Int32 number = 0;
    text_.takeNumber(1, 2, number);
    if (text_.peek() == ':' || (day_ && year_)) return readTimeFrom(number);
    if (!setOnce(day_, number)) return false;
    if (!skipDateSeparator()) {
      for (const std::string_view ending : {"st", "nd", "rd", "th"}) text_.skipWord(ending);
      return true;
    }
    const bool swapped = month_first_ && isAsciiDigit(text_.peek());
    if (!readMonth()) return false;
    if (swapped) std::swap(month_, day_);
    if (month_ > 12) std::swap(month_, day_);
    if (!skipDateSeparator()) return true;
    const size_t digits = TextCursor(text_).takeWhile(isAsciiDigit).size();
    if (!text_.takeNumber(2, 4, number) || (digits != 2 && digits != 4)) return false;
    return setOnce(year_, digits == 4 ? number : number + (number < 70 ? 2000 : 1900));
  }

  bool readTimeFrom(Int32 hour) {
    Int32 minute = 0;
    Int32 second = 0;
    if (text_.skip(':') && !text_.takeNumber(1, 2, minute)) return false;
    if (text_.skip(':') && !text_.takeNumber(1, 2, second)) return false;
    return setTime(hour, minute, second);
  }

  bool readPackedTime() {
    Int32 fields[3] = {};
    for (Int32& field : fields) text_.takeNumber(0, 2, field);
    return setTime(fields[0], fields[1], fields[2]);
  }

  bool setTime(Int32 hour, Int32 minute, Int32 second) {
    if (checks_clock_ && (hour > 23 || minute > 59 || second > 59)) return false;
    if (text_.skip('.')) nanoseconds_ = takeNanoseconds(text_);
    return setOnce(time_, hour * kSecondsPerHour + minute * kSecondsPerMinute + second);
  }

  bool readWord(std::string_view word) {
    const auto is = [&](std::string_view other) { return equalsIgnoringCase(word, other); };
    if (is("Z") || is("UTC") || is("GMT")) return setOnce(offset_, 0);
    if (is("AM") || is("PM")) {
      constexpr Int32 kHalfDay = kSecondsPerDay / 2;
      if (time_ && *time_ < kHalfDay + kSecondsPerHour) time_ = *time_ % kHalfDay + (is("PM") ? kHalfDay : 0);
      return time_.has_value();
    }
    if (const Int32 month = findName(kMonthNames, word)) return setOnce(month_, month);
    return word == "T" || findName(kWeekdayNames, word) != 0;
  }

  TextCursor text_;
  bool month_first_;
  bool checks_clock_;
  UInt32 nanoseconds_ = 0;
  std::optional<Int32> year_;
  std::optional<Int32> month_;
  std::optional<Int32> day_;
  std::optional<Int32> time_;
  std::optional<Int32> offset_;
};
}  // namespace

std::optional<UInt64> parseWrappedInteger(std::string_view text, bool allow_minus) {
  TextCursor cursor(text);
  const bool negative = allow_minus && cursor.skip('-');
  if (!negative) cursor.skip('+');
  const std::string_view digits = cursor.takeWhile(isAsciiDigit);
  if (digits.empty() || !cursor.atEnd()) return std::nullopt;
  UInt64 value = 0;
  for (const char digit : digits) value = value * 10 + (digit - '0');
  return negative ? 0 - value : value;
}

std::optional<Int32> parseLenientDay(std::string_view text, Int32 zero) {
  TextCursor cursor(text);
  CivilDate date{};
  if (!takeDate(cursor, date)) return std::nullopt;
  if (!cursor.atEnd()) {
    if (!cursor.skip(' ') && !cursor.skip('T')) return std::nullopt;
    const std::string_view time = cursor.takeWhile([](char c) { return isAsciiDigit(c) || c == ':' || c == '.'; });
    if (time.size() < std::string_view("06:07:08").size() || !cursor.atEnd()) return std::nullopt;
  }
  return isValid({date.year, date.month, 1}) && date.day >= 1 && date.day <= 31 ? dayOf(date) : zero;
}

std::optional<Instant> parseBasicTime(std::string_view text, const TimeZone& zone, bool precise) {
  constexpr size_t kDateBytes = std::string_view("2024-03-05").size();
  UInt64 timestamp = 0;
  const bool is_whole = parseDigits(text, timestamp);
  if (is_whole && text.size() <= 4) return std::nullopt;
  if (is_whole && !precise) return Instant{static_cast<Int64>(std::min<UInt64>(timestamp, kMaxDateTime))};
  if (Instant instant; precise && parseTimestamp(text, instant)) return instant;
  const std::optional<Int32> day =
      text.size() < kDateBytes ? std::nullopt : parseLenientDay(text.substr(0, kDateBytes));
  if (!day) return std::nullopt;
  TextCursor time(text.substr(kDateBytes));
  Int32 seconds = 0;
  if (time.skip(' ') || time.skip('T')) {
    for (Int32 index = 0, field = 0; index < 3; ++index) {
      if ((index > 0 && !time.skip(':')) || !time.takeNumber(2, 2, field)) return std::nullopt;
      seconds = seconds * 60 + field;
    }
  }
  const UInt32 nanoseconds = precise && time.skip('.') ? takeNanoseconds(time) : 0;
  if (!time.atEnd()) return std::nullopt;
  return Instant{zone.toUnix(secondsOfDay(*day) + seconds), nanoseconds};
}

std::optional<Instant> parseBestEffortTime(std::string_view text, const TimeZone& zone, bool month_first,
                                           bool checks_clock) {
  // Nine or ten digits of seconds, perhaps with milli-, micro- or nanoseconds. Other runs of digits may be dates.
  const size_t digits = TextCursor(text).takeWhile(isAsciiDigit).size();
  if (Instant instant; (digits == 9 || (digits >= 10 && digits % 3 == 1)) && parseTimestamp(text, instant))
    return instant;
  return TimeReader(text, month_first, checks_clock).read(zone);
}
}  // namespace stoa
