// Binds the calls whose arguments are not all values: IN, EXISTS, and those that take a lambda.
#include "engine/binder/special_calls.h"
#include <algorithm>
#include "common/text/ascii.h"
#include "engine/binder/expression_binder.h"
#include "engine/functions/function.h"
#include "engine/functions/lambdas/lambda.h"

namespace stoa {
namespace {
using Kind = ast::Expr::Kind;

/// `x IN (a, b)` where `a` or `b` varies by row. As in a constant set, a NULL element matches nothing.
ExpressionPtr bindVaryingSet(const ExpressionPtr& value, const ExpressionPtr& set, const FunctionContext& functions) {
  const bool is_one_tuple = value->type.id() == TypeId::Tuple && set->type.id() == TypeId::Tuple &&
                            !set->type.children().empty() && set->type.children()[0].id() != TypeId::Tuple;
  const bool is_list = set->isCall("array") || (set->isCall("tuple") && !is_one_tuple);
  if (!is_list && set->type.id() == TypeId::Array && value->type.id() != TypeId::Array) {
    return makeCall("has", {set, value}, functions);
  }
  std::vector<ExpressionPtr> matches;
  for (const ExpressionPtr& element : is_list ? set->arguments : std::vector{set}) {
    ExpressionPtr match = makeCall("equals", {value, element}, functions);
    if (match->type.isNullable()) match = makeCall("ifNull", {match, makeLiteral(Value(0U))}, functions);
    matches.push_back(std::move(match));
  }
  ExpressionPtr any = matches.size() == 1 ? matches[0] : makeCall("or", std::move(matches), functions);
  if (!value->type.isNullable()) return any;
  return makeCall("if", {makeCall("isNull", {value}, functions), makeLiteral(Value()), any}, functions);
}

/// The rows of a subquery, or of a table that is named on its own. Null for anything else.
ExpressionPtr bindQueriedSet(const ast::Expr& set, ExpressionBinder& binder) {
  if (set.kind == Kind::Subquery) return binder.bindSubquery(*set.subquery, SubqueryUse::Set);
  if (set.kind != Kind::Identifier || set.qualifiers.size() > 1 || binder.isKnownName(set)) return nullptr;
  const ast::TableName table{set.qualifiers.empty() ? "" : set.qualifiers[0], set.name};
  const ast::Select whole{.columns = {ast::makeExpr({.kind = Kind::Asterisk})}, .from = ast::TableSource{table}};
  try {
    return binder.bindSubquery(whole, SubqueryUse::Set);
  } catch (const Error& error) {
    if (error.code() != ErrorCode::UNKNOWN_TABLE && error.code() != ErrorCode::UNKNOWN_DATABASE) throw;
    return nullptr;  // More likely a misspelt column, and reported as that.
  }
}

size_t widthOfRow(const DataType& type) { return type.id() == TypeId::Tuple ? type.children().size() : 1; }

ExpressionPtr bindIn(const ast::Expr& call, ExpressionBinder& binder, bool negated) {
  const FunctionContext& functions = binder.functions();
  const ExpressionPtr value = binder.bind(*call.arguments[0]);
  ExpressionPtr set = bindQueriedSet(binder.lookThroughAlias(*call.arguments[1]), binder);
  if (set && widthOfRow(value->type) != widthOfRow(set->type.children()[0])) {
    throw Error(ErrorCode::NUMBER_OF_COLUMNS_DOESNT_MATCH, "IN has {} columns on its left and {} in its subquery",
                widthOfRow(value->type), widthOfRow(set->type.children()[0]));
  }
  if (!set) set = binder.bind(*call.arguments[1]);
  if (set->deterministic && columnsOf(*set).empty()) {
    return makeCall(negated ? "notIn" : "in", {value, toConstant(set)}, functions);
  }
  const ExpressionPtr found = bindVaryingSet(value, set, functions);
  return negated ? makeCall("not", {found}, functions) : found;
}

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
  if (count == 2 && (name == "in" || name == "globalIn")) return bindIn(call, binder, false);
  if (count == 2 && (name == "notIn" || name == "globalNotIn")) return bindIn(call, binder, true);
  if (count == 1 && call.arguments[0]->kind == Kind::Subquery && equalsIgnoringCase(name, "EXISTS")) {
    return binder.bindSubquery(*call.arguments[0]->subquery, SubqueryUse::Exists);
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
