// Classes and cases of ASCII characters, whatever the locale. Other bytes are in no class and have no case.
#pragma once
#include <string>
#include <string_view>

namespace stoa {
constexpr bool isAsciiDigit(char byte) { return byte >= '0' && byte <= '9'; }
constexpr bool isAsciiLetter(char byte) { return (byte | 0x20) >= 'a' && (byte | 0x20) <= 'z'; }
constexpr bool isAsciiAlphanumeric(char byte) { return isAsciiLetter(byte) || isAsciiDigit(byte); }
constexpr bool isAsciiSpace(char byte) { return byte == ' ' || (byte >= '\t' && byte <= '\r'); }
constexpr bool isWordByte(char byte) { return isAsciiAlphanumeric(byte) || byte == '_'; }
constexpr bool isAscii(char byte) { return (byte & 0x80) == 0; }

constexpr char toLowerAscii(char byte) { return byte >= 'A' && byte <= 'Z' ? static_cast<char>(byte | 0x20) : byte; }
constexpr char toUpperAscii(char byte) { return byte >= 'a' && byte <= 'z' ? static_cast<char>(byte ^ 0x20) : byte; }

inline std::string toLowerAscii(std::string_view text) {
  std::string lower(text);
  for (char& byte : lower) byte = toLowerAscii(byte);
  return lower;
}

constexpr bool equalsIgnoringCase(std::string_view left, std::string_view right) {
  if (left.size() != right.size()) return false;
  for (size_t i = 0; i < left.size(); ++i) {
    if (toLowerAscii(left[i]) != toLowerAscii(right[i])) return false;
  }
  return true;
}

/// The value of a hexadecimal digit, or -1.
constexpr int hexDigitValue(char byte) {
  if (isAsciiDigit(byte)) return byte - '0';
  return toLowerAscii(byte) >= 'a' && toLowerAscii(byte) <= 'f' ? toLowerAscii(byte) - 'a' + 10 : -1;
}
}  // namespace stoa
