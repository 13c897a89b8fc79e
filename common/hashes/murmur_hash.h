// MurmurHash, versions 2 and 3.
#pragma once
#include <string_view>
#include "common/types/physical_type.h"

namespace stoa {
UInt32 murmur2Narrow(std::string_view bytes, UInt32 seed);
/// The form known as 64A.
UInt64 murmur2Wide(std::string_view bytes, UInt64 seed);
UInt32 murmur3Narrow(std::string_view bytes);
/// The form for 64-bit machines.
UInt128 murmur3Wide(std::string_view bytes);
/// The last step of murmur3Wide: each bit of the input changes half of the result's.
UInt64 murmurAvalanche(UInt64 word);
}  // namespace stoa
