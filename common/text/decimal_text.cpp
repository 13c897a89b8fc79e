// Decimals never pass through a float, so no digit is lost.
#include "common/text/decimal_text.h"

#include <algorithm>
#include "common/text/scalar_parsing.h"
#include "common/text/scalar_writing.h"
#include "common/types/decimal.h"

namespace stoa {
DecimalReading parseDecimal(std::string_view text, int precision, int scale, Int128& digits) {
  TextCursor cursor(text);
  const bool negative = cursor.skip('-');
  if (!negative) cursor.skip('+');
  const std::string_view whole = cursor.takeWhile(isAsciiDigit);
  const std::string_view fraction = cursor.skip('.') ? cursor.takeWhile(isAsciiDigit) : "";
  Int32 exponent = 0;
  const bool ends_well = cursor.atEnd() || (cursor.skipWord("e") && parseNumber(cursor.rest(), exponent));
  if (!ends_well || (whole.empty() && fraction.empty())) return DecimalReading::Malformed;

  const Int128 full = powerOfTen(precision - 1);
  Int64 wanted = static_cast<Int64>(whole.size()) + exponent + scale;
  Int128 result = 0;
  for (const std::string_view run : {whole, fraction}) {
    for (size_t index = 0; index < run.size() && wanted > 0; ++index, --wanted) {
      if (result >= full) return DecimalReading::TooLarge;
      result = result * 10 + (run[index] - '0');
    }
  }
  for (; wanted > 0 && result != 0; --wanted) {
    if (result >= full) return DecimalReading::TooLarge;
    result *= 10;
  }
  digits = negative ? -result : result;
  return DecimalReading::Read;
}

char* writeDecimal(Int128 digits, int scale, bool trailing_zeros, char* out) {
  char text[kMaxScalarBytes];
  char* end = std::end(text);
  char* const point = end - scale;
  char* start = end;
  UInt128 wide = magnitudeOf(digits);
  for (; wide > UINT64_MAX; wide /= 10) *--start = static_cast<char>('0' + wide % 10);
  for (auto rest = static_cast<UInt64>(wide); rest != 0 || start >= point; rest /= 10) {
    *--start = static_cast<char>('0' + rest % 10);
  }
  while (!trailing_zeros && end > point && end[-1] == '0') --end;
  if (digits < 0) *out++ = '-';
  out = std::copy(start, point, out);
  if (end > point) *out++ = '.';
  return std::copy(point, end, out);
}
}  // namespace stoa
