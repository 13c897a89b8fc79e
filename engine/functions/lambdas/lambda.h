// Lambdas, and the calls that take one.
#pragma once
#include "engine/expressions/expression.h"

namespace stoa {
struct BoundLambda {
  std::vector<ExpressionPtr> parameters;  ///< Columns that exist only within the body.
  ExpressionPtr body;
};

/// A lambda as it was written: only the function that takes it knows the types of its parameters.
struct Lambda {
  size_t parameter_count;
  std::function<BoundLambda(std::span<const DataType>)> bind;
};

/// `function(lambda, arguments...)`. Throws if the function takes no lambda.
ExpressionPtr makeLambdaCall(std::string_view function, const Lambda& lambda, std::vector<ExpressionPtr> arguments,
                             const FunctionContext& context);
}  // namespace stoa
