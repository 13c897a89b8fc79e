// greatest and least, which pass over NULLs.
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

Binding bindExtreme(Call& call, bool greatest) {
  call.expectCount(1, Call::kAnyNumber);
  if (const std::vector<DataType> types = call.types();
      std::ranges::all_of(types, &DataType::isInteger) && !findSupertype(types)) {
    clampMixedIntegers(call, greatest);
  }
  const DataType result = call.convertAllToSupertype();
  if (call.size() == 1) return call[0];
  return BoundFunction{
      result, [greatest](Vectors arguments, size_t rows) {
        const bool plain = isInteger(arguments[0].type()) && std::ranges::none_of(arguments, &Vector::mayHaveNulls);
        return plain ? extremeOfIntegers(arguments, greatest) : extremeOfAny(arguments, rows, greatest);
      }};
}
}  // namespace

void registerExtremes(FunctionRegistry& registry) {
  registry.add("greatest", "The largest argument that is not NULL.", [](Call& call) { return bindExtreme(call, true); })
      .anyCase()
      .seesNulls();
  registry.add("least", "The smallest argument that is not NULL.", [](Call& call) { return bindExtreme(call, false); })
      .anyCase()
      .seesNulls();
}
}  // namespace stoa
