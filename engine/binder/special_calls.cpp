// Binds the calls whose arguments are not all values: IN, EXISTS, and those that take a lambda.
#include "engine/binder/special_calls.h"
#include <algorithm>
#include "common/text/ascii.h"
#include "engine/binder/expression_binder.h"
#include "engine/binder/in_binder.h"
#include "engine/functions/function.h"
#include "engine/functions/lambdas/lambda.h"

namespace stoa {
namespace {
using Kind = ast::Expr::Kind;

ExpressionPtr bindHigherOrder(const ast::Expr& call, ExpressionBinder& binder) {
  const ast::Expr& written = binder.lookThroughAlias(*call.arguments[0]);
  if (!written.isCall("lambda") || !written.is_operator) return nullptr;
  const Lambda lambda{written.arguments[0]->arguments.size(),
                      [&](std::span<const DataType> types) { return binder.bindLambda(written, types); }};
  return makeLambdaCall(call.name, lambda, binder.bindList(std::span(call.arguments).subspan(1)), binder.functions());
}
}  // namespace

ExpressionPtr bindSpecialCall(const ast::Expr& call, ExpressionBinder& binder) {
  const std::string_view name = call.name;
  const size_t count = call.arguments.size();
  if (call.distinct || !call.parameters.empty()) return nullptr;
  if (ExpressionPtr membership = bindIn(call, binder)) return membership;
  if (count == 1 && call.arguments[0]->kind == Kind::Subquery && equalsIgnoringCase(name, "EXISTS")) {
    return binder.bindSubquery(*call.arguments[0]->subquery, {SubqueryUse::Exists});
  }
  if (name == "lambda") {
    throw Error(ErrorCode::UNEXPECTED_AST_STRUCTURE,
                "A lambda can only be the first argument of a function such as arrayMap");
  }
  return count > 1 && !call.is_operator ? bindHigherOrder(call, binder) : nullptr;
}

ExpressionPtr toConstant(const ExpressionPtr& expression) {
  return expression->isConstant() ? expression : makeConstant(evaluateConstant(expression), expression->type);
}
}  // namespace stoa
