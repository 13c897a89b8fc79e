// Conversions to Enums and IP addresses, and between Intervals.
#include "common/text/address_text.h"
#include "common/text/column_writer.h"
#include "common/text/escaping.h"
#include "common/types/decimal.h"
#include "common/types/enum_names.h"
#include "common/types/supertype.h"
#include "engine/functions/casts/conversion.h"
#include "engine/functions/casts/number_vectors.h"

namespace stoa {
namespace {
/// Numbers are what is stored, so a name may change but never move.
void checkNamesKeepNumbers(const DataType& from, const DataType& to) {
  const EnumNames names(to);
  for (const EnumValue& value : from.enumValues()) {
    const Int16 number = names.find(value.name).value_or(value.number);
    if (number == value.number || findEnumValue(to, number)->name != value.name) continue;
    throw Error(ErrorCode::CANNOT_CONVERT_TYPE,
                "Cannot convert {} to {}: {} changes its number. Convert to String first", from.name(), to.name(),
                quoteExcerpt(value.name));
  }
}
}  // namespace

BoundFunction bindEnumConversion(const DataType& from, const DataType& to, const CastRules& rules) {
  if (from.isEnum()) checkNamesKeepNumbers(from, to);
  const auto kernel = [to, or_null = rules.or_null](Vectors in, size_t rows) {
    const Vector numbers = convertNumbers(in[0], PhysicalType::Int64);
    Buffer<UInt8> unknown(rows);
    for (size_t row = 0; row < rows; ++row) {
      const Int64 number = numbers.data<Int64>()[row];
      unknown[row] = !findEnumValue(to, number) || (number < 0 && in[0].type() == PhysicalType::UInt64);
      if (!unknown[row] || or_null) continue;
      const auto [min, max] = integerLimits(to.physical());
      throw Error(number < min || number > max ? ErrorCode::CANNOT_CONVERT_TYPE : ErrorCode::UNKNOWN_ELEMENT_OF_ENUM,
                  "{} has no value {}", to.name(), number);
    }
    return convertNumbers(numbers, to.physical()).withNulls(or_null ? Vector::flat(std::move(unknown)) : Vector());
  };
  return {to, kernel, !rules.or_null};
}

BoundFunction bindAddressConversion(const DataType& to) {
  const auto widen = [](Vectors in, size_t /*rows*/) {
    return mapValues<UInt32>(in[0], [](UInt32 address) { return kMappedIPv4 | address; });
  };
  const auto narrow = [](Vectors in, size_t /*rows*/) {
    return mapValues<UInt128>(in[0], [](UInt128 address) {
      if (address == 0 || address >> 32 == kMappedIPv4 >> 32) return static_cast<UInt32>(address);
      throw Error(ErrorCode::CANNOT_CONVERT_TYPE, "The address {} is not one of IPv4",
                  formatValue(TypeId::IPv6, Value(address), TextStyle::Plain));
    });
  };
  return to.id() == TypeId::IPv6 ? BoundFunction{to, widen, false, alwaysIncreasing} : BoundFunction{to, narrow, true};
}

BoundFunction bindIntervalConversion(const DataType& from, const DataType& to) {
  const DataType both[] = {from, to};
  if (!findSupertype(both)) {
    throw Error(ErrorCode::CANNOT_CONVERT_TYPE, "Cannot convert {} to {}: months vary in length", from.name(),
                to.name());
  }
  constexpr Int64 kSecond = 1'000'000'000;
  // By IntervalUnit: in nanoseconds, and from Month on in months.
  constexpr Int64 kLengths[] = {
      1, 1000, 1'000'000, kSecond, 60 * kSecond, 3600 * kSecond, 86400 * kSecond, 604800 * kSecond, 1, 3, 12};
  return {to, [source = kLengths[static_cast<size_t>(from.intervalUnit())],
               target = kLengths[static_cast<size_t>(to.intervalUnit())]](Vectors in, size_t /*rows*/) {
            return mapValues<Int64>(in[0],
                                    [=](Int64 count) { return static_cast<Int64>(Int128{count} * source / target); });
          }};
}
}  // namespace stoa
