// Functions of a Decimal's digits: products and quotients at a chosen scale, counting, and fixed-point text.
#include <cmath>
#include "common/text/decimal_text.h"
#include "common/text/scalar_writing.h"
#include "common/types/decimal.h"
#include "engine/functions/families.h"
#include "engine/functions/function_registry.h"
#include "engine/functions/vectorize.h"

namespace stoa {
namespace {
[[noreturn]] void failOverflow() {
  throw Error(ErrorCode::DECIMAL_OVERFLOW, "The result has more than {} digits", kMaxDecimalDigits);
}

UInt128 times(UInt128 left, UInt128 right) {
  if (__builtin_mul_overflow(left, right, &left)) failOverflow();
  return left;
}

/// left * right / divisor, by long division where the product has over 128 bits. `divisor` is at most 2^127.
UInt128 multiplyDivide(UInt128 left, UInt128 right, UInt128 divisor) {
  if (UInt128 product = 0; !__builtin_mul_overflow(left, right, &product)) return product / divisor;
  const UInt128 rest = left % divisor;
  UInt128 quotient = 0;
  UInt128 remainder = 0;
  const auto add = [&](UInt128 amount) {
    remainder += amount;
    if (remainder < divisor) return;
    remainder -= divisor;
    ++quotient;
  };
  for (int bit = 127; bit >= 0; --bit) {
    quotient *= 2;
    add(remainder);
    if (right >> bit & 1) add(rest);
  }
  if (__builtin_add_overflow(quotient, times(left / divisor, right), &quotient)) failOverflow();
  return quotient;
}

/// 10^|shift| as two factors, since it may have 76 digits.
std::pair<UInt128, UInt128> splitPower(int shift) {
  const int first = std::min(std::abs(shift), kMaxDecimalDigits);
  return {powerOfTen(first), powerOfTen(std::abs(shift) - first)};
}

UInt128 scaledProduct(UInt128 left, UInt128 right, int shift) {
  const auto [large, small] = splitPower(shift);
  return shift >= 0 ? times(times(left, right), large) : multiplyDivide(left, right, large) / small;
}

UInt128 scaledQuotient(UInt128 left, UInt128 right, int shift) {
  if (right == 0) throw Error(ErrorCode::ILLEGAL_DIVISION, "Division by zero");
  const auto [large, small] = splitPower(shift);
  return shift >= 0 ? multiplyDivide(times(left, small), large, right) : left / right / large;
}

FunctionBinder exactBinder(bool divides) {
  return [divides](Call& call) -> BoundFunction {
    call.expectCount(2, 3);
    call.expectTypes(call.type(0).isDecimal() && call.type(1).isDecimal(), "two Decimals and optionally a scale");
    const int scales[] = {call.type(0).scale(), call.type(1).scale()};
    const DataType result = DataType::decimal(
        kMaxDecimalDigits, call.size() == 3 ? call.constantInteger(2) : std::max(scales[0], scales[1]));
    for (const size_t i : {0, 1}) call.convert(i, DataType::decimal(kMaxDecimalDigits, scales[i]));
    const int shift = result.scale() - scales[0] + (divides ? scales[1] : -scales[1]);
    const auto compute = [=](Int128 left, Int128 right) -> Int128 {
      const UInt128 digits = (divides ? scaledQuotient : scaledProduct)(magnitudeOf(left), magnitudeOf(right), shift);
      if (digits >= magnitudeOf(powerOfTen(kMaxDecimalDigits))) failOverflow();
      return static_cast<Int128>((left < 0) == (right < 0) ? digits : -digits);
    };
    return {result, kernelOf(compute), true};
  };
}

BoundFunction bindCountDigits(Call& call) {
  call.expectCount(1);
  call.expectTypes(call.type(0).isDecimal() || call.type(0).isInteger(), "an integer or a Decimal");
  call.convert(0, DataType::decimal(kMaxDecimalDigits, call.type(0).scale()));
  return {TypeId::UInt8, kernelOf([](Int128 digits) {
            UInt8 count = 1;
            while (count <= kMaxDecimalDigits && magnitudeOf(digits) >= magnitudeOf(powerOfTen(count))) ++count;
            return count;
          })};
}

ExpressionPtr bindIsOverflow(Call& call) {
  call.expectCount(1, 2);
  call.expectTypes(call.type(0).isDecimal(), "a Decimal and optionally a precision");
  const Int64 precision = call.size() == 2 ? call.constantInteger(1) : call.type(0).precision();
  return call.make("greater", {call.make("countDigits", {call[0]}), makeLiteral(Value(precision))});
}

void checkPlaces(UInt64 places) {
  constexpr UInt64 kMaxPlaces = 77;
  if (places <= kMaxPlaces) return;
  throw Error(ErrorCode::ARGUMENT_OUT_OF_BOUND, "toDecimalString writes at most {} places, not {}", kMaxPlaces, places);
}

/// Halves go away from zero, whereas fmt would send them to the even digit.
void writeFloatPlaces(Float64 number, UInt64 places, std::string& out) {
  checkPlaces(places);
  const bool is_half = std::abs(std::fmod(std::ldexp(number, static_cast<int>(places) + 1), 2)) == 1;
  const long double wide = number;
  out =
      is_half ? fmt::format("{:.{}f}", std::nextafter(wide, 2 * wide), places) : fmt::format("{:.{}f}", number, places);
}

BoundFunction bindToDecimalString(Call& call) {
  call.expectCount(2);
  const DataType type = call.type(0);
  call.expectTypes((type.isNumber() || type.isDecimal()) && call.type(1).isInteger(), "a number and a count of places");
  if (type.isFloat()) return vectorize<writeFloatPlaces>()(call);
  call.convert(0, DataType::decimal(kMaxDecimalDigits, type.scale()));
  call.convert(1, TypeId::UInt64);
  const auto write = [scale = type.scale()](Int128 digits, UInt64 places, std::string& out) {
    checkPlaces(places);
    const int kept = std::min(scale, static_cast<int>(places));
    const UInt128 unit = powerOfTen(scale - kept);
    char text[kMaxScalarBytes];
    if (digits < 0) out += '-';
    out.append(text, writeDecimal(static_cast<Int128>((magnitudeOf(digits) + unit / 2) / unit), kept, true, text));
    if (kept == 0 && places > 0) out += '.';
    out.append(places - kept, '0');
  };
  return {TypeId::String, kernelOf(write), true};
}
}  // namespace

void registerDecimalFunctions(FunctionRegistry& registry) {
  registry.add("multiplyDecimal", "The product of two Decimals, optionally at a given scale.", exactBinder(false));
  registry.add("divideDecimal", "The quotient of two Decimals, optionally at a given scale.", exactBinder(true));
  registry.add("countDigits", "The digits of an integer or a Decimal, those of its scale included.", bindCountDigits);
  registry.add("isDecimalOverflow", "Whether a Decimal has more digits than its precision, or than a given one.",
               bindIsOverflow);
  registry.add("toDecimalString", "A number as text with exactly so many places.", bindToDecimalString);
}
}  // namespace stoa
