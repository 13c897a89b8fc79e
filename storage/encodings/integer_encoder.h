// Chooses an encoding for a stream of integers, and writes it.
#pragma once
#include "common/io/binary.h"

namespace stoa {
/// T is UInt8, UInt16, UInt32 or UInt64; signed numbers and floats go as their bits.
template <class T>
void encodeIntegers(std::span<const T> values, BinaryWriter& out);
}  // namespace stoa
