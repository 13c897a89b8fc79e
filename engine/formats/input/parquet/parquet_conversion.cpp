// Converts a Parquet column's values to the type of the table's column. Rare pairs of types go through text.
#include "engine/formats/input/parquet/parquet_conversion.h"
#include <cmath>
#include <limits>
#include "common/text/column_parser.h"
#include "common/text/scalar_writing.h"
#include "common/time/time_zone.h"
#include "common/types/value.h"

namespace stoa {
namespace {
using Kind = ParquetColumn::Kind;

constexpr Int32 kFirstWrittenDay = dayOf({0, 1, 1});
constexpr Int32 kLastWrittenDay = dayOf({9999, 12, 31});
constexpr int kMaxDecimalDigits = 76;

Int64 powerOfTen(int exponent) { return exponent == 0 ? 1 : 10 * powerOfTen(exponent - 1); }

/// The decimal digits of a two's-complement integer of any width, highest byte first, after a minus if it is negative.
std::string digitsOfBytes(std::string_view big_endian) {
  if (big_endian.size() > kMaxDecimalDigits) throw Error(ErrorCode::INCORRECT_DATA, "a decimal is too long");
  const bool negative = !big_endian.empty() && static_cast<Int8>(big_endian[0]) < 0;
  std::string digits;  // The lowest first.
  const auto multiply_add = [&](unsigned factor, unsigned carry) {
    for (char& digit : digits) {
      carry += (digit - '0') * factor;
      digit = static_cast<char>('0' + carry % 10);
      carry /= 10;
    }
    for (; carry > 0; carry /= 10) digits += static_cast<char>('0' + carry % 10);
  };
  for (const char byte : big_endian) multiply_add(256, static_cast<UInt8>(negative ? ~byte : byte));
  if (negative) multiply_add(1, 1);
  return (negative ? "-" : "") + std::string(digits.rbegin(), digits.rend());
}

/// Puts the point before the last `scale` digits, and drops the zeros that end the fraction.
std::string placePoint(std::string digits, size_t scale) {
  if (scale > kMaxDecimalDigits) throw Error(ErrorCode::INCORRECT_DATA, "a decimal is too long");
  const size_t sign = digits.starts_with('-') ? 1 : 0;
  if (digits.size() - sign <= scale) digits.insert(sign, scale + 1 - (digits.size() - sign), '0');
  digits.insert(digits.size() - scale, ".");
  digits.erase(digits.find_last_not_of('0') + 1);
  if (digits.ends_with('.')) digits.pop_back();
  return digits;
}

/// In UTC. A time outside the calendar stays a number.
std::string timestampText(Int64 ticks, int scale) {
  const Int64 seconds = floorDivide(ticks, powerOfTen(scale));
  if (seconds < secondsOfDay(kFirstWrittenDay) || seconds >= secondsOfDay(kLastWrittenDay + 1)) {
    return formatNumber(ticks);
  }
  char text[kMaxScalarBytes];
  return fmt::format("{}.{:0{}}", std::string_view(text, writeDateTime(seconds, text)),
                     ticks % powerOfTen(scale) + (ticks % powerOfTen(scale) < 0 ? powerOfTen(scale) : 0), scale);
}

std::string dateText(Int32 day) {
  if (day < kFirstWrittenDay || day > kLastWrittenDay) return formatNumber(day);
  char text[kMaxScalarBytes];
  return {text, writeDate(day, text)};
}

Vector withSignedness(const ParquetColumn& column, const Vector& values) {
  if (!column.is_unsigned) return values;
  return values.reinterpret(values.type() == PhysicalType::Int32 ? PhysicalType::UInt32 : PhysicalType::UInt64);
}

Converted convertThroughText(const ParquetColumn& column, const ParquetValues& stored, const DataType& type,
                             const TextOptions& options) {
  const auto parser = makeColumnParser(type.plain(), options);
  const UInt8* nulls = stored.null_map ? stored.null_map.data<UInt8>() : nullptr;
  for (size_t row = 0; row < stored.values.size(); ++row) {
    if (nulls && nulls[row]) {
      parser->appendDefault();
    } else if (!parser->append(parquetValueText(column, stored.values, row))) {
      return {.bad_row = row};
    }
  }
  return {parser->finish()};
}

/// `map` gives each value's counterpart, and `fits` whether that is faithful. Both are cheap enough to vectorize.
template <class To, class From, class Fits, class Map>
Converted convertEach(std::span<const From> values, Fits fits, Map map) {
  Buffer<To> converted(values.size());
  To* __restrict out = converted.data();
  unsigned misfits = 0;
  for (size_t row = 0; row < values.size(); ++row) {
    misfits |= fits(values[row]) ? 0 : 1;
    out[row] = map(values[row]);
  }
  if (misfits) return {.bad_row = std::find_if_not(values.begin(), values.end(), fits) - values.begin()};
  return {Vector::flat(std::move(converted))};
}

template <class From>
Converted toInteger(const Vector& values, const DataType& type) {
  const size_t width = widthOf(type.physical());
  const size_t value_bits = type.id() == TypeId::Bool ? 1 : 8 * width - (type.isSignedInteger() ? 1 : 0);
  const Int128 end = Int128{1} << value_bits;
  const Int128 start = type.isSignedInteger() ? -end : 0;
  Converted converted = dispatchWidth(width, [&]<class To> {
    if constexpr (std::is_floating_point_v<From>) {
      const auto fits = [low = static_cast<From>(start), above = static_cast<From>(end)](From value) {
        return value >= low && value < above && value == std::trunc(value);
      };
      return convertEach<To>(values.span<From>(), fits,
                             [&](From value) { return static_cast<To>(static_cast<Int128>(fits(value) ? value : 0)); });
    } else {
      const auto low = static_cast<From>(std::max<Int128>(start, std::numeric_limits<From>::min()));
      const auto high = static_cast<From>(std::min<Int128>(end - 1, std::numeric_limits<From>::max()));
      return convertEach<To>(
          values.span<From>(), [=](From value) { return value >= low && value <= high; },
          [](From value) { return static_cast<To>(value); });
    }
  });
  if (converted.values) converted.values = converted.values.reinterpret(type.physical());
  return converted;
}

template <class To, class From>
Converted toFloat(const Vector& values) {
  const auto fits = [](From value) {
    return !std::isinf(static_cast<To>(value)) || std::isinf(static_cast<Float64>(value));
  };
  return convertEach<To>(values.span<From>(), fits, [](From value) { return static_cast<To>(value); });
}

Converted convertNumbers(const Vector& values, const DataType& type) {
  if (values.type() == type.physical()) return {values};
  return dispatchNumber(values.type(), [&]<class From>() -> Converted {
    if constexpr (sizeof(From) >= 4) {
      if (!type.isFloat()) return toInteger<From>(values, type);
      return type.id() == TypeId::Float32 ? toFloat<Float32, From>(values) : toFloat<Float64, From>(values);
    }
    failCheck("Parquet has no narrower numbers", __FILE_NAME__, __LINE__);
  });
}

/// The values as the numbers that `type` counts in: days for a Date, else seconds for times.
Vector inUnitsOf(const DataType& type, const ParquetColumn& column, const ParquetValues& stored,
                 const TextOptions& options) {
  const bool days_to_seconds = column.kind == Kind::Date && type.id() == TypeId::DateTime;
  if (column.kind != Kind::Timestamp && !days_to_seconds) return withSignedness(column, stored.values);
  Buffer<Int64> numbers(stored.values.size());
  if (days_to_seconds) {
    const TimeZone& zone = TimeZone::of(type, options.time_zone ? *options.time_zone : TimeZone::utc());
    for (size_t row = 0; row < numbers.size(); ++row) {
      const bool is_null = stored.null_map && stored.null_map.data<UInt8>()[row];
      numbers[row] = is_null ? 0 : zone.startOfDay(std::clamp(stored.values.data<Int32>()[row], -2, kMaxDate));
    }
  } else {
    const Int64 unit = powerOfTen(column.scale) * (type.id() == TypeId::Date ? kSecondsPerDay : 1);
    for (size_t row = 0; row < numbers.size(); ++row)
      numbers[row] = floorDivide(stored.values.data<Int64>()[row], unit);
  }
  return Vector::flat(std::move(numbers));
}

Converted convertValues(const ParquetColumn& column, const ParquetValues& stored, const DataType& type,
                        const TextOptions& options) {
  if (column.kind == Kind::String && type.isString()) return {stored.values};
  const bool is_plain_count = type.isNumber() || type.id() == TypeId::Date || type.id() == TypeId::DateTime;
  if (column.kind == Kind::String || column.kind == Kind::Decimal || !is_plain_count) {
    return convertThroughText(column, stored, type, options);
  }
  return convertNumbers(inUnitsOf(type, column, stored, options), type);
}
}  // namespace

Converted convertParquet(const ParquetColumn& column, const ParquetValues& stored, const DataType& type,
                         const TextOptions& options) {
  Converted converted = convertValues(column, stored, type, options);
  if (converted.values && stored.null_map && type.isNullable()) {
    converted.values = converted.values.withNulls(stored.null_map);
  }
  return converted;
}

std::string parquetValueText(const ParquetColumn& column, const Vector& values, size_t row) {
  if (values.type() == PhysicalType::String) {
    const std::string_view bytes = values.base().data<std::string_view>()[values.baseRow(row)];
    return column.kind == Kind::Decimal ? placePoint(digitsOfBytes(bytes), column.scale) : std::string(bytes);
  }
  if (column.kind == Kind::Bool) return values.data<Int32>()[row] ? "true" : "false";
  if (column.kind == Kind::Date) return dateText(values.data<Int32>()[row]);
  if (column.kind == Kind::Timestamp) return timestampText(values.data<Int64>()[row], column.scale);
  const Vector numbers = withSignedness(column, values);
  std::string text = dispatchNumber(numbers.type(), [&]<class T> { return formatNumber(numbers.data<T>()[row]); });
  return column.kind == Kind::Decimal ? placePoint(std::move(text), column.scale) : text;
}
}  // namespace stoa
