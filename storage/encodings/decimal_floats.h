// Stores Float64s that began as decimals, such as prices and readings, as their digits: a variant of ALP (adaptive
// lossless floating-point compression).
//
// Two exponent bytes e and f, a stream of signed digits n, and a stream of corrections. A value's bits are those of
// n * 10^f * 10^-e, computed in that order, XOR its correction. So any float is kept exactly.
#pragma once
#include <optional>
#include "storage/encodings/column_decoder.h"

namespace stoa {
/// Set in a node's type byte.
constexpr UInt8 kDecimalFloatsFlag = 0x80;

struct DecimalExponents {
  UInt8 down;  ///< e
  UInt8 up;    ///< f
};

/// From a sample of a flat vector. Nothing unless it holds Float64s that would be much smaller this way.
std::optional<DecimalExponents> chooseDecimalExponents(const Vector& flat);
void encodeDecimalFloats(std::span<const Float64> values, DecimalExponents exponents, BinaryWriter& out);
std::unique_ptr<ColumnDecoder> openDecimalFloats(BinaryReader& in, size_t rows, PhysicalType type);
}  // namespace stoa
