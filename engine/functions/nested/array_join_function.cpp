// Gives arrayJoin its type. It is not computed like a function: the binder turns it into a step of the plan.
#include "engine/functions/families.h"
#include "engine/functions/function_registry.h"

namespace stoa {
namespace {
Binding bindArrayJoin(Call& call) {
  call.expectCount(1);
  const DataType type = call.type(0);
  call.expectTypes(type.id() == TypeId::Array || type.id() == TypeId::Map, "an Array or a Map");
  const auto refuse = [](Vectors, size_t) -> Vector {
    throw Error(ErrorCode::BAD_ARGUMENTS, "arrayJoin can only be used in the clauses of a SELECT, outside lambdas");
  };
  return BoundFunction{.result = type.children()[0], .kernel = refuse, .can_throw = true, .deterministic = false};
}
}  // namespace

void registerArrayJoin(FunctionRegistry& registry) {
  registry.add("arrayJoin", "Repeats the row for each element of the array, and gives that element.", bindArrayJoin)
      .seesNulls();
}
}  // namespace stoa
