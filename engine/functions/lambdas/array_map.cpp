// Applies a lambda to the elements of arrays. Every function that takes a lambda is built on this.
#include "engine/functions/lambdas/array_map.h"
#include <algorithm>
#include <numeric>
#include "common/scheduler/task_group.h"
#include "common/vectors/vector_ops.h"
#include "engine/expressions/evaluator.h"
#include "engine/functions/nested/lists.h"

namespace stoa {
namespace {
bool readsAny(const Expression& expression, Expressions columns) {
  const auto is_it = [&](const ExpressionPtr& column) { return column->column == expression.column; };
  if (expression.isColumn()) return std::ranges::any_of(columns, is_it);
  return std::ranges::any_of(expression.arguments, [&](const ExpressionPtr& part) { return readsAny(*part, columns); });
}

/// `body` over the positions of `inputs`, which begins as the parameters and gains what is captured from the row.
/// A part that is the same for all elements is captured whole, unless computing it for every row could be noticed.
ExpressionPtr closeOver(const ExpressionPtr& body, Expressions parameters, std::vector<ExpressionPtr>& inputs) {
  return rewrite(body, [&](const ExpressionPtr& part) -> ExpressionPtr {
    if (part->isConstant()) return part;
    if (!part->isColumn() && (part->can_throw || !part->deterministic || readsAny(*part, parameters))) return nullptr;
    const auto is_same = [&](const ExpressionPtr& input) { return sameExpression(*input, *part); };
    const auto position = static_cast<ColumnId>(std::ranges::find_if(inputs, is_same) - inputs.begin());
    if (position == inputs.size()) inputs.push_back(part);
    return makeColumn(position, fmt::format("#{}", position), part->type);
  });
}

/// Calls are compared by their arguments, so one argument must tell bodies apart.
ExpressionPtr fingerprint(const Expression& body) {
  return makeLiteral(Value(fmt::format("lambda {:016x}{:016x}", body.hash, std::hash<std::string>()(toString(body)))));
}

/// A lambda that is ready to run on blocks of its parameters and captured values.
struct Closure {
  Evaluator body;
  std::vector<ExpressionPtr> arguments;  ///< Of the call: a fingerprint, the operands, and what is captured.
};

Closure makeClosure(const BoundLambda& lambda, Expressions operands) {
  std::vector<ExpressionPtr> inputs = lambda.parameters;
  const ExpressionPtr closed = closeOver(lambda.body, lambda.parameters, inputs);
  std::vector<ColumnId> positions(inputs.size());
  std::iota(positions.begin(), positions.end(), 0);
  std::ranges::copy(operands, inputs.begin());
  inputs.insert(inputs.begin(), fingerprint(*closed));
  return {Evaluator({&closed, 1}, positions), std::move(inputs)};
}

ExpressionPtr makeCallOf(std::string name, const BoundLambda& lambda, DataType result, Kernel kernel,
                         std::vector<ExpressionPtr> arguments) {
  const BoundFunction function{.result = std::move(result),
                               .kernel = std::move(kernel),
                               .can_throw = lambda.body->can_throw || lambda.parameters.size() > 1,
                               .deterministic = lambda.body->deterministic,
                               .sees_nulls = true};
  return withArguments({.name = std::move(name), .function = std::make_shared<BoundFunction>(function)},
                       std::move(arguments));
}

Vector map(const Evaluator& body, Vectors arrays, Vectors captured) {
  const Vector zipped = zipLists(arrays);
  const Vectors fields = elementsOf(zipped).children();
  Block elements{.columns = {fields.begin(), fields.end()}, .rows = elementsOf(zipped).size()};
  if (!captured.empty()) {
    const Selection owners = rowsOfElements(zipped);
    for (const Vector& column : captured) elements.columns.push_back(gather(column, owners));
  }
  return withElements(zipped, flatten(body.evaluate(elements).columns[0]));
}

/// Runs the body once for each position, over all the rows that reach it. With the longest arrays first, those rows are
/// always the first ones.
Vector fold(const Evaluator& body, const Vector& initial, Vectors arrays, Vectors captured) {
  const Vector zipped = zipLists(arrays);
  const std::span<const ListRef> lists = zipped.span<ListRef>();
  Selection order;
  chooseRange(order, 0, lists.size());
  std::ranges::sort(order, std::greater(), [&](UInt32 row) { return lists[row].size; });
  Vector running = gather(initial, order);
  std::vector<Vector> finished;
  for (UInt32 position = 0; running.size() > 0; ++position) {
    checkCancelled();
    Selection elements;
    for (const UInt32 row : Rows(order).first(running.size())) {
      if (position < lists[row].size) elements.append(lists[row].offset + position);
    }
    const size_t active = elements.size();
    if (active < running.size()) finished.push_back(detach(running.slice(active, running.size() - active)));
    if (active == 0) break;
    Block step{.columns = {running.slice(0, active)}, .rows = active};
    for (const Vector& field : elementsOf(zipped).children()) step.columns.push_back(gather(field, elements));
    for (const Vector& column : captured) step.columns.push_back(gather(column, Rows(order).first(active)));
    running = detach(body.evaluate(step).columns[0]);  // Or each step's strings would keep all earlier ones alive.
  }
  std::ranges::reverse(finished);
  Selection places(order.size());
  for (size_t place = 0; place < order.size(); ++place) places[order[place]] = place;
  return gather(concatenate(finished), places);
}
}  // namespace

ExpressionPtr makeArrayMap(const BoundLambda& lambda, Expressions arrays) {
  Closure closure = makeClosure(lambda, arrays);
  const auto kernel = [body = closure.body, count = arrays.size()](Vectors arguments, size_t /*rows*/) {
    return map(body, arguments.subspan(1, count), arguments.subspan(1 + count));
  };
  return makeCallOf("arrayMap", lambda, DataType::array(lambda.body->type.withLowCardinality(false)), kernel,
                    std::move(closure.arguments));
}

ExpressionPtr mapElements(const Call& call, const std::vector<ExpressionPtr>& arrays,
                          const std::function<ExpressionPtr(Expressions)>& body) {
  ColumnId unused = 0;
  for (size_t i = 0; i < call.size(); ++i) {
    for (const ColumnId column : columnsOf(*call[i])) unused = std::max(unused, column + 1);
  }
  BoundLambda lambda;
  for (const ExpressionPtr& array : arrays) {
    lambda.parameters.push_back(makeColumn(unused++, "element", array->type.children()[0]));
  }
  lambda.body = body(lambda.parameters);
  return makeArrayMap(lambda, arrays);
}

ExpressionPtr makeArrayFold(const BoundLambda& lambda, Expressions arrays, const ExpressionPtr& initial) {
  std::vector<ExpressionPtr> operands{initial};
  operands.insert(operands.end(), arrays.begin(), arrays.end());
  Closure closure = makeClosure(lambda, operands);
  const auto kernel = [body = closure.body, count = arrays.size()](Vectors arguments, size_t /*rows*/) {
    return fold(body, arguments[1], arguments.subspan(2, count), arguments.subspan(2 + count));
  };
  return makeCallOf("arrayFold", lambda, lambda.parameters[0]->type, kernel, std::move(closure.arguments));
}
}  // namespace stoa
