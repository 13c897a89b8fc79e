// Numbers and bytes as text for people: hexadecimal, and sizes with their units.
#include <bit>
#include <cmath>
#include "common/text/ascii.h"
#include "engine/functions/families.h"
#include "engine/functions/function_registry.h"
#include "engine/functions/vectorize.h"

namespace stoa {
namespace {
using Text = std::string_view;

void appendHexByte(UInt8 byte, std::string& out) {
  constexpr Text kDigits = "0123456789ABCDEF";
  out += kDigits[byte >> 4];
  out += kDigits[byte & 0xF];
}

void appendHexOfBytes(Text bytes, std::string& out) noexcept {
  for (const char byte : bytes) appendHexByte(byte, out);
}

/// An integer has no leading zero bytes, and a float shows its bytes as they lie in memory.
BoundFunction bindHex(Call& call) {
  call.expectCount(1);
  const DataType type = call.type(0);
  call.expectTypes(!type.isNested(), "a String, a number, a Date or a DateTime");
  if (type.isString()) return vectorize<appendHexOfBytes>()(call);
  return {TypeId::String, dispatchWidth(widthOf(type.physical()), [is_float = type.isFloat()]<class T> {
            return kernelOf([is_float](T bits, std::string& out) {
              const size_t bytes = is_float ? sizeof(T) : std::max<size_t>((std::bit_width(bits) + 7) / 8, 1);
              for (size_t i = 0; i < bytes; ++i)
                appendHexByte(UInt64{bits} >> (8 * (is_float ? i : bytes - 1 - i)), out);
            });
          })};
}

/// Any other character counts as F, as in ClickHouse.
void decodeHex(Text digits, std::string& out) noexcept {
  const auto value = [&](size_t at) { return hexDigitValue(digits[at]) & 0xF; };
  if (digits.size() % 2 == 1) out += static_cast<char>(value(0));
  for (size_t at = digits.size() % 2; at < digits.size(); at += 2)
    out += static_cast<char>(value(at) << 4 | value(at + 1));
}

Signature withUnits(Float64 step, std::span<const Text> units) {
  return vectorize([=](Float64 amount, std::string& out) noexcept {
    size_t unit = 0;
    for (; unit + 1 < units.size() && std::abs(amount) >= step; ++unit) amount /= step;
    out = fmt::format("{:.2f}{}", std::isnan(amount) ? NAN : amount, units[unit]);
  });
}

constexpr Text kBinaryUnits[] = {" B", " KiB", " MiB", " GiB", " TiB", " PiB", " EiB", " ZiB", " YiB"};
constexpr Text kDecimalUnits[] = {" B", " KB", " MB", " GB", " TB", " PB", " EB", " ZB", " YB"};
constexpr Text kNumberWords[] = {"", " thousand", " million", " billion", " trillion", " quadrillion", " quintillion"};
}  // namespace

void registerNumberText(FunctionRegistry& registry) {
  registry.add("hex", "The bytes of a string or number in hexadecimal.", bindHex).anyCase();
  registry.add("unhex", "The bytes that hexadecimal digits stand for.", vectorize<decodeHex>()).anyCase();
  registry.add("formatReadableSize", "A number of bytes in KiB, MiB and so on.", withUnits(1024, kBinaryUnits))
      .alias("FORMAT_BYTES")
      .anyCase();
  registry.add("formatReadableDecimalSize", "A number of bytes in KB, MB and so on.", withUnits(1000, kDecimalUnits));
  registry.add("formatReadableQuantity", "A number in thousands, millions and so on.", withUnits(1000, kNumberWords));
}
}  // namespace stoa
