#include "engine/formats/binary/fixed_bytes.h"
#include <algorithm>
#include "common/vectors/string_builder.h"

namespace stoa {
namespace {
/// Nothing has no values, and ClickHouse writes this in the place of each.
constexpr std::string_view kNoValue = "0";

Vector readFixedStrings(size_t length, std::string_view bytes, std::span<const UInt8> nulls) {
  StringBuilder strings(bytes.size() / length);
  for (size_t row = 0; row < bytes.size() / length; ++row) {
    strings.append(!nulls.empty() && nulls[row] ? "" : bytes.substr(row * length, length));
  }
  return std::move(strings).finish();
}
}  // namespace

size_t fixedSizeOf(const DataType& type) {
  return type.id() == TypeId::FixedString ? type.length() : widthOf(type.physical());
}

void writeFixed(const DataType& type, const Vector& values, TextBuffer& out) {
  if (type.id() == TypeId::Nothing) {
    out.repeat(kNoValue, values.size());
  } else if (type.id() == TypeId::FixedString) {
    for (const std::string_view text : values.span<std::string_view>()) {
      out.append(text);
      out.repeat({"\0", 1}, type.length() - text.size());
    }
  } else if (type.id() == TypeId::IPv6) {
    for (const UInt128 address : values.span<UInt128>()) {
      const UInt128 swapped = swapWithNetworkOrder(address, TypeId::IPv6);
      out.append(bytesOf<UInt128>({&swapped, 1}));
    }
  } else {
    out.append({values.data<char>(), values.size() * widthOf(values.type())});
  }
}

Vector readFixed(const DataType& type, std::string_view bytes, std::span<const UInt8> nulls) {
  if (type.id() == TypeId::FixedString) return readFixedStrings(type.length(), bytes, nulls);
  return dispatchAnyWidth(fixedSizeOf(type), [&]<class T> {
    Buffer<T> values(bytes.size() / sizeof(T));
    std::copy(bytes.begin(), bytes.end(), reinterpret_cast<char*>(values.data()));
    for (size_t row = 0; row < nulls.size(); ++row) values[row] = nulls[row] ? 0 : values[row];
    if constexpr (WideInteger<T>) {
      if (type.id() == TypeId::IPv6) {
        for (T& address : values) address = swapWithNetworkOrder(address, TypeId::IPv6);
      }
    }
    return Vector::flat(std::move(values)).reinterpret(type.physical());
  });
}

UInt128 swapWithNetworkOrder(UInt128 value, TypeId type) {
  const UInt128 low = __builtin_bswap64(static_cast<UInt64>(value));
  const UInt128 high = __builtin_bswap64(static_cast<UInt64>(value >> 64));
  return type == TypeId::UUID ? high << 64 | low : low << 64 | high;
}

Vector fromNetworkBytes(const Vector& strings, const DataType& type) {
  Buffer<UInt128> values(strings.size(), 0);
  for (size_t row = 0; row < values.size(); ++row) {
    strings.data<std::string_view>()[row].copy(reinterpret_cast<char*>(&values[row]), sizeof(UInt128));
    values[row] = swapWithNetworkOrder(values[row], type.id());
  }
  return Vector::flat(std::move(values));
}

void writeVarint(UInt64 number, TextBuffer& out) {
  for (; number >= 0x80; number >>= 7) out.append(static_cast<char>(number | 0x80));
  out.append(static_cast<char>(number));
}
}  // namespace stoa
