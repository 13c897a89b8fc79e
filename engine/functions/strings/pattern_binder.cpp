// Groups a block's rows by their pattern.
#include "engine/functions/strings/pattern_binder.h"
#include <algorithm>
#include "common/scheduler/task_group.h"
#include "common/vectors/sorting.h"
#include "common/vectors/vector_ops.h"
#include "engine/expressions/masks.h"
#include "engine/functions/vectorize.h"

namespace stoa {
namespace {
Vector runPerPattern(const PatternCompiler& compile, Vectors arguments, size_t rows) {
  const SortColumn key{flatten(arguments[1])};
  const auto patterns = key.values.span<std::string_view>();
  const Selection order = sortRows({&key, 1}, rows);
  std::vector<Vector> results;
  for (size_t start = 0, end = 0; start < rows; start = end) {
    checkCancelled();
    const std::string_view pattern = patterns[order[start]];
    while (end < rows && patterns[order[end]] == pattern) ++end;
    std::vector<Vector> some;
    for (const Vector& argument : arguments) some.push_back(gather(argument, Rows(order).subspan(start, end - start)));
    some[0] = flatten(some[0]);
    results.push_back(compile(pattern)(some, end - start));
  }
  return spread(concatenate(results), order, rows);
}

bool isConstantText(const ExpressionPtr& argument) { return argument->value.kind() == Value::Kind::String; }
}  // namespace

FunctionBinder patternBinder(size_t count, DataType result, PatternCompiler compile) {
  const Signature signature = Signature{std::vector(count, PhysicalType::String), {std::move(result)}}.takingEnums();
  return [signature, compile = std::move(compile)](Call& call) {
    BoundFunction function = signature(call);
    if (std::all_of(call.arguments().begin() + 1, call.arguments().end(), isConstantText)) {
      function.kernel = compile(call.constant(1).string());
    } else {
      function.kernel = [compile](Vectors arguments, size_t rows) { return runPerPattern(compile, arguments, rows); };
      function.can_throw = true;
    }
    return function;
  };
}
}  // namespace stoa
