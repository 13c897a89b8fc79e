#include "common/types/value.h"
#include <algorithm>
#include <cmath>

namespace stoa {
namespace {
/// Orders the kinds of value that do not compare by content.
int rankOf(const Value& value) {
  if (value.isNull()) return 4;
  if (value.isNumber()) return value.isNaN() ? 1 : 0;
  return value.kind() == Value::Kind::String ? 2 : 3;
}

template <class T>
std::weak_ordering compareAs(const Value& left, const Value& right) {
  const T a = left.as<T>();
  const T b = right.as<T>();
  return a < b ? std::weak_ordering::less : a > b ? std::weak_ordering::greater : std::weak_ordering::equivalent;
}
}  // namespace

Value::Value(Int128 number) : value_(static_cast<Int64>(number)) {
  if (number != static_cast<Int64>(number))
    value_ = Wide<Int64>(static_cast<UInt64>(number), static_cast<Int64>(number >> 64));
}

Value::Value(UInt128 number) : value_(static_cast<UInt64>(number)) {
  if (number > UINT64_MAX) value_ = Wide<UInt64>(static_cast<UInt64>(number), static_cast<UInt64>(number >> 64));
}

UInt128 Value::wideBits() const {
  const auto bits = [](auto wide) { return UInt128{static_cast<UInt64>(wide.high)} << 64 | wide.low; };
  return kind() == Kind::WideSigned ? bits(std::get<Wide<Int64>>(value_)) : bits(std::get<Wide<UInt64>>(value_));
}

Value::Value(const Value& other) = default;
Value::Value(Value&& other) noexcept = default;
Value& Value::operator=(const Value& other) = default;
Value& Value::operator=(Value&& other) noexcept = default;
Value::~Value() = default;

bool Value::isNaN() const { return kind() == Kind::Float && std::isnan(as<Float64>()); }

std::weak_ordering Value::operator<=>(const Value& other) const {
  const int rank = rankOf(*this);
  if (const auto order = rank <=> rankOf(other); std::is_neq(order) || isNull() || isNaN()) return order;
  if (kind() == Kind::String) return string() <=> other.string();
  if (kind() == Kind::List) {
    return std::lexicographical_compare_three_way(list().begin(), list().end(), other.list().begin(),
                                                  other.list().end());
  }
  // A long double holds every 64-bit integer exactly, on x86-64 and on AArch64.
  const bool has_float = kind() == Kind::Float || other.kind() == Kind::Float;
  if (has_float) return compareAs<long double>(*this, other);
  const auto is_negative = [](const Value& value) {
    return value.kind() != Kind::WideUnsigned && value.as<Int128>() < 0;
  };
  if (is_negative(*this) != is_negative(other)) return is_negative(other) <=> is_negative(*this);
  return compareAs<UInt128>(*this, other);
}
}  // namespace stoa
