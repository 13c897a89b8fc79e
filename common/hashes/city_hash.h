// CityHash in version 1.0.2, which ClickHouse keeps for ever, and its descendant FarmHash.
#pragma once
#include <string_view>
#include "common/types/physical_type.h"

namespace stoa {
UInt64 cityHash64(std::string_view bytes);
/// The low word is the algorithm's first.
UInt128 cityHash128(std::string_view bytes);
/// One hash of two.
UInt64 cityCombine(UInt64 first, UInt64 second);

UInt64 farmFingerprint64(std::string_view bytes);
UInt64 farmCombine(UInt64 first, UInt64 second);
}  // namespace stoa
