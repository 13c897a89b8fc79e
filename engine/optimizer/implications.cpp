#include "engine/optimizer/implications.h"
#include <algorithm>
#include "engine/functions/function.h"

namespace stoa {
namespace {
bool isAlwaysNull(const Expression& expression) {
  if (expression.kind != Expression::Kind::Call) return expression.isConstant() && expression.value.isNull();
  const bool passes_nulls = !expression.function->sees_nulls || expression.isCall("CAST");
  return passes_nulls && expression.type.isNullable() &&
         std::ranges::any_of(expression.arguments, [](const ExpressionPtr& part) { return isAlwaysNull(*part); });
}

bool neverHolds(const ExpressionPtr& condition) {
  if (condition->isCall("and")) return std::ranges::any_of(condition->arguments, neverHolds);
  if (condition->isCall("or")) return std::ranges::all_of(condition->arguments, neverHolds);
  return isAlwaysNull(*condition) || (condition->isConstant() && condition->value == Value(0));
}

bool contains(const Conditions& conditions, const Expression& wanted) {
  return std::ranges::any_of(conditions, [&](const ExpressionPtr& one) { return sameExpression(*one, wanted); });
}
}  // namespace

Conditions factorOut(const ExpressionPtr& condition, const FunctionContext& functions) {
  if (!condition->isCall("or") || !condition->deterministic) return {condition};
  std::vector<Conditions> branches;
  for (const ExpressionPtr& branch : condition->arguments) branches.push_back(splitConjuncts(branch));
  Conditions common = branches[0];
  std::erase_if(common, [&](const ExpressionPtr& part) {
    return part->can_throw ||
           !std::ranges::all_of(branches, [&](const Conditions& one) { return contains(one, *part); });
  });
  if (common.empty()) return {condition};
  Conditions rests;
  for (Conditions& branch : branches) {
    std::erase_if(branch, [&](const ExpressionPtr& part) { return contains(common, *part); });
    if (branch.empty()) return common;
    rests.push_back(allOf(std::move(branch), functions));
  }
  common.push_back(makeCall("or", std::move(rests), functions));
  return common;
}

ExpressionPtr impliedOn(const ExpressionPtr& condition, std::span<const ColumnId> columns,
                        const FunctionContext& functions) {
  if (condition->deterministic && !condition->can_throw && readsOnly(*condition, columns)) return condition;
  if (!condition->isCall("and") && !condition->isCall("or")) return nullptr;
  Conditions parts;
  for (const ExpressionPtr& operand : condition->arguments) parts.push_back(impliedOn(operand, columns, functions));
  const bool lost_some = std::erase(parts, nullptr) > 0;
  if (condition->isCall("and")) return allOf(std::move(parts), functions);
  return lost_some ? nullptr : makeCall("or", std::move(parts), functions);
}

bool rejectsDefaults(const ExpressionPtr& condition, std::span<const ColumnId> columns) {
  return neverHolds(rewrite(condition, [&](const ExpressionPtr& part) -> ExpressionPtr {
    const bool is_missing = part->isColumn() && std::ranges::count(columns, part->column) > 0;
    return is_missing ? makeConstant(part->type.defaultValue(), part->type) : nullptr;
  }));
}
}  // namespace stoa
