// Rounding to a number of decimal places, which may be negative. The result keeps the argument's type.
#include <algorithm>
#include <cmath>
#include "common/types/decimal.h"
#include "engine/functions/families.h"
#include "engine/functions/function_registry.h"
#include "engine/functions/vectorize.h"

namespace stoa {
namespace {
/// Nearest sends a float's halves to the even neighbour, and those of integers and Decimals away from zero.
enum class Rounding : UInt8 { Nearest, NearestEven, Down, Up, TowardZero };

template <class T>
T roundToWhole(Rounding rounding, T value) {
  if (rounding == Rounding::Down) return std::floor(value);
  if (rounding == Rounding::Up) return std::ceil(value);
  return rounding == Rounding::TowardZero ? std::trunc(value) : std::nearbyint(value);
}

Int128 roundToMultiple(Rounding rounding, Int128 value, Int128 unit) {
  const Int128 remainder = value % unit;
  const Int128 toward_zero = value - remainder;
  const UInt128 twice = 2 * magnitudeOf(remainder);
  const bool away = (rounding == Rounding::Down && remainder < 0) || (rounding == Rounding::Up && remainder > 0) ||
                    (rounding == Rounding::Nearest && twice >= magnitudeOf(unit)) ||
                    (rounding == Rounding::NearestEven && twice + (toward_zero / unit & 1) > magnitudeOf(unit));
  return away ? static_cast<Int128>(static_cast<UInt128>(toward_zero) + (value < 0 ? -unit : unit)) : toward_zero;
}

/// Rounds numbers of type T, which may be the digits of a Decimal of `scale`, to a fixed number of places.
template <class T>
class Rounder {
 public:
  Rounder(Rounding rounding, Int64 places, int scale) : rounding_(rounding) {
    constexpr Int64 kMaxDigits = std::is_floating_point_v<T> ? 19 : kMaxDecimalDigits;
    places_ = static_cast<int>(std::clamp<Int64>(places, scale - kMaxDigits, kMaxDigits)) - scale;
    unit_ = powerOfTen(std::abs(places_));
  }

  T operator()(T value) const {
    if constexpr (std::is_floating_point_v<T>) {
      const auto unit = static_cast<T>(static_cast<UInt64>(unit_));
      return places_ >= 0 ? roundToWhole(rounding_, value * unit) / unit : roundToWhole(rounding_, value / unit) * unit;
    } else {
      if (places_ >= 0) return value;
      // As in ClickHouse: a unit too large for the type gives zero, and only unsigned results do not wrap around.
      constexpr Int128 kMax = std::numeric_limits<T>::max();
      if (unit_ > kMax) return 0;
      const Int128 rounded = roundToMultiple(rounding_, value, unit_);
      return static_cast<T>(std::is_unsigned_v<T> && rounded > kMax ? rounded - unit_ : rounded);
    }
  }

 private:
  Rounding rounding_;
  int places_;
  Int128 unit_;
};

template <class T>
Vector roundAll(Rounding rounding, int scale, Vectors arguments, size_t rows) {
  const Rounder<T> first(rounding, Reader<Int64>(arguments[1])[0], scale);
  return mapRows(arguments, rows, [=, varies = arguments[1].isFlat()](T value, Int64 places) {
    return (varies ? Rounder<T>(rounding, places, scale) : first)(value);
  });
}

FunctionBinder roundingBinder(Rounding rounding) {
  return [rounding](Call& call) -> Binding {
    call.expectCount(1, 2);
    if (call.size() == 1) call.arguments().push_back(makeLiteral(Value(0)));
    const DataType type = call.type(0);
    call.expectTypes((type.isNumber() || type.isDecimal()) && call.type(1).isInteger(),
                     "a number and optionally a count of places");
    const bool fixed_places = call.isConstant(1) && !call[1]->type.isNullable();
    if (type.isInteger() && fixed_places && call.constant(1) >= Value(0)) return call[0];
    call.convert(1, TypeId::Int64);
    BoundFunction function{type, [rounding, scale = type.scale()](Vectors arguments, size_t rows) {
                             if (isWide(arguments[0].type())) return roundAll<Int128>(rounding, scale, arguments, rows);
                             return dispatchNumber(arguments[0].type(), [&]<class T> {
                               return roundAll<T>(rounding, scale, arguments, rows);
                             });
                           }};
    if (type.isFloat() && fixed_places) function.monotonicity = alwaysIncreasing;
    return function;
  };
}
}  // namespace

void registerRounding(FunctionRegistry& registry) {
  registry
      .add("round", "The nearest number with so many places, or none. Halves of floats go to the even neighbour.",
           roundingBinder(Rounding::Nearest))
      .anyCase();
  registry.add("roundBankers", "round, with halves going to the even neighbour for integers too.",
               roundingBinder(Rounding::NearestEven));
  registry.add("floor", "The number rounded down, optionally to so many places.", roundingBinder(Rounding::Down))
      .anyCase();
  registry.add("ceil", "The number rounded up, optionally to so many places.", roundingBinder(Rounding::Up))
      .anyCase()
      .alias("ceiling")
      .anyCase();
  registry
      .add("trunc", "The number rounded toward zero, optionally to so many places.",
           roundingBinder(Rounding::TowardZero))
      .anyCase()
      .alias("truncate")
      .anyCase();
}
}  // namespace stoa
