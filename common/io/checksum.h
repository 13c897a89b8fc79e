// The checksum of everything that is stored.
#pragma once
#include <cstdint>
#include <string_view>

namespace stoa {
/// 64-bit XXH3. Part of the storage format, so it never changes.
uint64_t checksum(std::string_view bytes, uint64_t seed = 0);
}  // namespace stoa
