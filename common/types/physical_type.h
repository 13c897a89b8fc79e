// How values lie in memory. Kernels dispatch on this, once per block, and never see logical types.
#pragma once
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <type_traits>
#include "common/error.h"

namespace stoa {
using UInt8 = uint8_t;
using UInt16 = uint16_t;
using UInt32 = uint32_t;
using UInt64 = uint64_t;
using Int8 = int8_t;
using Int16 = int16_t;
using Int32 = int32_t;
using Int64 = int64_t;
using Int128 = __int128_t;
using UInt128 = __uint128_t;
using Float32 = float;
using Float64 = double;

/// One array: a range of rows of the vector that holds the elements.
struct ListRef {
  UInt32 offset;
  UInt32 size;
};

/// Part files store these numbers: only append.
enum class PhysicalType : UInt8 {
  UInt8,
  UInt16,
  UInt32,
  UInt64,
  Int8,
  Int16,
  Int32,
  Int64,
  Float32,
  Float64,
  String,  ///< std::string_view
  List,    ///< ListRef
  Struct,  ///< No values of its own, only children.
  Int128,
  UInt128,
};

/// The standard library's traits do not know these two.
template <class T>
concept WideInteger = std::is_same_v<T, Int128> || std::is_same_v<T, UInt128>;
/// What a flat vector holds as it is.
template <class T>
concept FixedWidth = std::is_arithmetic_v<T> || WideInteger<T>;

/// Integers and numbers are of up to 64 bits: only a few types are wide, and kernels need not be made for them.
constexpr bool isInteger(PhysicalType type) { return type <= PhysicalType::Int64; }
constexpr bool isNumber(PhysicalType type) { return type <= PhysicalType::Float64; }
constexpr bool isWide(PhysicalType type) { return type >= PhysicalType::Int128; }
constexpr bool isFixedWidth(PhysicalType type) { return isNumber(type) || isWide(type); }
constexpr bool isNested(PhysicalType type) { return type == PhysicalType::List || type == PhysicalType::Struct; }

/// Bytes of one row in a flat vector.
constexpr size_t widthOf(PhysicalType type) {
  constexpr size_t kWidths[] = {1, 2, 4, 8, 1, 2, 4, 8, 4, 8, sizeof(std::string_view), sizeof(ListRef), 0, 16, 16};
  return kWidths[static_cast<size_t>(type)];
}

template <class T>
constexpr PhysicalType physicalTypeOf() {
  if constexpr (std::is_same_v<T, std::string_view>) {
    return PhysicalType::String;
  } else if constexpr (WideInteger<T>) {
    return std::is_same_v<T, Int128> ? PhysicalType::Int128 : PhysicalType::UInt128;
  } else if constexpr (std::is_floating_point_v<T>) {
    return sizeof(T) == 4 ? PhysicalType::Float32 : PhysicalType::Float64;
  } else {
    static_assert(std::is_integral_v<T> && sizeof(T) <= 8);
    return static_cast<PhysicalType>(__builtin_ctz(sizeof(T)) + (std::is_signed_v<T> ? 4 : 0));
  }
}

// Each dispatcher calls `visit.operator()<T>()` for the type's C++ counterpart: pass `[&]<class T> { ... }`.

/// The unsigned integer of `width` bytes, for code that only moves values or tests them for equality.
template <class Visitor>
decltype(auto) dispatchWidth(size_t width, Visitor&& visit) {
  if (width == 1) return visit.template operator()<UInt8>();
  if (width == 2) return visit.template operator()<UInt16>();
  if (width == 4) return visit.template operator()<UInt32>();
  STOA_CHECK(width == 8);
  return visit.template operator()<UInt64>();
}

/// The same, for wide values too.
template <class Visitor>
decltype(auto) dispatchAnyWidth(size_t width, Visitor&& visit) {
  if (width == sizeof(UInt128)) return visit.template operator()<UInt128>();
  return dispatchWidth(width, visit);
}

template <class Visitor>
decltype(auto) dispatchInteger(PhysicalType type, Visitor&& visit) {
  STOA_CHECK(isInteger(type));
  if (type == PhysicalType::Int8) return visit.template operator()<Int8>();
  if (type == PhysicalType::Int16) return visit.template operator()<Int16>();
  if (type == PhysicalType::Int32) return visit.template operator()<Int32>();
  if (type == PhysicalType::Int64) return visit.template operator()<Int64>();
  return dispatchWidth(widthOf(type), visit);
}

template <class Visitor>
decltype(auto) dispatchNumber(PhysicalType type, Visitor&& visit) {
  if (type == PhysicalType::Float32) return visit.template operator()<Float32>();
  if (type == PhysicalType::Float64) return visit.template operator()<Float64>();
  return dispatchInteger(type, visit);
}

/// What a Decimal is stored as: Int32, Int64 or Int128.
template <class Visitor>
decltype(auto) dispatchDecimal(PhysicalType type, Visitor&& visit) {
  if (type == PhysicalType::Int32) return visit.template operator()<Int32>();
  if (type == PhysicalType::Int64) return visit.template operator()<Int64>();
  STOA_CHECK(type == PhysicalType::Int128);
  return visit.template operator()<Int128>();
}

template <class Visitor>
decltype(auto) dispatchFixedWidth(PhysicalType type, Visitor&& visit) {
  if (type == PhysicalType::Int128) return visit.template operator()<Int128>();
  if (type == PhysicalType::UInt128) return visit.template operator()<UInt128>();
  return dispatchNumber(type, visit);
}

/// All that is not nested.
template <class Visitor>
decltype(auto) dispatchScalar(PhysicalType type, Visitor&& visit) {
  if (type == PhysicalType::String) return visit.template operator()<std::string_view>();
  return dispatchFixedWidth(type, visit);
}
}  // namespace stoa
