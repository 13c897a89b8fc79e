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

/// The brackets around a lambda's parameters may be left out, so that `f(a, x -> a + x, ...)` reads as if the lambda
/// were a later argument. Returns the whole lambda, or null, and how many arguments it covers.
std::pair<ast::ExprPtr, size_t> gatherLambda(const ast::Expr& call, const ExpressionBinder& binder) {
  std::vector<ast::ExprPtr> names;
  for (const ast::ExprPtr& argument : call.arguments) {
    const ast::Expr& meant = binder.lookThroughAlias(*argument);
    if (meant.isCall("lambda") && meant.is_operator) {
      const size_t covered = names.size() + 1;
      std::ranges::copy(meant.arguments[0]->arguments, std::back_inserter(names));
      ast::Expr parameters = *meant.arguments[0];
      parameters.arguments = std::move(names);
      ast::Expr whole = meant;
      whole.arguments[0] = ast::makeExpr(std::move(parameters));
      return {ast::makeExpr(std::move(whole)), covered};
    }
    if (!argument->isBareName()) break;
    names.push_back(argument);
  }
  return {};
}

ExpressionPtr bindHigherOrder(const ast::Expr& call, ExpressionBinder& binder) {
  const auto [written, covered] = gatherLambda(call, binder);
  if (!written) return nullptr;
  const Lambda lambda{written->arguments[0]->arguments.size(),
                      [&](std::span<const DataType> types) { return binder.bindLambda(*written, types); }};
  return makeLambdaCall(call.name, lambda, binder.bindList(std::span(call.arguments).subspan(covered)),
                        binder.functions());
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
