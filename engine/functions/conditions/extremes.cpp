// greatest and least, which pass over NULLs, and clamp.
#include "common/types/supertype.h"
#include "common/vectors/sorting.h"
#include "common/vectors/vector_ops.h"
#include "engine/functions/families.h"
#include "engine/functions/function_registry.h"
#include "engine/functions/numbers/pairwise.h"

namespace stoa {
namespace {
Vector extremeOfIntegers(Vectors arguments, bool greatest) {
  Vector best = arguments[0];
  for (const Vector& next : arguments.subspan(1)) {
    best = dispatchInteger(best.type(), [&]<class T> {
      return pairwise<T>(best, next, [greatest](T one, T other) { return (one < other) == greatest ? other : one; });
    });
  }
  return best;
}

/// The first in sorted order, which puts NaN and NULL last in both directions.
Vector extremeOfAny(Vectors arguments, size_t rows, bool greatest) {
  const Vector all = concatenate(arguments);
  Selection best(rows);
  for (size_t row = 0; row < rows; ++row) {
    best[row] = row;
    for (size_t next = row + rows; next < all.size(); next += rows) {
      if (compareRows(all, next, all, best[row], {.descending = greatest}) < 0) best[row] = next;
    }
  }
  return gather(all, best);
}

/// No type holds both UInt64 and signed integers, but their greatest fits UInt64 and their least Int64. So the
/// arguments of the other kind are clamped to that type.
void clampMixedIntegers(Call& call, bool greatest) {
  const ExpressionPtr bound = makeLiteral(greatest ? Value(0) : Value(INT64_MAX));
  for (size_t i = 0; i < call.size(); ++i) {
    const DataType target = DataType(greatest ? TypeId::UInt64 : TypeId::Int64).withNullable(call.type(i).isNullable());
    if (call.type(i).isSignedInteger() == greatest) {
      const ExpressionPtr beyond = call.make(greatest ? "less" : "greater", {call[i], bound});
      call.arguments()[i] = call.make("if", {beyond, bound, call[i]});
    }
    call.convert(i, target);
  }
}

/// Two operands of which one is a Decimal get the type of their sum, as in ClickHouse.
DataType convertOperands(Call& call) {
  const auto is_numeric = [](const DataType& type) { return type.isNumber() || type.isDecimal(); };
  const std::vector<DataType> types = call.types();
  if (call.size() != 2 || !std::ranges::all_of(types, is_numeric) ||
      std::ranges::none_of(types, &DataType::isDecimal)) {
    return call.convertAllToSupertype();
  }
  DataType sum = call.make("plus", call.arguments())->type;
  for (const size_t i : {0, 1}) call.convert(i, sum);
  return sum;
}

Binding bindExtreme(Call& call, bool greatest) {
  call.expectCount(1, Call::kAnyNumber);
  if (const std::vector<DataType> types = call.types();
      std::ranges::all_of(types, &DataType::isInteger) && !findSupertype(types)) {
    clampMixedIntegers(call, greatest);
  }
  const DataType result = convertOperands(call);
  if (call.size() == 1) return call[0];
  return BoundFunction{
      result, [greatest](Vectors arguments, size_t rows) {
        const bool plain = isInteger(arguments[0].type()) && std::ranges::none_of(arguments, &Vector::mayHaveNulls);
        return plain ? extremeOfIntegers(arguments, greatest) : extremeOfAny(arguments, rows, greatest);
      }};
}

BoundFunction bindClamp(Call& call) {
  call.expectCount(3);
  const auto kernel = [](Vectors in, size_t rows) {
    Selection chosen(rows);
    for (size_t row = 0; row < rows; ++row) {
      const auto exceeds = [&](size_t one, size_t other) { return compareRows(in[one], row, in[other], row) > 0; };
      if (exceeds(1, 2)) throw Error(ErrorCode::BAD_ARGUMENTS, "The minimum of clamp is greater than its maximum");
      chosen[row] = row + rows * (exceeds(1, 0) ? 1 : exceeds(0, 2) ? 2 : 0);
    }
    return gather(concatenate(in), chosen);
  };
  return {call.convertAllToSupertype(), kernel, true};
}
}  // namespace

void registerExtremes(FunctionRegistry& registry) {
  registry.add("greatest", "The largest argument that is not NULL.", [](Call& call) { return bindExtreme(call, true); })
      .anyCase()
      .seesNulls();
  registry.add("clamp", "The value, moved into the range from a minimum to a maximum.", bindClamp);
  registry.add("least", "The smallest argument that is not NULL.", [](Call& call) { return bindExtreme(call, false); })
      .anyCase()
      .seesNulls();
}
}  // namespace stoa
