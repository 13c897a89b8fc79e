// Reads and writes IP addresses and UUIDs. Readers take all of their text or return false; writers need
// kMaxScalarBytes of room and return where they stopped.
#pragma once
#include <string_view>
#include "common/types/physical_type.h"

namespace stoa {
/// ::ffff:0.0.0.0, the start of the block in which IPv6 holds the addresses of IPv4.
constexpr UInt128 kMappedIPv4 = UInt128{0xFFFF} << 32;

bool parseIPv4(std::string_view text, UInt32& address);
/// Also takes an IPv4 address, and maps it.
bool parseIPv6(std::string_view text, UInt128& address);
/// With all four dashes, or none.
bool parseUuid(std::string_view text, UInt128& uuid);

char* writeIPv4(UInt32 address, char* out);
char* writeIPv6(UInt128 address, char* out);
char* writeUuid(UInt128 uuid, char* out);
}  // namespace stoa
