#include "engine/binder/in_binder.h"
#include <algorithm>
#include "engine/binder/expression_binder.h"
#include "engine/binder/special_calls.h"
#include "engine/context/settings.h"
#include "engine/functions/function_context.h"
#include "engine/plan/join_conditions.h"

namespace stoa {
namespace {
using Kind = ast::Expr::Kind;

struct Variant {
  std::string_view name;
  bool negated;
  bool nulls_match;
};
constexpr Variant kVariants[] = {
    {"in", false, false},    {"globalIn", false, false},    {"notIn", true, false},    {"globalNotIn", true, false},
    {"nullIn", false, true}, {"globalNullIn", false, true}, {"notNullIn", true, true}, {"globalNotNullIn", true, true}};

/// Whether brackets hold a list of values like `value`, rather than the fields of one.
bool isList(const DataType& set, const DataType& value) {
  if (set.id() != TypeId::Tuple && set.id() != TypeId::Array) return false;
  return set.id() != value.id() || set.children().empty() || set.children()[0].id() == value.id();
}

/// As equal as IN needs: never NULL.
ExpressionPtr matches(const ExpressionPtr& value, const ExpressionPtr& member, bool nulls_match,
                      const FunctionContext& functions) {
  const size_t width = value->type.children().size();
  if (nulls_match && value->type.id() == TypeId::Tuple && member->type.id() == TypeId::Tuple && width > 1 &&
      member->type.children().size() == width) {
    Conditions fields = fieldsOf(value, width, functions);
    const std::vector<ExpressionPtr> others = fieldsOf(member, width, functions);
    for (size_t i = 0; i < width; ++i) fields[i] = matches(fields[i], others[i], true, functions);
    return allOf(std::move(fields), functions);
  }
  const ExpressionPtr equal = makeCall(nulls_match ? "isNotDistinctFrom" : "equals", {value, member}, functions);
  return equal->type.isNullable() ? makeCall("ifNull", {equal, makeLiteral(Value(0U))}, functions) : equal;
}

ExpressionPtr anyOf(Conditions conditions, const FunctionContext& functions) {
  return conditions.size() == 1 ? conditions[0] : makeCall("or", std::move(conditions), functions);
}

/// `x IN (a, b)` where `a` or `b` varies by row.
ExpressionPtr findInVarying(const ExpressionPtr& set, const SubqueryQuestion& question,
                            const FunctionContext& functions) {
  const ExpressionPtr& value = question.value;
  const bool is_list = (set->isCall("array") || set->isCall("tuple")) && isList(set->type, value->type);
  if (!is_list && set->type.id() == TypeId::Array && value->type.id() != TypeId::Array) {
    return makeCall("has", {set, value}, functions);
  }
  Conditions tests;
  for (const ExpressionPtr& member : is_list ? set->arguments : std::vector{set}) {
    tests.push_back(matches(value, member, question.nulls_match, functions));
  }
  ExpressionPtr any = anyOf(std::move(tests), functions);
  if (!value->type.isNullable() || question.nulls_match) return any;
  return makeCall("if", {makeCall("isNull", {value}, functions), makeLiteral(Value()), any}, functions);
}

bool holdsNull(const Value& value) {
  return value.isNull() || (value.kind() == Value::Kind::List && std::ranges::any_of(value.list(), holdsNull));
}

/// The members that hold a NULL, which IN itself ignores.
std::vector<ExpressionPtr> membersWithNulls(const ExpressionPtr& list, const DataType& value) {
  if (!holdsNull(list->value)) return {};
  if (!isList(list->type, value)) return {list};
  std::vector<ExpressionPtr> members;
  const Value::List& items = list->value.list();
  for (size_t i = 0; i < items.size(); ++i) {
    const DataType& type = list->type.children()[list->type.id() == TypeId::Tuple ? i : 0];
    if (holdsNull(items[i])) members.push_back(makeConstant(items[i], type));
  }
  return members;
}

/// Over the rows of a subquery, or of a table that is named on its own. Null for anything else.
ExpressionPtr findInQuery(const ast::Expr& set, const SubqueryQuestion& question, ExpressionBinder& binder) {
  if (set.kind == Kind::Subquery) return binder.bindSubquery(*set.subquery, question);
  if (set.kind != Kind::Identifier || set.qualifiers.size() > 1 || binder.findIdentifier(set)) return nullptr;
  const ast::TableName table{set.qualifiers.empty() ? "" : set.qualifiers[0], set.name};
  const ast::Select whole{.columns = {ast::makeExpr({.kind = Kind::Asterisk})}, .from = ast::TableSource{table}};
  try {
    return binder.bindSubquery(whole, question);
  } catch (const Error& error) {
    if (error.code() != ErrorCode::UNKNOWN_TABLE && error.code() != ErrorCode::UNKNOWN_DATABASE) throw;
    return nullptr;  // More likely a misspelt column, and reported as that.
  }
}
}  // namespace

ExpressionPtr findInList(const ExpressionPtr& list, const SubqueryQuestion& question,
                         const FunctionContext& functions) {
  if (!question.nulls_match) return makeCall(question.negated ? "notIn" : "in", {question.value, list}, functions);
  const ExpressionPtr plain = makeCall("in", {question.value, list}, functions);
  Conditions tests{makeCall("ifNull", {plain, makeLiteral(Value(0U))}, functions)};
  for (const ExpressionPtr& member : membersWithNulls(list, question.value->type)) {
    tests.push_back(matches(question.value, member, true, functions));
  }
  const ExpressionPtr found = anyOf(std::move(tests), functions);
  return question.negated ? makeCall("not", {found}, functions) : found;
}

ExpressionPtr bindIn(const ast::Expr& call, ExpressionBinder& binder) {
  const Variant* variant = std::ranges::find(kVariants, call.name, &Variant::name);
  if (variant == std::end(kVariants) || call.arguments.size() != 2) return nullptr;
  const FunctionContext& functions = binder.functions();
  const SubqueryQuestion question{
      SubqueryUse::Set, binder.bind(*call.arguments[0]), variant->negated,
      variant->nulls_match || (functions.settings && functions.settings->transform_null_in)};
  if (ExpressionPtr found = findInQuery(binder.lookThroughAlias(*call.arguments[1]), question, binder)) return found;
  const ExpressionPtr set = binder.bind(*call.arguments[1]);
  if (set->deterministic && columnsOf(*set).empty()) return findInList(toConstant(set), question, functions);
  const ExpressionPtr found = findInVarying(set, question, functions);
  return question.negated ? makeCall("not", {found}, functions) : found;
}
}  // namespace stoa
