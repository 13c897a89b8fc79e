// Operands are cast to the result's width and to the scales that the operation needs; the kernels see plain integers.
#include "engine/functions/numbers/decimal_arithmetic.h"

#include "common/types/decimal.h"
#include "common/types/supertype.h"
#include "engine/functions/casts/number_vectors.h"
#include "engine/functions/numbers/pairwise.h"

namespace stoa {
namespace {
using enum DecimalOperation;

[[noreturn]] void failOverflow(const DataType& type) {
  throw Error(ErrorCode::DECIMAL_OVERFLOW,
              "Decimal math overflow: a result does not fit {}. Cast an operand to a wider type", type.name());
}

/// `overflows(left, right, result)` computes a row. Its verdicts are gathered, so that the loop has no branch.
template <class Operation>
Kernel checked(const DataType& type, Operation overflows) {
  return [type, overflows](Vectors in, size_t rows) {
    return dispatchDecimal(type.physical(), [&]<class T> {
      const Chunks<T> lefts(in[0]);
      const Chunks<T> rights(in[1]);
      Buffer<T> results(rows);
      bool failed = false;
      for (size_t start = 0; start < rows; start += kChunkRows) {
        const T* __restrict left = lefts.at(start);
        const T* __restrict right = rights.at(start);
        T* __restrict out = results.data() + start;
        const size_t count = std::min(kChunkRows, rows - start);
        for (size_t i = 0; i < count; ++i) failed |= overflows(left[i], right[i], out[i]);
      }
      if (failed) failOverflow(type);
      return Vector::flat(std::move(results));
    });
  };
}

/// Of (left * factor) and right.
struct Divider {
  template <class T>
  bool operator()(T left, T right, T& result) const {
    result = 0;
    if (right == 0 && or_zero) return false;
    if (right == 0) throw Error(ErrorCode::ILLEGAL_DIVISION, "Division by zero");
    if (left != 0 && (factor != static_cast<T>(factor) || __builtin_mul_overflow(left, static_cast<T>(factor), &left)))
      return true;
    if (operation == Divide || operation == Quotient) {
      if (right == -1) return __builtin_sub_overflow(T{0}, left, &result);
      result = left / right;
    } else if (right != -1) {
      result = left % right;
      if (operation == PositiveRemainder && result < 0) result = right < 0 ? result - right : result + right;
    }
    return false;
  }

  DecimalOperation operation;
  bool or_zero;
  Int128 factor;
};

/// Beside an integer, a Decimal keeps its type. Two Decimals give the widest one of the wider's storage.
DataType resultType(DecimalOperation operation, const DataType& left, const DataType& right) {
  if (!left.isDecimal() || !right.isDecimal()) return left.isDecimal() ? left : right;
  if (operation == Divide && left.scale() < right.scale()) {
    throw Error(ErrorCode::ARGUMENT_OUT_OF_BOUND,
                "Cannot divide {} by {}: the quotient has the dividend's scale, which must be at least the divisor's",
                left.name(), right.name());
  }
  return widestDecimal((widthOf(left) > widthOf(right) ? left : right).physical(),
                       operation == Multiply ? left.scale() + right.scale() : std::max(left.scale(), right.scale()));
}

Kernel kernelFor(DecimalOperation operation, const DataType& type, const Divider& divider) {
  if (operation == Plus)
    return checked(type, [](auto a, auto b, auto& out) { return __builtin_add_overflow(a, b, &out); });
  if (operation == Minus)
    return checked(type, [](auto a, auto b, auto& out) { return __builtin_sub_overflow(a, b, &out); });
  if (operation == Multiply)
    return checked(type, [](auto a, auto b, auto& out) { return __builtin_mul_overflow(a, b, &out); });
  return checked(type, divider);
}
}  // namespace

std::optional<BoundFunction> bindDecimalArithmetic(Call& call, DecimalOperation operation, bool or_zero) {
  call.expectCount(2);
  const DataType left = call.type(0);
  const DataType right = call.type(1);
  const DataType& other = left.isDecimal() ? right : left;
  if (!(left.isDecimal() || right.isDecimal()) || !(other.isDecimal() || other.isNumber())) return std::nullopt;
  if (other.isFloat()) {
    call.convert(left.isDecimal() ? 0 : 1, TypeId::Float64);
    return std::nullopt;
  }
  const DataType type = resultType(operation, left, right);
  for (const size_t i : {0, 1}) {
    const int scale = operation == Multiply || operation == Divide ? call.type(i).scale() : type.scale();
    if (call.type(i).physical() != type.physical() || call.type(i).scale() != scale) {
      call.convert(i, widestDecimal(type.physical(), scale));
    }
  }
  const int shift = operation == Divide ? type.scale() + right.scale() - left.scale() : 0;
  if (shift > kMaxDecimalDigits) failOverflow(type);
  BoundFunction function{type, kernelFor(operation, type, {operation, or_zero, powerOfTen(shift)}), true};
  if (operation <= Divide && call.isConstant(1) && call.constant(1) > Value(0))
    function.monotonicity = alwaysIncreasing;
  if (operation != Quotient) return function;
  function.result = integerType(true, widthOf(left));
  function.kernel = [divide = std::move(function.kernel), result = function.result](Vectors in, size_t rows) {
    const Vector quotients = convertNumbers(divide(in, rows), PhysicalType::Int128);
    const auto [min, max] = integerLimits(result.physical());
    for (const Int128 quotient : quotients.span<Int128>()) {
      if (quotient < min || quotient > max) failOverflow(result);
    }
    return convertNumbers(quotients, result.physical());
  };
  return function;
}

BoundFunction bindDecimalSign(const Call& call, bool absolute) {
  return {call.type(0), [absolute](Vectors in, size_t /*rows*/) {
            return dispatchDecimal(in[0].type(), [&]<class T> {
              return mapValues<T>(
                  in[0], [=](T x) { return absolute && x > 0 ? x : static_cast<T>(-static_cast<UInt128>(x)); });
            });
          }};
}
}  // namespace stoa
