#include "engine/binder/substitution.h"

#include <algorithm>
#include "engine/binder/expression_binder.h"
#include "sql/parser.h"

namespace stoa {
using ast::Expr;
using ast::ExprPtr;

namespace {
/// Whether a lambda within `body` has a parameter that `argument` would be mistaken for.
bool captures(const Expr& body, const ExprPtr& argument) {
  bool found = false;
  if (body.isCall("lambda") && body.is_operator) {
    replaceNames(argument, [&](const std::string& name) {
      found = found || std::ranges::count(body.arguments[0]->arguments, name, &Expr::name) > 0;
      return nullptr;
    });
  }
  return found || std::ranges::any_of(body.arguments, [&](const ExprPtr& part) { return captures(*part, argument); });
}
}  // namespace

ExprPtr replaceNames(const ExprPtr& expression, const Substitute& substitute) {
  if (expression->isBareName()) {
    const ExprPtr found = substitute(expression->name);
    return found ? found : expression;
  }
  if (expression->kind != Expr::Kind::Call) return expression;
  Expr call = *expression;
  const auto unless_hidden = [&](const std::string& name) {
    const auto hides = [&](const ExprPtr& parameter) { return parameter->name == name; };
    return std::ranges::any_of(expression->arguments[0]->arguments, hides) ? nullptr : substitute(name);
  };
  const Substitute within = call.isCall("lambda") && call.is_operator ? unless_hidden : substitute;
  for (ExprPtr& argument : call.arguments) argument = replaceNames(argument, within);
  return ast::makeExpr(std::move(call));
}

ExprPtr applyNamedLambda(const Expr& call, const ExpressionBinder& binder) {
  const ExprPtr function = ast::makeIdentifier(call.name);
  const Expr& lambda = binder.lookThroughAlias(*function);
  if (!lambda.isCall("lambda") || !lambda.is_operator || call.distinct || !call.parameters.empty()) return nullptr;
  const std::vector<ExprPtr>& parameters = lambda.arguments[0]->arguments;
  if (parameters.size() != call.arguments.size()) {
    throw Error(ErrorCode::BAD_ARGUMENTS, "The lambda {} takes {} arguments, not {}", call.name, parameters.size(),
                call.arguments.size());
  }
  const ExprPtr body = replaceNames(lambda.arguments[1], [&](const std::string& name) {
    const auto found = std::ranges::find(parameters, name, &Expr::name);
    return found == parameters.end() ? nullptr : call.arguments[found - parameters.begin()];
  });
  constexpr size_t kMaxBytes = 1 << 20;
  if (body->extent.height > kMaxSyntaxDepth || body->extent.bytes > kMaxBytes) {
    throw Error(ErrorCode::TOO_BIG_AST, "The calls of lambda {} make too large an expression", call.name);
  }
  if (std::ranges::any_of(call.arguments, [&](const ExprPtr& one) { return captures(*lambda.arguments[1], one); })) {
    throw Error(ErrorCode::NOT_IMPLEMENTED,
                "An argument of {} that uses a name which a lambda within it declares is not implemented", call.name);
  }
  return body;
}
}  // namespace stoa
