// Applies a lambda to the elements of arrays. Every function that takes a lambda is built on this.
#pragma once
#include "engine/expressions/expression.h"

namespace stoa {
/// An array of `body` for each position, where `parameters[i]`, a column, stands for the element of `arrays[i]`.
///
/// The result is an ordinary call, whose arguments are the arrays and whatever the body reads from the row. The body is
/// hidden in its kernel, so the optimizer and the evaluator need not know of lambdas.
ExpressionPtr makeArrayMap(std::span<const ExpressionPtr> parameters, const ExpressionPtr& body,
                           std::span<const ExpressionPtr> arrays);
}  // namespace stoa
