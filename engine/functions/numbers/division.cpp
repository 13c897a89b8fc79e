// Integer division and remainders. Both are exact for any mix of signed and unsigned operands.
#include <bit>
#include <cmath>
#include "common/types/supertype.h"
#include "engine/functions/families.h"
#include "engine/functions/function_registry.h"
#include "engine/functions/nested/nested_arithmetic.h"
#include "engine/functions/numbers/decimal_arithmetic.h"
#include "engine/functions/numbers/operands.h"
#include "engine/functions/numbers/pairwise.h"
#include "engine/functions/vectorize.h"

namespace stoa {
namespace {
/// Quotient, Remainder or PositiveRemainder.
using Wanted = DecimalOperation;

struct SignAndMagnitude {
  template <class T>
  explicit SignAndMagnitude(T number, bool is_signed = std::is_signed_v<T>)
      : negative(is_signed && static_cast<Int64>(number) < 0),
        magnitude(negative ? -static_cast<UInt64>(number) : number) {}
  bool negative;
  UInt64 magnitude;
};

/// Divides by a number above 1 with a multiplication and shifts (Granlund and Montgomery, 1994).
class Reciprocal {
 public:
  explicit Reciprocal(UInt64 divisor)
      : shift_(std::bit_width(divisor - 1) - 1),
        multiplier_(static_cast<UInt64>((((UInt128{2} << shift_) - divisor) << 64) / divisor) + 1) {}

  UInt64 divide(UInt64 dividend) const {
    const auto high = static_cast<UInt64>((UInt128{multiplier_} * dividend) >> 64);
    return (((dividend - high) >> 1) + high) >> shift_;
  }

 private:
  int shift_;
  UInt64 multiplier_;
};

/// The bits of the result, given the quotient of the magnitudes.
UInt64 finish(Wanted wanted, SignAndMagnitude dividend, SignAndMagnitude divisor, UInt64 quotient) {
  if (wanted == Wanted::Quotient) return dividend.negative == divisor.negative ? quotient : -quotient;
  const UInt64 remainder = dividend.magnitude - quotient * divisor.magnitude;
  if (!dividend.negative || remainder == 0) return remainder;
  return (wanted == Wanted::Remainder ? 0 : divisor.magnitude) - remainder;
}

struct Division {
  Wanted wanted;
  bool or_zero;
  PhysicalType result;
  /// The one dividend whose quotient by -1 does not fit its type. Zero if it is unsigned.
  UInt64 overflowing_magnitude = 0;

  UInt64 fail(std::string_view reason) const {
    if (!or_zero) throw Error(ErrorCode::ILLEGAL_DIVISION, "{}", reason);
    return 0;
  }

  /// Stores `bits(row)` as the result's type.
  Vector collect(size_t rows, const auto& bits) const {
    return dispatchWidth(widthOf(result), [&]<class T> {
      Buffer<T> results(rows);
      T* __restrict out = results.data();
      for (size_t row = 0; row < rows; ++row) out[row] = static_cast<T>(bits(row));
      return Vector::flat(std::move(results)).reinterpret(result);
    });
  }

  template <class T>
  Vector byConstant(const Vector& dividends, SignAndMagnitude divisor) const {
    return collect(dividends.size(), [wanted = wanted, values = dividends.data<T>(), divisor,
                                      reciprocal = Reciprocal(divisor.magnitude)](size_t row) {
      const SignAndMagnitude dividend(values[row]);
      return finish(wanted, dividend, divisor, reciprocal.divide(dividend.magnitude));
    });
  }

  UInt64 divide(SignAndMagnitude dividend, SignAndMagnitude divisor) const {
    if (divisor.magnitude == 0) return fail("Division by zero");
    if (divisor.magnitude == 1 && divisor.negative && dividend.negative &&
        dividend.magnitude == overflowing_magnitude) {
      return fail("Division of minimal signed number by minus one");
    }
    return finish(wanted, dividend, divisor, dividend.magnitude / divisor.magnitude);
  }

  Vector ofIntegers(Vectors arguments, size_t rows) const {
    const bool signed_dividend = arguments[0].type() == PhysicalType::Int64;
    const bool signed_divisor = arguments[1].type() == PhysicalType::Int64;
    const Reader<UInt64> dividends(arguments[0]);
    const Reader<UInt64> divisors(arguments[1]);
    if (const SignAndMagnitude divisor(divisors[0], signed_divisor);
        arguments[1].isConstant() && divisor.magnitude > 1) {
      return signed_dividend ? byConstant<Int64>(arguments[0], divisor) : byConstant<UInt64>(arguments[0], divisor);
    }
    return collect(rows, [&](size_t row) {
      return divide(SignAndMagnitude(dividends[row], signed_dividend), SignAndMagnitude(divisors[row], signed_divisor));
    });
  }

  Vector ofFloats(Vectors arguments, size_t rows) const {
    if (wanted != Wanted::Quotient) {
      return mapRows(arguments, rows, [this](Float64 dividend, Float64 divisor) {
        const Float64 remainder = or_zero && divisor == 0 ? 0 : dividend - std::trunc(dividend / divisor) * divisor;
        return wanted == Wanted::PositiveRemainder && remainder < 0 ? remainder + std::abs(divisor) : remainder;
      });
    }
    const Reader<Float64> dividends(arguments[0]);
    const Reader<Float64> divisors(arguments[1]);
    const Float64 limit = std::ldexp(1, static_cast<int>(8 * widthOf(result) - 1));
    return collect(rows, [&](size_t row) -> UInt64 {
      if (divisors[row] == 0) return fail("Division by zero");
      const Float64 quotient = std::trunc(dividends[row] / divisors[row]);
      if (quotient >= -limit && quotient < limit) return static_cast<Int64>(quotient);
      return fail("Cannot perform integer division, because the quotient is not finite or is too large");
    });
  }
};

DataType resultType(Wanted wanted, const DataType& dividend, const DataType& divisor) {
  const bool floats = dividend.isFloat() || divisor.isFloat();
  if (wanted == Wanted::Quotient) {
    return integerType(floats || dividend.isSignedInteger() || divisor.isSignedInteger(), widthOf(dividend));
  }
  if (floats) return TypeId::Float64;
  const bool is_signed = wanted == Wanted::Remainder && dividend.isSignedInteger();
  return integerType(is_signed, widthOf(divisor) * (is_signed ? 2 : 1));
}

FunctionBinder divisionBinder(Wanted wanted, bool or_zero) {
  return [=](Call& call) {
    if (auto decimal = bindDecimalArithmetic(call, wanted, or_zero)) return *std::move(decimal);
    readAddressesAsNumbers(call);
    const DataType dividend = call.type(0);
    const DataType divisor = call.type(1);
    const bool remainder_of_time =
        wanted != Wanted::Quotient && (dividend.id() == TypeId::Date || dividend.id() == TypeId::DateTime);
    call.expectTypes((dividend.isNumber() || remainder_of_time) && divisor.isNumber(), "two numbers");
    const bool floats = dividend.isFloat() || divisor.isFloat();
    for (const size_t i : {0, 1})
      call.convert(i, floats ? TypeId::Float64 : integerType(call.type(i).isSignedInteger(), 8));

    BoundFunction function{resultType(wanted, dividend, divisor)};
    Division division{wanted, or_zero, function.result.physical()};
    if (dividend.isSignedInteger()) division.overflowing_magnitude = UInt64{1} << (8 * widthOf(dividend) - 1);
    function.kernel = [division, floats](Vectors arguments, size_t rows) {
      return floats ? division.ofFloats(arguments, rows) : division.ofIntegers(arguments, rows);
    };
    const bool positive_divisor = !floats && call.isConstant(1) && call.constant(1) > Value(0);
    function.can_throw = !or_zero && !positive_divisor && !function.result.isFloat();
    if (wanted == Wanted::Quotient && positive_divisor &&
        function.result.isSignedInteger() == dividend.isSignedInteger()) {
      function.monotonicity = alwaysIncreasing;
    }
    return function;
  };
}

FunctionBinder nullForZero(std::string_view division) {
  return [division](Call& call) {
    call.expectCount(2);
    return call.make(division, {call[0], call.make("nullIf", {call[1], makeLiteral(Value(0))})});
  };
}
}  // namespace

void registerDivision(FunctionRegistry& registry) {
  registry.add("intDiv", "The quotient of two numbers, rounded toward zero. Fails for a divisor of zero.",
               elementwiseToo(divisionBinder(Wanted::Quotient, false)));
  registry.add("intDivOrZero", "intDiv, with zero in place of an error.", divisionBinder(Wanted::Quotient, true));
  registry
      .add("modulo", "The remainder of a division, with the dividend's sign: a % b.",
           elementwiseToo(divisionBinder(Wanted::Remainder, false)))
      .alias("mod")
      .anyCase();
  registry.add("divideOrNull", "divide, with NULL for a divisor of zero.", nullForZero("divide"));
  registry.add("intDivOrNull", "intDiv, with NULL for a divisor of zero.", nullForZero("intDiv"));
  registry.add("moduloOrNull", "modulo, with NULL for a divisor of zero.", nullForZero("modulo")).alias("modOrNull");
  registry
      .add("positiveModuloOrNull", "positiveModulo, with NULL for a divisor of zero.", nullForZero("positiveModulo"))
      .alias("pmodOrNull");
  registry.add("moduloOrZero", "modulo, with zero in place of an error.", divisionBinder(Wanted::Remainder, true));
  registry
      .add("positiveModulo", "The remainder of a division, never negative.",
           divisionBinder(Wanted::PositiveRemainder, false))
      .anyCase()
      .alias("positive_modulo")
      .anyCase()
      .alias("pmod")
      .anyCase();
}
}  // namespace stoa
