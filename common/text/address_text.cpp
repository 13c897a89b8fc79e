// The C library knows the forms of IPv6; the rest is by hand.
#include "common/text/address_text.h"

#include <arpa/inet.h>
#include <cstring>
#include "common/text/scalar_writing.h"
#include "common/text/text_cursor.h"

namespace stoa {
namespace {
constexpr size_t kUuidDigits = 32;

bool dashPrecedes(size_t digit) { return digit >= 8 && digit <= 20 && digit % 4 == 0; }
UInt128 swapHalves(UInt128 bits) { return bits << 64 | bits >> 64; }
}  // namespace

bool parseIPv4(std::string_view text, UInt32& address) {
  TextCursor cursor(text);
  address = 0;
  for (Int32 index = 0, octet = 0; index < 4; ++index) {
    if ((index > 0 && !cursor.skip('.')) || !cursor.takeNumber(1, 4, octet) || octet > 255) return false;
    address = address << 8 | octet;
  }
  return cursor.atEnd();
}

bool parseIPv6(std::string_view text, UInt128& address) {
  if (UInt32 narrow = 0; parseIPv4(text, narrow)) {
    address = kMappedIPv4 | narrow;
    return true;
  }
  char terminated[INET6_ADDRSTRLEN] = {};
  UInt8 bytes[sizeof(address)];
  text.copy(terminated, sizeof(terminated) - 1);
  if (std::strlen(terminated) != text.size() || inet_pton(AF_INET6, terminated, bytes) != 1) return false;
  for (const UInt8 byte : bytes) address = address << 8 | byte;
  return true;
}

bool parseUuid(std::string_view text, UInt128& uuid) {
  const bool has_dashes = text.size() != kUuidDigits;
  TextCursor cursor(text);
  UInt128 bits = 0;
  for (size_t digit = 0; digit < kUuidDigits; ++digit) {
    if (has_dashes && dashPrecedes(digit) && !cursor.skip('-')) return false;
    const int value = hexDigitValue(cursor.peek());
    if (value < 0) return false;
    cursor.take(1);
    bits = bits << 4 | value;
  }
  uuid = swapHalves(bits);
  return cursor.atEnd();
}

char* writeIPv4(UInt32 address, char* out) {
  char text[2 * kMaxScalarBytes];
  char* end = text;
  for (int shift = 24; shift >= 0; shift -= 8) {
    end = writeNumber(address >> shift & 0xFF, end);
    *end++ = '.';
  }
  return std::copy(text, end - 1, out);
}

char* writeIPv6(UInt128 address, char* out) {
  static_assert(INET6_ADDRSTRLEN <= kMaxScalarBytes);
  UInt8 bytes[sizeof(address)];
  for (size_t index = sizeof(bytes); index-- > 0; address >>= 8) bytes[index] = static_cast<UInt8>(address);
  return out + std::strlen(inet_ntop(AF_INET6, bytes, out, INET6_ADDRSTRLEN));
}

char* writeUuid(UInt128 uuid, char* out) {
  UInt128 bits = swapHalves(uuid);
  for (size_t digit = 0; digit < kUuidDigits; ++digit, bits <<= 4) {
    if (dashPrecedes(digit)) *out++ = '-';
    *out++ = "0123456789abcdef"[bits >> 124];
  }
  return out;
}
}  // namespace stoa
