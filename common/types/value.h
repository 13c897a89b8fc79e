// One value outside a vector: a literal, a bound, a partition key. Too slow for per-row work.
#pragma once
#include <compare>
#include <string>
#include <variant>
#include <vector>
#include "common/types/physical_type.h"

namespace stoa {
/// Knows no logical type: a Date is its day number, a Decimal its digits as an integer, an Array or Tuple a list, a Map
/// a list of two-element lists.
class Value {
 public:
  using List = std::vector<Value>;
  /// An integer is Wide only if it does not fit in 64 bits.
  enum class Kind : UInt8 { Null, Unsigned, Signed, Float, WideUnsigned, WideSigned, String, List };

  Value() = default;  ///< NULL
  template <class T>
    requires std::is_arithmetic_v<T>
  explicit Value(T number) {
    if constexpr (std::is_floating_point_v<T>) {
      value_ = static_cast<Float64>(number);
    } else {
      value_ = static_cast<std::conditional_t<std::is_signed_v<T>, Int64, UInt64>>(number);
    }
  }
  explicit Value(Int128 number);
  explicit Value(UInt128 number);
  explicit Value(std::string_view text) : value_(std::string(text)) {}
  explicit Value(List items) : value_(std::move(items)) {}
  // Out of line: a recursive variant's special members are slow to compile.
  Value(const Value& other);
  Value(Value&& other) noexcept;
  Value& operator=(const Value& other);
  Value& operator=(Value&& other) noexcept;
  ~Value();

  Kind kind() const { return static_cast<Kind>(value_.index()); }
  bool isNull() const { return kind() == Kind::Null; }
  bool isNumber() const { return kind() >= Kind::Unsigned && kind() <= Kind::WideSigned; }
  bool isNaN() const;

  /// A number of any kind converted as by static_cast, or a view of the string.
  template <class T>
  T as() const {
    if constexpr (std::is_same_v<T, std::string_view>) {
      return string();
    } else {
      if (kind() == Kind::Unsigned) return static_cast<T>(std::get<UInt64>(value_));
      if (kind() == Kind::Signed) return static_cast<T>(std::get<Int64>(value_));
      if (kind() == Kind::Float) return static_cast<T>(std::get<Float64>(value_));
      return kind() == Kind::WideSigned ? static_cast<T>(static_cast<Int128>(wideBits())) : static_cast<T>(wideBits());
    }
  }
  const std::string& string() const { return std::get<std::string>(value_); }
  const List& list() const { return std::get<List>(value_); }

  /// A total order, the one ORDER BY uses: numbers exactly by value whatever their kind, then NaN, then NULL.
  std::weak_ordering operator<=>(const Value& other) const;
  bool operator==(const Value& other) const { return std::is_eq(*this <=> other); }

 private:
  /// In halves, which need no wider alignment than the rest.
  template <class High>
  struct Wide {
    UInt64 low;
    High high;
  };
  UInt128 wideBits() const;

  std::variant<std::monostate, UInt64, Int64, Float64, Wide<UInt64>, Wide<Int64>, std::string, List> value_;
};
}  // namespace stoa
