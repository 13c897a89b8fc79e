// Reads numbers, dates and times. Each function takes all of its text or returns false: no spaces are skipped, and
// nothing wraps around or is clamped.
#pragma once
#include <limits>
#include "common/text/text_cursor.h"
#include "common/time/instant.h"

namespace stoa {
class TimeZone;

/// One or more decimal digits.
inline bool parseDigits(std::string_view text, UInt64& value) {
  constexpr size_t kSafeDigits = 19;
  UInt64 result = 0;
  for (size_t index = 0; index < text.size(); ++index) {
    const UInt8 digit = text[index] - '0';
    if (digit > 9) return false;
    if (index < kSafeDigits) [[likely]] {
      result = result * 10 + digit;
    } else if (__builtin_mul_overflow(result, 10, &result) || __builtin_add_overflow(result, digit, &result)) {
      return false;
    }
  }
  value = result;
  return !text.empty();
}

/// Digits with an optional sign.
template <class T>
  requires std::is_integral_v<T>
bool parseNumber(std::string_view text, T& value) {
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  UInt64 magnitude = 0;
  if (!parseDigits(text, magnitude)) return false;
  constexpr UInt64 kMax = std::numeric_limits<T>::max();
  constexpr UInt64 kMaxNegative = std::is_signed_v<T> ? kMax + 1 : 0;
  value = static_cast<T>(negative ? 0 - magnitude : magnitude);
  return magnitude <= (negative ? kMaxNegative : kMax);
}

/// Decimal or scientific notation, inf, infinity or nan, rounded to the nearest value of the type.
bool parseNumber(std::string_view text, Float32& value);
bool parseNumber(std::string_view text, Float64& value);

/// true/false, 1/0, t/f, yes/no, y/n, on/off, enable(d)/disable(d), in any case.
bool parseBool(std::string_view text, UInt8& value);

/// Takes the fields of a date, year first, without asking whether there is such a day.
bool takeDate(TextCursor& text, CivilDate& date);
/// Takes all the digits after a point, as nanoseconds.
UInt32 takeNanoseconds(TextCursor& text);
/// Takes an offset from UTC: +05, +0530 or -05:30.
bool takeUtcOffset(TextCursor& text, Int32& seconds);

/// 2024-03-05, 2024/3/5 or 20240305, as a day of calendar.h, in the years 0 to 9999.
bool parseDay(std::string_view text, Int32& day);
/// parseDay(), within the range of Date. MySQL's 0000-00-00 is the first day.
bool parseDate(std::string_view text, UInt16& value);

/// A Unix timestamp; or a date, and optionally a space or T, hh:mm[:ss[.fraction]], and Z or an offset such as +05:30.
/// Without an offset the time is `zone`'s. The fraction is dropped.
bool parseUnixTime(std::string_view text, const TimeZone& zone, Int64& unix_seconds);
/// parseUnixTime(), within the range of DateTime.
bool parseDateTime(std::string_view text, const TimeZone& zone, UInt32& value);
/// Digits with an optional sign and fraction, as seconds. Exactly 13, 16 or 19 digits are milli-, micro- or
/// nanoseconds.
bool parseTimestamp(std::string_view text, Instant& instant);
/// parseUnixTime() that keeps the fraction, and takes parseTimestamp()'s forms.
bool parseInstant(std::string_view text, const TimeZone& zone, Instant& instant);
}  // namespace stoa
