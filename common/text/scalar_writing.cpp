// Digits come from std::to_chars; the layout of floats is ClickHouse's, which is also JavaScript's.
#include "common/text/scalar_writing.h"

#include <charconv>
#include <cmath>
#include <limits>
#include "common/time/calendar.h"

namespace stoa {
namespace {
constexpr int kMinPlainExponent = -6;
constexpr int kMaxPlainExponent = 20;

char* put(std::string_view text, char* out) { return std::copy(text.begin(), text.end(), out); }

/// The number whose first digit stands for 10^exponent.
char* layOut(std::string_view digits, int exponent, char* out) {
  if (exponent < kMinPlainExponent || exponent > kMaxPlainExponent) {
    *out++ = digits[0];
    if (digits.size() > 1) out = put(digits.substr(1), put(".", out));
    *out++ = 'e';
    return std::to_chars(out, out + 4, exponent).ptr;
  }
  if (exponent < 0) return put(digits, std::fill_n(put("0.", out), -exponent - 1, '0'));
  const size_t whole = exponent + 1;
  if (digits.size() <= whole) return std::fill_n(put(digits, out), whole - digits.size(), '0');
  return put(digits.substr(whole), put(".", put(digits.substr(0, whole), out)));
}

template <class Float>
char* writeFloat(Float value, char* out) {
  if (std::isnan(value)) return put("nan", out);
  if (std::signbit(value)) *out++ = '-';
  value = std::abs(value);
  if (std::isinf(value)) return put("inf", out);
  constexpr auto kAllIntegersBelow = static_cast<Float>(UInt64{1} << std::numeric_limits<Float>::digits);
  if (value < kAllIntegersBelow && value == std::trunc(value)) {
    return std::to_chars(out, out + kMaxScalarBytes - 1, static_cast<UInt64>(value)).ptr;
  }
  char text[kMaxScalarBytes];  // d[.ddd]e+dd[d]
  const char* end = std::to_chars(text, text + sizeof(text), value, std::chars_format::scientific).ptr;
  const char* mark = end[-4] == 'e' ? end - 4 : end - 5;
  int exponent = 0;
  std::from_chars(mark + (mark[1] == '+' ? 2 : 1), end, exponent);
  if (mark == text + 1) return layOut({text, 1}, exponent, out);
  text[1] = text[0];
  return layOut({text + 1, mark}, exponent, out);
}
}  // namespace

char* writeNumber(UInt64 value, char* out) { return std::to_chars(out, out + kMaxScalarBytes, value).ptr; }
char* writeNumber(Int64 value, char* out) { return std::to_chars(out, out + kMaxScalarBytes, value).ptr; }
char* writeNumber(Float32 value, char* out) { return writeFloat(value, out); }
char* writeNumber(Float64 value, char* out) { return writeFloat(value, out); }

char* writeDate(Int32 day, char* out) {
  const CivilDate date = civilDate(std::clamp(day, kMinDate32, kMaxDate32));
  out = writeTwoDigits(date.year % 100, writeTwoDigits(date.year / 100, out));
  *out++ = '-';
  out = writeTwoDigits(date.month, out);
  *out++ = '-';
  return writeTwoDigits(date.day, out);
}

char* writeTimeOfDay(UInt32 seconds, char* out) {
  out = writeTwoDigits(seconds / kSecondsPerHour, out);
  *out++ = ':';
  out = writeTwoDigits(seconds / kSecondsPerMinute % 60, out);
  *out++ = ':';
  return writeTwoDigits(seconds % kSecondsPerMinute, out);
}

char* writeFraction(UInt64 digits, int scale, char* out) {
  if (scale == 0) return out;
  *out = '.';
  for (int place = scale; place > 0; --place, digits /= 10) out[place] = static_cast<char>('0' + digits % 10);
  return out + scale + 1;
}

char* writeDateTime(Int64 local_seconds, char* out) {
  out = writeDate(dayOfSeconds(local_seconds), out);
  *out++ = ' ';
  return writeTimeOfDay(timeOfDay(local_seconds), out);
}
}  // namespace stoa
