// Powers, logarithms, trigonometry, and the tests for special floats, which compute in Float64; and the maths of
// integers.
#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include "common/types/supertype.h"
#include "engine/functions/casts/number_vectors.h"
#include "engine/functions/families.h"
#include "engine/functions/function_registry.h"
#include "engine/functions/numbers/pairwise.h"
#include "engine/functions/vectorize.h"

namespace stoa {
namespace {
Signature ofOne(Float64 (*function)(Float64)) {
  return vectorize([function](Float64 x) noexcept { return function(x); });
}

Signature ofTwo(Float64 (*function)(Float64, Float64)) {
  return vectorize([function](Float64 x, Float64 y) noexcept { return function(x, y); });
}

FunctionBinder constantNumber(Float64 value) {
  return [value](Call& call) {
    call.expectCount(0);
    return makeLiteral(Value(value));
  };
}

/// Saturates at both ends.
template <UInt64 kBase>
UInt64 integerPower(Float64 exponent) noexcept {
  UInt64 power = exponent > -1 ? 1 : 0;
  for (int step = 1; step <= exponent; ++step) {
    if (__builtin_mul_overflow(power, kBase, &power)) return UINT64_MAX;
  }
  return power;
}

UInt64 factorial(Int64 number) {
  if (number > 20)
    throw Error(ErrorCode::BAD_ARGUMENTS, "The factorial of {} does not fit UInt64: the limit is 20", number);
  return number <= 1 ? 1 : number * factorial(number - 1);
}

Float64 logGamma(Float64 x) {
  int sign = 0;
  return lgamma_r(x, &sign);  // std::lgamma writes to a global.
}

FunctionBinder divisorBinder(bool least_multiple) {
  return [least_multiple](Call& call) -> BoundFunction {
    call.expectCount(2);
    call.expectTypes(call.type(0).isInteger() && call.type(1).isInteger(), "two integers");
    const DataType result = integerType(call.type(0).isSignedInteger() || call.type(1).isSignedInteger(),
                                        2 * std::max(widthOf(call.type(0)), widthOf(call.type(1))));
    for (const size_t i : {0, 1}) {
      call.arguments()[i] = call.make("abs", {call[i]});
      call.convert(i, TypeId::UInt64);
    }
    const auto compute = [least_multiple](UInt64 left, UInt64 right) {
      if (left == 0 || right == 0) throw Error(ErrorCode::ILLEGAL_DIVISION, "Division by zero");
      return least_multiple ? left / std::gcd(left, right) * right : std::gcd(left, right);
    };
    return {result,
            [=](Vectors in, size_t rows) { return convertNumbers(mapRows(in, rows, compute), result.physical()); },
            true};
  };
}

/// In radians, by the haversine formula.
Float64 centralAngle(Float64 longitude1, Float64 latitude1, Float64 longitude2, Float64 latitude2) noexcept {
  constexpr Float64 kRadians = std::numbers::pi / 180;
  const auto haversine = [](Float64 degrees) { return std::pow(std::sin(degrees * kRadians / 2), 2); };
  const Float64 cosines = std::cos(latitude1 * kRadians) * std::cos(latitude2 * kRadians);
  return 2 * std::asin(std::sqrt(
                 std::min(haversine(latitude2 - latitude1) + cosines * haversine(longitude2 - longitude1), 1.0)));
}

Signature onSphere(Float64 radius) {
  return vectorize([radius](Float64 longitude1, Float64 latitude1, Float64 longitude2, Float64 latitude2) noexcept {
    return radius * centralAngle(longitude1, latitude1, longitude2, latitude2);
  });
}

ExpressionPtr bindIfNotFinite(Call& call) {
  call.expectCount(2);
  return call.make("if", {call.make("isFinite", {call[0]}), call[0], call[1]});
}
}  // namespace

void registerMaths(FunctionRegistry& registry) {
  using std::numbers::pi;
  registry.add("pi", "The ratio of a circle's circumference to its diameter.", constantNumber(pi)).anyCase();
  registry.add("e", "The base of natural logarithms.", constantNumber(std::numbers::e));
  registry.add("sqrt", "The square root.", ofOne(std::sqrt)).anyCase();
  registry.add("cbrt", "The cube root.", ofOne(std::cbrt));
  registry.add("pow", "The first number to the power of the second.", ofTwo(std::pow))
      .anyCase()
      .alias("power")
      .anyCase();
  registry.add("exp", "e to the power of a number.", ofOne(std::exp)).anyCase();
  registry.add("exp2", "2 to the power of a number.", ofOne(std::exp2));
  registry.add("exp10", "10 to the power of a number.", ofOne([](Float64 x) { return std::pow(10, x); }));
  registry.add("log", "The natural logarithm.", ofOne(std::log)).anyCase().alias("ln").anyCase();
  registry.add("log2", "The logarithm to base 2.", ofOne(std::log2)).anyCase();
  registry.add("log10", "The logarithm to base 10.", ofOne(std::log10)).anyCase();
  registry.add("log1p", "The natural logarithm of 1 plus a number.", ofOne(std::log1p));
  registry.add("sin", "The sine of an angle in radians.", ofOne(std::sin)).anyCase();
  registry.add("cos", "The cosine of an angle in radians.", ofOne(std::cos)).anyCase();
  registry.add("tan", "The tangent of an angle in radians.", ofOne(std::tan)).anyCase();
  registry.add("asin", "The angle with this sine.", ofOne(std::asin)).anyCase();
  registry.add("acos", "The angle with this cosine.", ofOne(std::acos)).anyCase();
  registry.add("atan", "The angle with this tangent.", ofOne(std::atan)).anyCase();
  registry.add("atan2", "The angle of the point (x, y), given y and x.", ofTwo(std::atan2)).anyCase();
  registry.add("sinh", "The hyperbolic sine.", ofOne(std::sinh));
  registry.add("cosh", "The hyperbolic cosine.", ofOne(std::cosh));
  registry.add("tanh", "The hyperbolic tangent.", ofOne(std::tanh)).anyCase();
  registry.add("asinh", "The inverse hyperbolic sine.", ofOne(std::asinh));
  registry.add("acosh", "The inverse hyperbolic cosine.", ofOne(std::acosh));
  registry.add("atanh", "The inverse hyperbolic tangent.", ofOne(std::atanh));
  registry.add("sigmoid", "1 / (1 + exp(-x)).", ofOne([](Float64 x) { return 1 / (1 + std::exp(-x)); }));
  registry.add("tgamma", "The gamma function.", ofOne(std::tgamma));
  registry.add("lgamma", "The logarithm of the gamma function.", ofOne(logGamma));
  registry
      .add("max2", "The greater of two numbers, as a Float64.",
           ofTwo([](Float64 x, Float64 y) { return x > y ? x : y; }))
      .anyCase();
  registry
      .add("min2", "The lesser of two numbers, as a Float64.",
           ofTwo([](Float64 x, Float64 y) { return x < y ? x : y; }))
      .anyCase();
  registry.add("intExp2", "2 to the power of a number, as a UInt64.", vectorize<integerPower<2>>());
  registry.add("intExp10", "10 to the power of a number, as a UInt64.", vectorize<integerPower<10>>());
  registry.add("factorial", "The product of the integers from 1 to a number, at most 20.", vectorize<factorial>())
      .anyCase();
  registry.add("gcd", "The greatest common divisor of two integers.", divisorBinder(false));
  registry.add("lcm", "The least common multiple of two integers.", divisorBinder(true));
  registry.add("erfc", "The complementary error function.", ofOne(std::erfc));
  registry.add("erf", "The error function.", ofOne(std::erf));
  registry.add("hypot", "The distance of the point (x, y) from the origin.", ofTwo(std::hypot)).anyCase();
  registry.add("degrees", "Radians as degrees.", ofOne([](Float64 x) { return x * (180 / pi); })).anyCase();
  registry.add("radians", "Degrees as radians.", ofOne([](Float64 x) { return x * (pi / 180); })).anyCase();
  constexpr Float64 kEarthRadius = 6371007.180918475;  // Of the sphere with the area of WGS 84.
  registry.add("greatCircleDistance",
               "The metres between two places, each as longitude and latitude, on a round Earth.",
               onSphere(kEarthRadius));
  registry.add("greatCircleAngle", "The degrees between two places, each as longitude and latitude.",
               onSphere(180 / pi));
  registry.add("isNaN", "Whether a number is NaN.",
               vectorize([](Float64 x) noexcept -> UInt8 { return std::isnan(x); }));
  registry.add("isFinite", "Whether a number is neither infinite nor NaN.",
               vectorize([](Float64 x) noexcept -> UInt8 { return std::isfinite(x); }));
  registry.add("isInfinite", "Whether a number is infinite.",
               vectorize([](Float64 x) noexcept -> UInt8 { return std::isinf(x); }));
  registry.add("ifNotFinite", "The first number, or the second where that is infinite or NaN.", bindIfNotFinite)
      .seesNulls();
}
}  // namespace stoa
