// Chooses the code that ClickHouse gives to text that is no value of a type.
#include "common/text/column_parser.h"
#include "common/text/decimal_text.h"
#include "common/text/scalar_parsing.h"

namespace stoa {
namespace {
bool hasTextAfterDate(std::string_view whole) {
  TextCursor text(whole);
  CivilDate date{};
  return takeDate(text, date) && !text.atEnd();
}

ErrorCode decimalErrorCode(const DataType& type, std::string_view text) {
  if (text.empty()) return ErrorCode::ATTEMPT_TO_READ_AFTER_EOF;
  Int128 digits = 0;
  const bool malformed = parseDecimal(text, type.precision(), type.scale(), digits) == DecimalReading::Malformed;
  return malformed ? ErrorCode::CANNOT_PARSE_TEXT : ErrorCode::ARGUMENT_OUT_OF_BOUND;
}

/// ClickHouse tells a bad start from a good start with something after it.
ErrorCode numberErrorCode(const DataType& type, std::string_view whole) {
  TextCursor text(whole);
  if (type.isInteger() && text.atEnd()) return ErrorCode::ATTEMPT_TO_READ_AFTER_EOF;
  if (type.isInteger() && !type.isSignedInteger() && text.peek() == '-') return ErrorCode::CANNOT_PARSE_NUMBER;
  const bool has_sign = text.skip('-') || text.skip('+');
  if (type.isFloat()) text.skip('.');
  const bool bad_start = !isAsciiDigit(text.peek()) && (has_sign || type.isFloat());
  return bad_start ? ErrorCode::CANNOT_PARSE_NUMBER : ErrorCode::CANNOT_PARSE_TEXT;
}
}  // namespace

ErrorCode parseErrorCode(const DataType& type, std::string_view text) {
  switch (type.id()) {
    case TypeId::Bool:
      return ErrorCode::CANNOT_PARSE_BOOL;
    case TypeId::Date:
    case TypeId::Date32:
      return hasTextAfterDate(text) ? ErrorCode::CANNOT_PARSE_TEXT : ErrorCode::CANNOT_PARSE_DATE;
    case TypeId::DateTime:
    case TypeId::DateTime64:
      return ErrorCode::CANNOT_PARSE_DATETIME;
    case TypeId::Decimal:
      return decimalErrorCode(type, text);
    case TypeId::Enum8:
    case TypeId::Enum16:
      return ErrorCode::UNKNOWN_ELEMENT_OF_ENUM;
    case TypeId::FixedString:
      return ErrorCode::TOO_LARGE_STRING_SIZE;
    case TypeId::UUID:
      return ErrorCode::CANNOT_PARSE_UUID;
    case TypeId::IPv4:
      return ErrorCode::CANNOT_PARSE_IPV4;
    case TypeId::IPv6:
      return ErrorCode::CANNOT_PARSE_IPV6;
    case TypeId::Interval:
      return ErrorCode::CANNOT_PARSE_TEXT;
    case TypeId::Array:
      return ErrorCode::CANNOT_READ_ARRAY_FROM_TEXT;
    default:
      return type.isNumber() ? numberErrorCode(type, text) : ErrorCode::CANNOT_PARSE_INPUT_ASSERTION_FAILED;
  }
}
}  // namespace stoa
