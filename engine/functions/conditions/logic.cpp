// AND, OR, XOR and NOT, in three-valued logic.
#include <algorithm>
#include "engine/expressions/masks.h"
#include "engine/functions/families.h"
#include "engine/functions/function_registry.h"

namespace stoa {
namespace {
/// Checks the operands. The result is Bool if any of them is; but as in ClickHouse, AND and OR overlook a Nullable one.
DataType logicalType(const Call& call) {
  bool is_bool = false;
  bool nullable = false;
  for (const DataType& type : call.types()) {
    call.expectTypes(type.isNumber() || type.id() == TypeId::Nothing, "numbers");
    is_bool |= type.id() == TypeId::Bool && !(type.isNullable() && (call.name() == "and" || call.name() == "or"));
    nullable |= type.isNullable();
  }
  return DataType(is_bool ? TypeId::Bool : TypeId::UInt8).withNullable(nullable);
}

/// One operand that is `decisive`, which is false for AND and true for OR, settles a row even beside NULLs.
Vector connect(Vectors operands, bool decisive) {
  Mask result = markRows(operands[0]);
  for (const Vector& operand : operands.subspan(1)) (decisive ? addMarks : keepMarks)(result, markRows(operand).data());
  if (std::ranges::none_of(operands, &Vector::mayHaveNulls)) return Vector::flat(std::move(result));
  Mask nulls(result.size(), 0);
  for (const Vector& operand : operands) addMarks(nulls, markNulls(operand).data());
  for (const Vector& operand : operands) removeMarks(nulls, markRows(operand, decisive).data());
  return Vector::flat(std::move(result)).withNulls(Vector::flat(std::move(nulls)));
}

Binding bindConnective(Call& call, bool decisive) {
  call.expectCount(2, Call::kAnyNumber);
  const DataType result = logicalType(call);
  for (const ExpressionPtr& operand : call.arguments()) {
    if (operand->value.isNumber() && (operand->value != Value(0)) == decisive)
      return makeConstant(Value(decisive), result);
  }
  return BoundFunction{.result = result,
                       .kernel = [decisive](Vectors operands, size_t /*rows*/) { return connect(operands, decisive); },
                       .takes_dictionaries = true,
                       .branching = decisive ? Branching::UntilTrue : Branching::UntilFalse};
}

BoundFunction bindXor(Call& call) {
  call.expectCount(2, Call::kAnyNumber);
  return {logicalType(call), [](Vectors operands, size_t rows) {
            Mask odd(rows, 0);
            for (const Vector& operand : operands) {
              const Mask marks = markRows(operand);
              std::transform(odd.begin(), odd.end(), marks.begin(), odd.begin(), std::bit_xor<>());
            }
            return Vector::flat(std::move(odd));
          }};
}

BoundFunction bindNot(Call& call) {
  call.expectCount(1);
  return {logicalType(call),
          [](Vectors operand, size_t /*rows*/) { return Vector::flat(markRows(operand[0], false)); }};
}
}  // namespace

void registerLogic(FunctionRegistry& registry) {
  registry
      .add("and", "Whether all operands are true. A false one hides the NULLs and errors of later ones.",
           [](Call& call) { return bindConnective(call, false); })
      .seesNulls();
  registry
      .add("or", "Whether any operand is true. A true one hides the NULLs and errors of later ones.",
           [](Call& call) { return bindConnective(call, true); })
      .seesNulls();
  registry.add("xor", "Whether an odd number of the operands are true.", bindXor);
  registry.add("not", "Whether the operand is false.", bindNot).anyCase();
}
}  // namespace stoa
