// Reads and writes Decimals, as their digits times 10^scale.
#pragma once
#include <string_view>
#include "common/types/physical_type.h"

namespace stoa {
enum class DecimalReading : UInt8 { Read, Malformed, TooLarge };

/// Plain or scientific notation. Digits beyond the scale are dropped.
DecimalReading parseDecimal(std::string_view text, int precision, int scale, Int128& digits);

/// Needs kMaxScalarBytes of room, and returns where it stopped.
char* writeDecimal(Int128 digits, int scale, bool trailing_zeros, char* out);
}  // namespace stoa
