// Numbers and bytes as hexadecimal, binary and other digits, and integers as their set bits.
#include <bit>
#include <charconv>
#include "common/text/ascii.h"
#include "engine/functions/families.h"
#include "engine/functions/function_registry.h"
#include "engine/functions/strings/text_binders.h"

namespace stoa {
namespace {
using Text = std::string_view;

constexpr int kHexBits = 4;
constexpr int kBinaryBits = 1;

void appendDigits(Text bytes, int digit_bits, std::string& out) {
  checkStringSize(bytes.size() * 8 / digit_bits);
  for (const char byte : bytes) {
    for (int shift = 8 - digit_bits; shift >= 0; shift -= digit_bits)
      out += "0123456789ABCDEF"[(static_cast<UInt8>(byte) >> shift) & ((1 << digit_bits) - 1)];
  }
}

/// Puts a value's bytes, given as they lie in memory, in the order in which they are shown.
void arrange(const DataType& type, std::string& bytes) {
  if (type.isFloat() || type.isDecimal()) return;
  std::ranges::reverse(bytes);
  if (type.id() == TypeId::UUID) std::ranges::rotate(bytes, bytes.begin() + sizeof(UInt64));
  if (!isWide(type.physical())) bytes.erase(0, std::min(bytes.find_first_not_of('\0'), bytes.size() - 1));
}

FunctionBinder toDigits(int digit_bits) {
  return [digit_bits](Call& call) -> BoundFunction {
    call.expectCount(1);
    const DataType type = call.type(0);
    call.expectTypes(!type.isNested() && !type.isEnum(), "a string, number, date, time, UUID or IP address");
    if (type.isStringOrFixedString())
      return vectorize([=](Text text, std::string& out) { appendDigits(text, digit_bits, out); })(call);
    return {TypeId::String, [=](Vectors arguments, size_t rows) {
              const size_t width = widthOf(type.physical());
              std::string bytes;
              return buildStrings(rows, [&](size_t row, std::string& out) {
                arrange(type, bytes.assign(arguments[0].data<char>() + row * width, width));
                appendDigits(bytes, digit_bits, out);
              });
            }};
  };
}

/// As in ClickHouse, a character that is no digit counts as the highest one.
Signature fromDigits(int digit_bits) {
  return vectorizeInfallible([digit_bits](Text digits, std::string& out) {
    UInt8 byte = 0;
    for (size_t at = 0; at < digits.size(); ++at) {
      byte = byte << digit_bits | (digit_bits == kHexBits ? hexDigitValue(digits[at]) & 0xF : digits[at] != '0');
      if ((digits.size() - at - 1) * digit_bits % 8 == 0) out += static_cast<char>(std::exchange(byte, 0));
    }
  });
}

/// As in MySQL, reads as many digits as there are, and stops at the largest UInt64.
void convertBase(Text digits, Int64 from, Int64 to, std::string& out) {
  constexpr Int64 kMaxBase = 36;
  if (std::min(from, to) < 2 || std::max(from, to) > kMaxBase)
    throw Error(ErrorCode::BAD_ARGUMENTS, "The bases of function conv must be from 2 to {}", kMaxBase);
  digits.remove_prefix(std::min(digits.find_first_not_of(' '), digits.size()));
  if (digits.empty()) throw Error(ErrorCode::BAD_ARGUMENTS, "The number of function conv is empty");
  const bool negative = digits.starts_with('-');
  UInt64 number = 0;
  const auto read = std::from_chars(digits.begin() + negative, digits.end(), number, static_cast<int>(from));
  if (read.ec == std::errc::result_out_of_range) number = UINT64_MAX;
  char text[64];
  const auto written = std::to_chars(text, std::end(text), negative ? -number : number, static_cast<int>(to));
  for (const char digit : Text(text, written.ptr)) out += toUpperAscii(digit);
}

BoundFunction bindConv(Call& call) {
  if (call.size() > 0 && call.type(0).isNumber()) call.convert(0, TypeId::String);
  return vectorize<convertBase>()(call);
}

/// Lists each set bit as its position, or as its value in the argument's type.
FunctionBinder listingBits(bool positions) {
  return [positions](Call& call) -> BoundFunction {
    call.expectCount(1);
    const DataType type = call.type(0);
    call.expectTypes(type.isInteger(), "an integer");
    const DataType element = positions ? TypeId::UInt64 : DataType::of(type.physical());
    const size_t width = widthOf(element.physical());
    const UInt64 mask = UINT64_MAX >> (64 - 8 * widthOf(type.physical()));
    call.convert(0, TypeId::UInt64);
    return {DataType::array(element), [=](Vectors arguments, size_t /*rows*/) {
              Buffer<ListRef> lists;
              Buffer<char> bytes(0);
              for (const UInt64 number : arguments[0].span<UInt64>()) {
                lists.append(ListRef(bytes.size() / width, std::popcount(number & mask)));
                for (UInt64 rest = number & mask; rest != 0; rest &= rest - 1) {
                  const UInt64 item = positions ? std::countr_zero(rest) : rest & -rest;
                  std::memcpy(bytes.extend(width), &item, width);
                }
              }
              const size_t count = bytes.size() / width;
              return Vector::list(std::move(lists),
                                  Vector::flat(element.physical(), count, std::move(bytes).release()));
            }};
  };
}

ExpressionPtr bindBitmaskToList(Call& call) {
  return call.make("arrayStringConcat", {call.make("bitmaskToArray", call.arguments()), makeLiteral(Value(","))});
}
}  // namespace

void registerDigits(FunctionRegistry& registry) {
  registry.add("hex", "The bytes of a string or number in hexadecimal.", toDigits(kHexBits))
      .anyCase()
      .alias("to_hex")
      .anyCase();
  registry.add("unhex", "The bytes that hexadecimal digits stand for.", fromDigits(kHexBits))
      .anyCase()
      .alias("from_hex")
      .anyCase();
  registry.add("bin", "The bytes of a string or number in binary.", toDigits(kBinaryBits)).anyCase();
  registry.add("unbin", "The bytes that binary digits stand for.", fromDigits(kBinaryBits)).anyCase();
  registry.add("conv", "A number's digits, converted from one base to another.", bindConv);
  registry.add("bitmaskToArray", "The powers of two that add up to an integer.", listingBits(false));
  registry.add("bitmaskToList", "bitmaskToArray as text, with commas.", bindBitmaskToList);
  registry.add("bitPositionsToArray", "The positions of an integer's set bits.", listingBits(true));
}
}  // namespace stoa
