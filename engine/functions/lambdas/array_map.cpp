// Applies a lambda to the elements of arrays. Every function that takes a lambda is built on this.
#include "engine/functions/lambdas/array_map.h"
#include <algorithm>
#include <numeric>
#include "common/vectors/vector_ops.h"
#include "engine/expressions/evaluator.h"
#include "engine/functions/function.h"

namespace stoa {
namespace {
bool readsAny(const Expression& expression, std::span<const ExpressionPtr> columns) {
  const auto is_it = [&](const ExpressionPtr& column) { return column->column == expression.column; };
  if (expression.isColumn()) return std::ranges::any_of(columns, is_it);
  return std::ranges::any_of(expression.arguments, [&](const ExpressionPtr& part) { return readsAny(*part, columns); });
}

/// `body` over the positions of `inputs`, which begins as the parameters and gains what is captured from the row.
/// A part that is the same for all elements is captured whole, unless computing it for every row could be noticed.
ExpressionPtr closeOver(const ExpressionPtr& body, std::span<const ExpressionPtr> parameters,
                        std::vector<ExpressionPtr>& inputs) {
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

Vector mapElements(const Evaluator& body, Vectors arrays, Vectors captured) {
  const Vector first = packLists(flatten(arrays[0]));
  const std::span<const ListRef> lists = first.span<ListRef>();
  Block elements{.columns = {first.children()[0]}, .rows = first.children()[0].size()};
  for (const Vector& array : arrays.subspan(1)) {
    const Vector other = packLists(flatten(array));
    if (!std::ranges::equal(lists, other.span<ListRef>(), {}, &ListRef::size, &ListRef::size)) {
      throw Error(ErrorCode::SIZES_OF_ARRAYS_DONT_MATCH, "The arrays that are passed to one lambda differ in size");
    }
    elements.columns.push_back(other.children()[0]);
  }
  if (!captured.empty()) {
    Selection row_of_element(elements.rows);
    for (UInt32 row = 0; row < lists.size(); ++row)
      std::fill_n(row_of_element.data() + lists[row].offset, lists[row].size, row);
    for (const Vector& column : captured) elements.columns.push_back(gather(column, row_of_element));
  }
  Buffer<ListRef> same_lists;
  same_lists.append(lists);
  return Vector::list(std::move(same_lists), flatten(body.evaluate(elements).columns[0]));
}
}  // namespace

ExpressionPtr makeArrayMap(std::span<const ExpressionPtr> parameters, const ExpressionPtr& body,
                           std::span<const ExpressionPtr> arrays) {
  std::vector<ExpressionPtr> inputs(parameters.begin(), parameters.end());
  const ExpressionPtr closed = closeOver(body, parameters, inputs);
  std::vector<ColumnId> positions(inputs.size());
  std::iota(positions.begin(), positions.end(), 0);
  const auto kernel = [evaluator = Evaluator({&closed, 1}, positions), count = arrays.size()](Vectors arguments,
                                                                                              size_t) {
    return mapElements(evaluator, arguments.subspan(1, count), arguments.subspan(1 + count));
  };
  const BoundFunction function{.result = DataType::array(body->type.withLowCardinality(false)),
                               .kernel = kernel,
                               .can_throw = body->can_throw || arrays.size() > 1,
                               .deterministic = body->deterministic,
                               .sees_nulls = true};
  std::ranges::copy(arrays, inputs.begin());
  inputs.insert(inputs.begin(), fingerprint(*closed));
  return withArguments({.name = "arrayMap", .function = std::make_shared<BoundFunction>(function)}, std::move(inputs));
}
}  // namespace stoa
