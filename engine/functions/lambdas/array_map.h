// Applies a lambda to the elements of arrays. Every function that takes a lambda is built on this.
//
// The results are ordinary calls, whose arguments are the arrays and whatever the body reads from the row. The body is
// hidden in the kernel, so the optimizer and the evaluator need not know of lambdas.
#pragma once
#include "engine/functions/lambdas/lambda.h"

namespace stoa {
class Call;
using Expressions = std::span<const ExpressionPtr>;

/// An array of the body's value for each position, where each parameter stands for the element of one array.
ExpressionPtr makeArrayMap(const BoundLambda& lambda, Expressions arrays);
/// The same for a binder, which makes the `body` out of the elements and of any of the arguments of its `call`.
ExpressionPtr mapElements(const Call& call, const std::vector<ExpressionPtr>& arrays,
                          const std::function<ExpressionPtr(Expressions elements)>& body);

/// The body's value for the last position. Its first parameter stands for its value at the one before, or `initial`.
ExpressionPtr makeArrayFold(const BoundLambda& lambda, Expressions arrays, const ExpressionPtr& initial);
}  // namespace stoa
