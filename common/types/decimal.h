// What Decimals share with the integers that store them: widths, limits and scales.
#pragma once
#include <utility>
#include "common/types/data_type.h"

namespace stoa {
/// The digits of the widest Decimal that is stored as `physical`: 9, 18 or 38.
int decimalDigitsOf(PhysicalType physical);
/// That Decimal.
DataType widestDecimal(PhysicalType physical, Int64 scale);

/// The lowest and highest value of any integer type but UInt128. As in ClickHouse, a computed Decimal may reach them,
/// whatever its precision.
std::pair<Int128, Int128> integerLimits(PhysicalType physical);

inline Float64 decimalToFloat(Int128 digits, int scale) {
  return static_cast<Float64>(digits) / static_cast<Float64>(powerOfTen(scale));
}

inline UInt128 magnitudeOf(Int128 number) { return number < 0 ? -static_cast<UInt128>(number) : number; }
}  // namespace stoa
