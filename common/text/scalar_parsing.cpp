// Floats are read by fast_float; the rest by hand.
#include "common/text/scalar_parsing.h"

#include <fast_float/fast_float.h>
#include "common/text/decimal_text.h"
#include "common/time/time_zone.h"

namespace stoa {
namespace {
template <class Float>
bool parseFloat(std::string_view text, Float& value) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  const char* end = text.data() + text.size();
  const auto result = fast_float::from_chars(text.data(), end, value);
  return result.ec != std::errc::invalid_argument && result.ptr == end;
}

bool takeTimeOfDay(TextCursor& text, Int32& seconds, UInt32& nanoseconds) {
  Int32 hour = 0;
  Int32 minute = 0;
  Int32 second = 0;
  if (!text.takeNumber(1, 2, hour) || !text.skip(':') || !text.takeNumber(2, 2, minute)) return false;
  if (text.skip(':')) {
    if (!text.takeNumber(2, 2, second)) return false;
    if (text.skip('.')) {
      if (!isAsciiDigit(text.peek())) return false;
      nanoseconds = takeNanoseconds(text);
    }
  }
  seconds = hour * kSecondsPerHour + minute * kSecondsPerMinute + second;
  return hour < 24 && minute < 60 && second < 60;
}

bool parseCivilTime(std::string_view whole, const TimeZone& zone, Instant& instant) {
  TextCursor text(whole);
  CivilDate date{};
  if (!takeDate(text, date) || !isValid(date)) return false;
  if (text.atEnd()) {
    instant.seconds = zone.startOfDay(dayOf(date));
    return true;
  }
  Int32 seconds = 0;
  if (!(text.skip(' ') || text.skip('T')) || !takeTimeOfDay(text, seconds, instant.nanoseconds)) return false;
  const Int64 local = secondsOfDay(dayOf(date)) + seconds;
  if (text.atEnd()) {
    instant.seconds = zone.toUnix(local);
    return true;
  }
  text.skip(' ');
  Int32 offset = 0;
  if (!text.skip('Z') && !text.skipWord("UTC") && !takeUtcOffset(text, offset)) return false;
  instant.seconds = local - offset;
  return text.atEnd();
}

/// Four, six or eight digits are more likely a year, a month or a date than a moment in the early 1970s.
bool isLikeDate(std::string_view text) {
  return (text.size() == 4 || text.size() == 6 || text.size() == 8) && text.find('.') == std::string_view::npos;
}
}  // namespace

bool parseNumber(std::string_view text, Float32& value) { return parseFloat(text, value); }
bool parseNumber(std::string_view text, Float64& value) { return parseFloat(text, value); }

bool parseBool(std::string_view text, UInt8& value) {
  static constexpr std::string_view kWords[] = {"false",   "true",   "0",        "1",      "f",   "t",
                                                "no",      "yes",    "n",        "y",      "off", "on",
                                                "disable", "enable", "disabled", "enabled"};
  for (size_t index = 0; index < std::size(kWords); ++index) {
    if (equalsIgnoringCase(text, kWords[index])) {
      value = index % 2;
      return true;
    }
  }
  return false;
}

bool takeDate(TextCursor& text, CivilDate& date) {
  if (!text.takeNumber(4, 4, date.year)) return false;
  const char separator = text.peek();
  if (isAsciiDigit(separator)) return text.takeNumber(2, 2, date.month) && text.takeNumber(2, 2, date.day);
  return (separator == '-' || separator == '/' || separator == '.') && text.skip(separator) &&
         text.takeNumber(1, 2, date.month) && text.skip(separator) && text.takeNumber(1, 2, date.day);
}

UInt32 takeNanoseconds(TextCursor& text) {
  const std::string_view digits = text.takeWhile(isAsciiDigit);
  UInt32 nanoseconds = 0;
  for (size_t place = 0; place < Instant::kScale; ++place) {
    nanoseconds = nanoseconds * 10 + (place < digits.size() ? digits[place] - '0' : 0);
  }
  return nanoseconds;
}

bool takeUtcOffset(TextCursor& text, Int32& seconds) {
  const bool negative = text.skip('-');
  Int32 hours = 0;
  Int32 minutes = 0;
  if (!(negative || text.skip('+')) || !text.takeNumber(1, 2, hours)) return false;
  if ((text.skip(':') || isAsciiDigit(text.peek())) && !text.takeNumber(2, 2, minutes)) return false;
  seconds = (hours * kSecondsPerHour + minutes * kSecondsPerMinute) * (negative ? -1 : 1);
  return hours < 24 && minutes < 60;
}

bool parseDay(std::string_view text, Int32& day) {
  TextCursor cursor(text);
  CivilDate date{};
  if (!takeDate(cursor, date) || !cursor.atEnd() || !isValid(date)) return false;
  day = dayOf(date);
  return true;
}

bool parseDate(std::string_view text, UInt16& value) {
  Int32 day = 0;
  if (!parseDay(text, day) && text != "0000-00-00") return false;
  value = static_cast<UInt16>(day);
  return day == value;
}

bool parseUnixTime(std::string_view text, const TimeZone& zone, Int64& unix_seconds) {
  Instant instant;
  if (!parseCivilTime(text, zone, instant)) return !isLikeDate(text) && parseNumber(text, unix_seconds);
  unix_seconds = instant.seconds;
  return true;
}

bool parseTimestamp(std::string_view text, Instant& instant) {
  constexpr size_t kSecondDigits = 10;
  constexpr int kMaxSecondDigits = 12;
  constexpr Int64 kNanoseconds = 1'000'000'000;
  const size_t extra = text.size() - kSecondDigits;
  const bool is_finer = (extra == 3 || extra == 6 || extra == 9) && std::ranges::all_of(text, isAsciiDigit);
  const int scale = Instant::kScale - (is_finer ? static_cast<int>(extra) : 0);
  Int128 total = 0;
  if (parseDecimal(text, kMaxSecondDigits + Instant::kScale, scale, total) != DecimalReading::Read) return false;
  const auto fraction = static_cast<UInt32>(floorModulo(static_cast<Int64>(total % kNanoseconds), kNanoseconds));
  instant = {static_cast<Int64>((total - fraction) / kNanoseconds), fraction};
  return instant.seconds >= Instant::kFirstSecond && instant.seconds <= Instant::kLastSecond;
}

bool parseInstant(std::string_view text, const TimeZone& zone, Instant& instant) {
  instant = {};
  return parseCivilTime(text, zone, instant) || (!isLikeDate(text) && parseTimestamp(text, instant));
}

bool parseDateTime(std::string_view text, const TimeZone& zone, UInt32& value) {
  Int64 seconds = 0;
  if (!parseUnixTime(text, zone, seconds) && text != "0000-00-00 00:00:00") return false;
  value = static_cast<UInt32>(seconds);
  return seconds == value;
}
}  // namespace stoa
