// The widths and limits of Decimals.
#include "common/types/decimal.h"

namespace stoa {
int decimalDigitsOf(PhysicalType physical) {
  return widthOf(physical) <= 4 ? 9 : widthOf(physical) == 8 ? 18 : kMaxDecimalDigits;
}

DataType widestDecimal(PhysicalType physical, Int64 scale) {
  return DataType::decimal(decimalDigitsOf(physical), scale);
}

std::pair<Int128, Int128> integerLimits(PhysicalType physical) {
  const UInt128 ones = ~UInt128{0} >> (128 - 8 * widthOf(physical));
  if (physical <= PhysicalType::UInt64) return {0, ones};
  const auto max = static_cast<Int128>(ones >> 1);
  return {-max - 1, max};
}
}  // namespace stoa
