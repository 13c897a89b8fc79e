// Functions that treat a type's default value like NULL.
#include "engine/functions/families.h"
#include "engine/functions/function_registry.h"

namespace stoa {
namespace {
ExpressionPtr bindIsZeroOrNull(Call& call) {
  call.expectCount(1);
  call.expectTypes(call.type(0).isNumber() || call.type(0).id() == TypeId::Nothing, "a number");
  return call.make("ifNull", {call.make("equals", {call[0], makeLiteral(Value(0))}), makeLiteral(Value(1))});
}

ExpressionPtr bindFirstNonDefault(Call& call) {
  call.expectCount(1, Call::kAnyNumber);
  if (call.size() == 1) return call[0];
  const DataType type = call.convertAllToSupertype();
  if (type.id() == TypeId::Nothing) return call[0];
  const ExpressionPtr zero = makeConstant(type.plain().defaultValue(), type.plain());
  std::vector<ExpressionPtr> cases;
  for (const ExpressionPtr& value : call.arguments())
    cases.insert(cases.end(), {call.make("notEquals", {value, zero}), value});
  cases.push_back(makeConstant(type.defaultValue(), type));
  return call.make("multiIf", std::move(cases));
}
}  // namespace

void registerDefaultTests(FunctionRegistry& registry) {
  registry.add("isZeroOrNull", "Whether a number is zero or NULL.", bindIsZeroOrNull).seesNulls();
  registry
      .add("firstNonDefault", "The first argument that is neither NULL nor its type's default.", bindFirstNonDefault)
      .seesNulls();
}
}  // namespace stoa
