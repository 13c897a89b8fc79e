#include "engine/expressions/evaluator.h"
#include "common/time/time_zone.h"
#include "common/vectors/vector_ops.h"
#include "engine/functions/function.h"
#include "tests/unit/catch.h"
#include "tests/unit/random_vectors.h"

namespace stoa::test {
namespace {
constexpr ColumnId kColumns[] = {0, 1, 2};

/// Over a nullable number, a string and a number.
std::vector<ExpressionPtr> sampleExpressions(std::span<const DataType> types, const FunctionContext& context) {
  const auto call = [&](std::string_view name, std::vector<ExpressionPtr> arguments) {
    return makeCall(name, std::move(arguments), context);
  };
  const ExpressionPtr n = makeColumn(0, "n", types[0]);
  const ExpressionPtr s = makeColumn(1, "s", types[1]);
  const ExpressionPtr u = makeColumn(2, "u", types[2]);
  const ExpressionPtr three = makeLiteral(Value(3));
  const ExpressionPtr length = call("length", {s});
  const ExpressionPtr odd = call("modulo", {u, makeLiteral(Value(2))});
  return {call("intDiv", {u, three}),
          call("positiveModulo", {n, makeLiteral(Value(1000003))}),
          call("less", {n, three}),
          call("if", {length, call("intDiv", {u, length}), three}),
          call("and", {odd, call("intDiv", {n, odd}), call("notEmpty", {s})}),
          call("or", {call("greater", {n, u}), call("like", {s, makeLiteral(Value("%a%"))})}),
          call("multiIf", {odd, call("upper", {s}), n, s, makeLiteral(Value())}),
          call("plus", {length, call("ascii", {s})}),
          call("coalesce", {n, call("negate", {odd})})};
}
}  // namespace

TEST_CASE("a block in any encoding gives what its rows give one at a time as constants") {
  const FunctionContext context{&TimeZone::utc(), &TimeZone::utc()};
  const DataType types[] = {DataType(TypeId::Int32).withNullable(), TypeId::String, TypeId::UInt64};
  const std::vector<ExpressionPtr> expressions = sampleExpressions(types, context);
  const Evaluator evaluator(expressions, kColumns);
  for (int seed = 0; seed < 40; ++seed) {
    Random random(seed);
    Block block{.rows = random() % 300};
    for (const DataType& type : types)
      block.columns.push_back(randomEncoding(type, randomValues(type, block.rows, random), random));
    const Block results = evaluator.evaluate(block);
    for (size_t row = 0; row < block.rows; ++row) {
      Block single{.rows = 1};
      for (const Vector& column : block.columns) single.columns.push_back(Vector::constant(column.slice(row, 1), 1));
      const Block expected = evaluator.evaluate(single);
      for (size_t i = 0; i < expressions.size(); ++i) {
        CAPTURE(seed, row, i);
        REQUIRE((results.columns[i].valueAt(row) == expected.columns[i].valueAt(0)));
      }
    }
  }
}
}  // namespace stoa::test
