// An order-preserving encoding that can be read back. Each value starts with a tag. Numbers follow as big-endian
// bytes; strings and lists end in a marker that sorts before whatever else could stand there.
#include "engine/aggregates/value_bytes.h"
#include <array>
#include <bit>
#include <cmath>
#include "common/types/value.h"
#include "common/vectors/string_builder.h"
#include "common/vectors/vector_ops.h"

namespace stoa {
namespace {
enum Tag : char { kEnd, kUnsigned, kSigned, kFloat, kWideUnsigned, kWideSigned, kString, kList, kNull };
constexpr char kEscapedZero = '\xFF';
constexpr UInt64 kSignBit = UInt64{1} << 63;

void appendBits(UInt64 bits, std::string& bytes) {
  bits = __builtin_bswap64(bits);
  bytes.append(reinterpret_cast<const char*>(&bits), sizeof(bits));
}

void appendNumber(Tag tag, UInt64 bits, std::string& bytes) {
  bytes.push_back(tag);
  appendBits(bits, bytes);
}

template <class T>
void appendScalar(T value, std::string& bytes) {
  if constexpr (std::is_floating_point_v<T>) {
    const auto bits = std::bit_cast<UInt64>(std::isnan(value) ? Float64{NAN} : Float64{value});
    appendNumber(kFloat, (bits & kSignBit) != 0 ? ~bits : bits | kSignBit, bytes);
  } else if constexpr (WideInteger<T>) {
    constexpr bool kIsSigned = std::is_same_v<T, Int128>;
    appendNumber(kIsSigned ? kWideSigned : kWideUnsigned, static_cast<UInt64>(value >> 64) ^ (kIsSigned ? kSignBit : 0),
                 bytes);
    appendBits(static_cast<UInt64>(value), bytes);
  } else if constexpr (std::is_signed_v<T>) {
    appendNumber(kSigned, static_cast<UInt64>(Int64{value}) ^ kSignBit, bytes);
  } else if constexpr (std::is_unsigned_v<T>) {
    appendNumber(kUnsigned, value, bytes);
  } else {
    bytes.push_back(kString);
    for (const char byte : value) {
      bytes += byte;
      if (byte == kEnd) bytes += kEscapedZero;
    }
    bytes.push_back(kEnd);
  }
}

bool skip(std::string_view& bytes, char expected) {
  if (!bytes.starts_with(expected)) return false;
  bytes.remove_prefix(1);
  return true;
}

UInt64 takeBits(std::string_view& bytes) {
  UInt64 bits = 0;
  std::memcpy(&bits, bytes.data(), sizeof(bits));
  bytes.remove_prefix(sizeof(bits));
  return __builtin_bswap64(bits);
}

UInt128 takeWideBits(std::string_view& bytes) {
  const UInt128 high = takeBits(bytes);
  return high << 64 | takeBits(bytes);
}

Value takeValue(std::string_view& bytes) {
  if (skip(bytes, kNull)) return {};
  if (skip(bytes, kUnsigned)) return Value(takeBits(bytes));
  if (skip(bytes, kSigned)) return Value(static_cast<Int64>(takeBits(bytes) ^ kSignBit));
  if (skip(bytes, kWideUnsigned)) return Value(takeWideBits(bytes));
  if (skip(bytes, kWideSigned)) return Value(static_cast<Int128>(takeWideBits(bytes) ^ UInt128{kSignBit} << 64));
  if (skip(bytes, kFloat)) {
    const UInt64 bits = takeBits(bytes);
    return Value(std::bit_cast<Float64>((bits & kSignBit) != 0 ? bits ^ kSignBit : ~bits));
  }
  if (skip(bytes, kList)) {
    Value::List items;
    while (!skip(bytes, kEnd)) items.push_back(takeValue(bytes));
    return Value(std::move(items));
  }
  STOA_CHECK(skip(bytes, kString));
  std::string text;
  do {
    const size_t length = bytes.find(kEnd) + 1;
    text += bytes.substr(0, length);
    bytes.remove_prefix(length);
  } while (skip(bytes, kEscapedZero));
  text.pop_back();
  return Value(text);
}
}  // namespace

void appendValueBytes(const Vector& vector, size_t row, std::string& bytes) {
  const Vector& base = vector.base();
  const size_t at = vector.baseRow(row);
  if (base.isNull(at)) {
    bytes.push_back(kNull);
  } else if (!isNested(base.type())) {
    dispatchScalar(base.type(), [&]<class T> { appendScalar(base.data<T>()[at], bytes); });
  } else {
    bytes.push_back(kList);
    if (base.type() == PhysicalType::Struct) {
      for (const Vector& field : base.children()) appendValueBytes(field, at, bytes);
    } else {
      const ListRef list = base.data<ListRef>()[at];
      for (size_t index = 0; index < list.size; ++index)
        appendValueBytes(base.children()[0], list.offset + index, bytes);
    }
    bytes.push_back(kEnd);
  }
}

Vector toValueBytes(const Vector& vector) {
  StringBuilder strings(vector.size());
  std::string bytes;
  for (size_t row = 0; row < vector.size(); ++row) {
    bytes.clear();
    appendValueBytes(vector, row, bytes);
    strings.append(bytes);
  }
  return std::move(strings).finish();
}

Vector fromValueBytes(const Vector& strings, const DataType& type) {
  if (strings.size() > kMaxBlockRows) {  // Values are large, and outside the memory budget.
    const size_t half = strings.size() / 2;
    return concatenate(std::array{fromValueBytes(strings.slice(0, half), type),
                                  fromValueBytes(strings.slice(half, strings.size() - half), type)});
  }
  Value::List values;
  values.reserve(strings.size());
  for (std::string_view bytes : strings.span<std::string_view>()) {
    values.push_back(bytes.empty() ? type.defaultValue() : takeValue(bytes));
  }
  return Vector::fromValues(type, values);
}
}  // namespace stoa
