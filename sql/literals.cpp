// What number, string and quoted-name tokens stand for.
#include "sql/literals.h"
#include <charconv>
#include "common/text/escaping.h"

namespace stoa {
namespace {
template <class Number, class Notation>
std::optional<Number> readWhole(std::string_view digits, Notation notation) {
  Number number{};
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), number, notation);
  if (error != std::errc() || end != digits.end()) return std::nullopt;
  return number;
}

/// x'4142' and b'01000001': the first byte may have fewer digits.
std::optional<std::string> decodeBytes(std::string_view digits, int base, size_t digits_per_byte) {
  std::string bytes;
  while (!digits.empty()) {
    const size_t length = (digits.size() - 1) % digits_per_byte + 1;
    const std::optional<UInt8> byte = readWhole<UInt8>(digits.substr(0, length), base);
    if (!byte) return std::nullopt;
    bytes += static_cast<char>(*byte);
    digits.remove_prefix(length);
  }
  return bytes;
}
}  // namespace

std::optional<Value> decodeNumber(std::string_view token, bool negative) {
  std::string digits(token);
  std::erase(digits, '_');
  int base = 10;
  if (digits.starts_with("0x") || digits.starts_with("0X")) base = 16;
  if (digits.starts_with("0b") || digits.starts_with("0B")) base = 2;
  if (base != 10) digits.erase(0, 2);

  if (const std::optional<UInt64> integer = readWhole<UInt64>(digits, base)) {
    if (!negative || *integer == 0) return Value(*integer);
    if (*integer <= UInt64{1} << 63) return Value(static_cast<Int64>(0 - *integer));
  }
  if (base == 2) return std::nullopt;
  const auto real = readWhole<Float64>(digits, base == 16 ? std::chars_format::hex : std::chars_format::general);
  if (!real) return std::nullopt;
  return Value(negative ? -*real : *real);
}

std::optional<std::string> decodeQuoted(std::string_view token) {
  const auto inside = [&](size_t opening, size_t closing) {
    return token.substr(opening, token.size() - opening - closing);
  };
  if (token[0] == 'x' || token[0] == 'X') return decodeBytes(inside(2, 1), 16, 2);
  if (token[0] == 'b' || token[0] == 'B') return decodeBytes(inside(2, 1), 2, 8);
  if (token[0] == '$') {
    const size_t tag_length = token.find('$', 1) + 1;
    return std::string(inside(tag_length, tag_length));
  }
  if (inside(1, 1).find_first_of("\\'\"`") == std::string_view::npos) return std::string(inside(1, 1));
  TextBuffer text;
  if (unquote(token, text) != token.size()) return std::nullopt;
  return std::string(text.view());
}
}  // namespace stoa
