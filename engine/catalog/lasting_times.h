// Computes a time so that it cannot pass the end of its type and wrap around into the past.
#pragma once
#include "engine/expressions/expression.h"
#include "sql/ast.h"

namespace stoa {
/// `time` as a DateTime, which is the start of 2106 wherever a step on the way to it reaches 2105. Within a lambda,
/// times are computed as ever.
ExpressionPtr bindLastingTime(const ast::ExprPtr& time, const Schema& columns, const FunctionContext& context);
}  // namespace stoa
