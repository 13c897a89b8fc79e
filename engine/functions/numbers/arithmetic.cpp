// Addition, subtraction, multiplication, division and signs. Results are one step wider than their operands, and wrap
// around at 64 bits.
#include <cmath>
#include "common/types/decimal.h"
#include "common/types/supertype.h"
#include "engine/functions/dates/intervals.h"
#include "engine/functions/families.h"
#include "engine/functions/function_registry.h"
#include "engine/functions/nested/nested_arithmetic.h"
#include "engine/functions/numbers/decimal_arithmetic.h"
#include "engine/functions/numbers/operands.h"
#include "engine/functions/numbers/pairwise.h"
#include "engine/functions/vectorize.h"

namespace stoa {
namespace {
template <class Operation>
BoundFunction arithmetic(const DataType& result) {
  return {result, [type = result.physical()](Vectors arguments, size_t /*rows*/) {
            if (isInteger(type)) return pairwiseWrapping<Operation>(arguments, type);
            return pairwise<Float64>(arguments[0], arguments[1], Operation());
          }};
}

/// Converts two numbers to the type of their sum, which it returns.
DataType widenOperands(Call& call, bool always_signed) {
  const DataType left = call.type(0);
  const DataType right = call.type(1);
  const bool is_signed = always_signed || left.isSignedInteger() || right.isSignedInteger();
  DataType result = left.isFloat() || right.isFloat()
                        ? TypeId::Float64
                        : integerType(is_signed, 2 * std::max(widthOf(left), widthOf(right)));
  call.convert(0, result);
  call.convert(1, result);
  return result;
}

bool takesTwoNumbers(Call& call) {
  call.expectCount(2);
  readAddressesAsNumbers(call);
  return call.type(0).isNumber() && call.type(1).isNumber();
}

/// The operand that is a finite constant, if there is one.
const Value* finiteConstant(const Call& call) {
  if (!call.isConstant(0) && !call.isConstant(1)) return nullptr;
  const Value& value = call.constant(call.isConstant(1) ? 1 : 0);
  return value.isNumber() && std::isfinite(value.as<Float64>()) ? &value : nullptr;
}

MonotonicityTest always(Monotonicity direction) {
  return [direction](const Value& /*low*/, const Value& /*high*/) { return direction; };
}

/// Of `offset + x`, or `offset - x` if Decreasing: a range keeps its order unless the result wraps around inside it.
MonotonicityTest unlessWrapping(PhysicalType type, UInt64 offset, Monotonicity direction) {
  return [=](const Value& low, const Value& high) {
    const bool increasing = direction == Monotonicity::Increasing;
    const UInt64 first = increasing ? offset + low.as<UInt64>() : offset - high.as<UInt64>();
    const UInt64 last = increasing ? offset + high.as<UInt64>() : offset - low.as<UInt64>();
    const bool ordered = dispatchInteger(type, [&]<class T> { return static_cast<T>(first) <= static_cast<T>(last); });
    return ordered ? direction : Monotonicity::None;
  };
}

template <class Operation>
BoundFunction sumOrDifference(const Call& call, const DataType& result) {
  constexpr bool kSubtracts = std::is_same_v<Operation, std::minus<>>;
  BoundFunction function = arithmetic<Operation>(result);
  if (const Value* constant = finiteConstant(call)) {
    const auto direction = kSubtracts && !call.isConstant(1) ? Monotonicity::Decreasing : Monotonicity::Increasing;
    if (result.isFloat()) {
      function.monotonicity = always(direction);
    } else {
      const UInt64 offset = kSubtracts && call.isConstant(1) ? -constant->as<UInt64>() : constant->as<UInt64>();
      function.monotonicity = unlessWrapping(result.physical(), offset, direction);
    }
  }
  return function;
}

/// The difference of two times has a fraction if either has.
void readPreciseTimesAsDecimals(Call& call) {
  if (call.type(0).id() == TypeId::DateTime && call.type(1).id() == TypeId::DateTime) return;
  const int scale = call.convertAllToSupertype().scale();
  for (const size_t i : {0, 1}) call.convert(i, widestDecimal(PhysicalType::Int64, scale));
}

/// Converts the number in a sum of a date or time and a number of days or seconds.
DataType prepareShift(Call& call, size_t time, size_t number) {
  if (const int scale = call.type(time).scale(); scale > 0) {
    call.convert(number, TypeId::Int64);
    call.arguments()[number] =
        call.make("multiply", {call[number], makeConstant(Value(powerOfTen(scale)), TypeId::Int64)});
  }
  if (call.type(number).isFloat()) call.convert(number, TypeId::Int64);
  call.convert(number, DataType::of(call.type(time).physical()));
  return call.type(time).asStored(false);
}

Binding bindPlus(Call& call) {
  if (ExpressionPtr result = bindIntervalArithmetic(call)) return result;
  if (auto decimal = bindDecimalArithmetic(call, DecimalOperation::Plus)) return *std::move(decimal);
  if (takesTwoNumbers(call)) return sumOrDifference<std::plus<>>(call, widenOperands(call, false));
  const size_t time = call.type(0).isDateOrTime() ? 0 : 1;
  call.expectTypes(call.type(time).isDateOrTime() && call.type(1 - time).isNumber(),
                   "two numbers, or a Date or DateTime and a number");
  return sumOrDifference<std::plus<>>(call, prepareShift(call, time, 1 - time));
}

Binding bindMinus(Call& call) {
  if (ExpressionPtr result = bindIntervalArithmetic(call)) return result;
  call.expectCount(2);
  if (call.type(0).isTime() && call.type(1).isTime()) readPreciseTimesAsDecimals(call);
  if (auto decimal = bindDecimalArithmetic(call, DecimalOperation::Minus)) return *std::move(decimal);
  if (takesTwoNumbers(call)) return sumOrDifference<std::minus<>>(call, widenOperands(call, true));
  const bool two_times = call.type(0).id() == call.type(1).id();
  call.expectTypes(call.type(0).isDateOrTime() && (two_times || call.type(1).isNumber()),
                   "two numbers, two Dates, two DateTimes, or a Date or DateTime and a number");
  if (!two_times) return sumOrDifference<std::minus<>>(call, prepareShift(call, 0, 1));
  call.convert(0, TypeId::Int32);
  call.convert(1, TypeId::Int32);
  return sumOrDifference<std::minus<>>(call, TypeId::Int32);
}

Monotonicity directionOfFactor(const Value& factor) {
  if (factor == Value(0)) return Monotonicity::None;
  return factor > Value(0) ? Monotonicity::Increasing : Monotonicity::Decreasing;
}

BoundFunction bindMultiply(Call& call) {
  if (auto decimal = bindDecimalArithmetic(call, DecimalOperation::Multiply)) return *std::move(decimal);
  call.expectTypes(takesTwoNumbers(call), "two numbers");
  BoundFunction function = arithmetic<std::multiplies<>>(widenOperands(call, false));
  if (const Value* factor = finiteConstant(call)) {
    function.monotonicity = [type = function.result.physical(), factor = *factor](const Value& low, const Value& high) {
      const auto overflows = [&]<class T> {
        T product;
        return __builtin_mul_overflow(low.as<T>(), factor.as<T>(), &product) ||
               __builtin_mul_overflow(high.as<T>(), factor.as<T>(), &product);
      };
      return isInteger(type) && dispatchInteger(type, overflows) ? Monotonicity::None : directionOfFactor(factor);
    };
  }
  return function;
}

BoundFunction bindDivide(Call& call) {
  if (auto decimal = bindDecimalArithmetic(call, DecimalOperation::Divide)) return *std::move(decimal);
  call.expectTypes(takesTwoNumbers(call), "two numbers");
  call.convert(0, TypeId::Float64);
  call.convert(1, TypeId::Float64);
  BoundFunction function{TypeId::Float64, [](Vectors arguments, size_t /*rows*/) {
                           return pairwise<Float64>(arguments[0], arguments[1], std::divides<>());
                         }};
  if (call.isConstant(1) && finiteConstant(call)) function.monotonicity = always(directionOfFactor(call.constant(1)));
  return function;
}

DataType onlyNumber(const Call& call) {
  call.expectCount(1);
  call.expectTypes(call.type(0).isNumber() || call.type(0).isDecimal(), "a number");
  return call.type(0);
}

Binding bindNegate(Call& call) {
  if (ExpressionPtr result = bindIntervalArithmetic(call)) return result;
  const DataType type = onlyNumber(call);
  if (type.isDecimal()) return bindDecimalSign(call, false);
  if (type.id() == TypeId::Float32)
    return BoundFunction{type, kernelOf([](Float32 x) { return -x; }), false, always(Monotonicity::Decreasing)};
  if (type.id() == TypeId::Float64)
    return BoundFunction{type, kernelOf([](Float64 x) { return -x; }), false, always(Monotonicity::Decreasing)};
  const DataType result = type.isSignedInteger() ? type : integerType(true, 2 * widthOf(type));
  call.convert(0, result);
  Kernel kernel = dispatchWidth(
      widthOf(result), []<class T> { return kernelOf([](T x) { return static_cast<std::make_signed_t<T>>(0 - x); }); });
  return BoundFunction{result, std::move(kernel), false,
                       unlessWrapping(result.physical(), 0, Monotonicity::Decreasing)};
}

Binding bindAbs(Call& call) {
  const DataType type = onlyNumber(call);
  if (type.isDecimal()) return bindDecimalSign(call, true);
  BoundFunction function{type.isFloat() ? type : integerType(false, widthOf(type))};
  dispatchNumber(type.physical(), [&]<class T> {
    if constexpr (std::is_floating_point_v<T>) {
      function.kernel = kernelOf([](T x) { return std::abs(x); });
    } else if constexpr (std::is_signed_v<T>) {
      function.kernel = kernelOf([](T x) -> std::make_unsigned_t<T> { return x < 0 ? -static_cast<UInt64>(x) : x; });
    }
  });
  if (!function.kernel) {
    call.convert(0, function.result);
    return call[0];
  }
  function.monotonicity = [](const Value& low, const Value& high) {
    if (low >= Value(0)) return Monotonicity::Increasing;
    return high <= Value(0) ? Monotonicity::Decreasing : Monotonicity::None;
  };
  return function;
}
}  // namespace

void registerArithmetic(FunctionRegistry& registry) {
  registry.add("plus", "The sum of two numbers, or a date or time moved on by days or seconds: a + b.",
               elementwiseToo(bindPlus));
  registry.add("minus", "The difference of two numbers, dates or times, or a date or time moved back: a - b.",
               elementwiseToo(bindMinus));
  registry.add("multiply", "The product of two numbers: a * b.", elementwiseToo(bindMultiply));
  registry.add("divide", "The quotient of two numbers, as a Float64 unless they are Decimals: a / b.",
               elementwiseToo(bindDivide));
  registry.add("negate", "The number with the opposite sign: -a.", elementwiseToo(bindNegate));
  registry.add("abs", "The number without its sign.", bindAbs).anyCase();
  registry
      .add("sign", "-1, 0 or 1 for a negative number, zero or a positive number.",
           vectorize([](Float64 x) noexcept -> Int8 { return x < 0 ? -1 : x != 0; }))
      .anyCase();
}
}  // namespace stoa
